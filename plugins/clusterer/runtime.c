/* Pegasus's runtime clustering: each group of peers goes to a packer, weighed by runtime. */
#include "common/peers.h"
#include <sheaf/cost.h>
#include <sheaf/packer.h>

/* The first task that something happened to, and how many it happened to. */
struct tally {
    uint32_t first, count;
};

struct runtime {
    struct sheaf_ctx *filler, *balancer; /* each is opened when it is first needed */
    struct tally oversize, unlimited;
};

/* One group's tasks on their way through a packer. */
struct packing {
    uint32_t *task, *bin, count;
    int64_t *weight;
};

static void count_task(struct tally *tally, uint32_t task)
{
    if (tally->count++ == 0)
        tally->first = task;
}

/* Negative if it is unknown. */
static double runtime_of(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t task)
{
    double seconds = sheaf_task_number(flow, task, SHEAF_TASK_RUNTIME, -1);
    if (seconds < 0 && sheaf_option_given(ctx, "default_runtime"))
        return sheaf_option_real(ctx, "default_runtime");
    return seconds;
}

/* The group's limit in microseconds, 0 if it has none, or -1. */
static int64_t read_capacity(struct sheaf_ctx *ctx, const struct peers *peers)
{
    double seconds = sheaf_option_real(ctx, "max_runtime");
    const char *text = sheaf_task_property(peers->flow, peers->tasks.at[0], "clusters.maxruntime");
    if (text && (!sheaf_parse_duration(text, &seconds) || sheaf_microseconds(seconds) == 0))
        return sheaf_task_fail(ctx, peers->flow, peers->tasks.at[0],
                               "has clusters.maxruntime \"%s\", which is not a duration above 0",
                               text);
    return sheaf_microseconds(seconds);
}

/* Fills `packing`, except that a task over the capacity becomes a job at once. */
static int weigh(struct sheaf_ctx *ctx, const struct peers *peers, int64_t capacity,
                 struct packing *packing)
{
    struct runtime *self = sheaf_state(ctx);
    for (uint32_t i = 0; i < peers->tasks.count; i++) {
        uint32_t task = peers->tasks.at[i];
        double seconds = runtime_of(ctx, peers->flow, task);
        if (seconds < 0)
            return sheaf_task_fail(ctx, peers->flow, task,
                                   "has no runtime to pack it by; give it one, or set "
                                   "default_runtime, as in runtime,default_runtime=60");
        int64_t weight = sheaf_microseconds(seconds);
        if (capacity && weight > capacity) {
            count_task(&self->oversize, task);
            if (add_plain_job(peers->namer, task) < 0)
                return -1;
        } else {
            packing->task[packing->count] = task;
            packing->weight[packing->count++] = weight;
        }
    }
    return 0;
}

static struct sheaf_ctx *packer(struct sheaf_ctx *ctx, struct sheaf_ctx **slot, const char *usual)
{
    if (!*slot)
        *slot = sheaf_open_configured(ctx, SHEAF_KIND_PACKER, usual);
    return *slot;
}

/* Returns the number of bins, or -1. A capacity beats a number of bins, as in Pegasus. */
static int64_t pack(struct sheaf_ctx *ctx, int64_t capacity, uint32_t bins, struct packing *packing)
{
    struct runtime *self = sheaf_state(ctx);
    if (capacity) {
        if (!packer(ctx, &self->filler, "ffd"))
            return -1;
        return sheaf_pack_fill(self->filler, capacity, packing->count, packing->weight,
                               packing->bin);
    }
    if (bins) {
        if (!packer(ctx, &self->balancer, "lpt"))
            return -1;
        return sheaf_pack_balance(self->balancer, bins, packing->count, packing->weight,
                                  packing->bin);
    }
    count_task(&self->unlimited, packing->task[0]);
    return 1;
}

static int add_bins(struct sheaf_ctx *ctx, const struct peers *peers, const struct packing *packing,
                    uint32_t bin_count)
{
    struct sheaf_groups bins = {0};
    int result = sheaf_groups_build(ctx, &bins, packing->bin, packing->count, bin_count);
    for (uint32_t i = 0; result == 0 && i < packing->count; i++)
        bins.items[i] = packing->task[bins.items[i]];
    for (uint32_t bin = 0; result == 0 && bin < bin_count; bin++) {
        struct sheaf_span tasks = sheaf_groups_get(&bins, bin);
        result = add_merged_job(peers->namer, peers->level, tasks.at, tasks.count);
    }
    sheaf_groups_free(&bins);
    return result;
}

/* A task without peers is not packed, so it needs no runtime. */
static int add_lone_task(struct sheaf_ctx *ctx, const struct peers *peers, int64_t capacity)
{
    struct runtime *self = sheaf_state(ctx);
    uint32_t task = peers->tasks.at[0];
    double seconds = runtime_of(ctx, peers->flow, task);
    if (capacity && seconds > 0 && sheaf_microseconds(seconds) > capacity)
        count_task(&self->oversize, task);
    return add_plain_job(peers->namer, task);
}

static int bundle(struct sheaf_ctx *ctx, const struct peers *peers)
{
    int64_t capacity = read_capacity(ctx, peers);
    uint32_t bins = (uint32_t)sheaf_option_integer(ctx, "num");
    if (capacity < 0 || read_peer_count(ctx, peers, "clusters.num", &bins) < 0)
        return -1;
    uint32_t count = peers->tasks.count;
    if (count == 1)
        return add_lone_task(ctx, peers, capacity);

    SHEAF_AUTOFREE uint32_t *task = sheaf_alloc(ctx, count, sizeof *task);
    SHEAF_AUTOFREE uint32_t *bin = sheaf_alloc(ctx, count, sizeof *bin);
    SHEAF_AUTOFREE int64_t *weight = sheaf_alloc(ctx, count, sizeof *weight);
    struct packing packing = {.task = task, .bin = bin, .weight = weight};
    if (!task || !bin || !weight || weigh(ctx, peers, capacity, &packing) < 0)
        return -1;
    int64_t used = pack(ctx, capacity, bins, &packing);
    return used < 0 ? -1 : add_bins(ctx, peers, &packing, (uint32_t)used);
}

/* One line for each matter, however many tasks it concerns. */
static void warn(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    const struct runtime *self = sheaf_state(ctx);
    if (self->oversize.count == 1)
        sheaf_warn(ctx, "task \"%s\" takes longer than max_runtime, so it stays alone",
                   sheaf_task_id(flow, self->oversize.first));
    else if (self->oversize.count > 1)
        sheaf_warn(ctx, "task \"%s\" and %s more take longer than max_runtime, so each stays alone",
                   sheaf_task_id(flow, self->oversize.first),
                   sheaf_show_count(self->oversize.count - 1).text);
    if (self->unlimited.count > 0)
        sheaf_warn(ctx,
                   "runtime has neither max_runtime nor num for task \"%s\", so such tasks make "
                   "one bundle for each level, kind and site",
                   sheaf_task_id(flow, self->unlimited.first));
}

static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    (void)goal;
    struct runtime *self = sheaf_state(ctx);
    self->oversize.count = self->unlimited.count = 0;
    if (for_each_peer_group(ctx, plan, bundle) < 0)
        return -1;
    warn(ctx, flow);
    return 0;
}

static int open_runtime(struct sheaf_ctx *ctx)
{
    if (sheaf_option_given(ctx, "max_runtime") &&
        sheaf_microseconds(sheaf_option_real(ctx, "max_runtime")) == 0)
        return sheaf_option_fail(ctx, "max_runtime", "must be above 0");
    return 0;
}

static void close_runtime(struct sheaf_ctx *ctx)
{
    struct runtime *self = sheaf_state(ctx);
    sheaf_close(self->filler);
    sheaf_close(self->balancer);
}

static const struct sheaf_option options[] = {
    {"max_runtime", SHEAF_DURATION, NULL,
     "Most work in one bundle; beats num, and a clusters.maxruntime profile beats it"},
    {"num", SHEAF_COUNT, NULL,
     "Bundles for each level, kind and site; a clusters.num profile beats it"},
    {"default_runtime", SHEAF_DURATION, NULL, "What a task without a runtime weighs"},
    {0},
};
static const struct sheaf_clusterer operations = {.cluster = cluster};
SHEAF_CLUSTERER(operations, .name = "runtime",
                .summary = "Pack tasks of one level, kind and site by runtime", .options = options,
                .state_size = sizeof(struct runtime), .open = open_runtime, .close = close_runtime);

/* Bundling for a pool takes a clusterer's run, but simulating takes next to nothing. So a few
 * bundlings are each tried on many sizes of pool, and the best size asks for the next bundling. */
#include "engine/plan/best.h"
#include "core/base/printable.h"
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* A step is about one visit to a task, a job or an edge. Within these, every size is tried...
     */
    STEPS_FOR_SIZES = 1000000,
    /* ...and the tasks are bundled again for the most promising. */
    STEPS_FOR_BUNDLINGS = 300000,
    MOST_BUNDLINGS = 6,
    /* Each size of job on each level of a fixed plan is a submission of its own. */
    MOST_SUBMISSIONS = 1000,
};

struct bundling {
    struct sheaf_plan *plan;
    uint32_t workers; /* that it was made for; 0 for the fixed plan */
    /* What the clusterer said, to be heard only if this is chosen: 'W' or 'N', a text and a NUL. */
    struct sheaf_text remarks;
};

struct best_search {
    struct planner planner; /* a shallow copy, whose goal changes */
    const char *chain;
    const bool *wanted;
    uint32_t slots;
    struct bundling *bundlings;
    size_t count, capacity;
    struct way fixed;
    bool is_too_deep; /* for the fixed plan to be submitted */

    double allowance; /* core-seconds */
    struct way best;
};

static void keep_remark(void *remarks, bool warning, const char *text)
{
    sheaf_text_add(remarks, warning ? "W" : "N");
    sheaf_text_add_bytes(remarks, text, strlen(text) + 1);
}

static int add_bundling(struct best_search *self, uint32_t workers)
{
    struct planner *planner = &self->planner;
    if (SHEAF_RESERVE(planner->ctx, self->bundlings, self->capacity, self->count + 1) < 0)
        return -1;
    struct bundling *bundling = &self->bundlings[self->count++];
    *bundling = (struct bundling){.workers = workers};
    planner->goal.slots = workers ? workers : self->slots;
    planner->goal.dispatch = workers ? SHEAF_DISPATCH_PULL : SHEAF_DISPATCH_FIXED;

    struct diagnostics *diagnostics = planner->ctx->diagnostics;
    listener_fn *listener = diagnostics->listener;
    void *listener_data = diagnostics->listener_data;
    diagnostics->listener = keep_remark;
    diagnostics->listener_data = &bundling->remarks;
    bundling->plan = planner_bundle(planner, self->chain, self->wanted);
    diagnostics->listener = listener;
    diagnostics->listener_data = listener_data;
    return bundling->plan ? 0 : -1;
}

static int count_submissions(struct best_search *self, const struct costing *costing)
{
    const struct sheaf_plan *plan = costing->plan;
    SHEAF_AUTOFREE uint32_t *level = sheaf_alloc(plan->ctx, plan->jobs.count, sizeof *level);
    struct sheaf_names *batches = level ? sheaf_names_new(plan->ctx) : NULL;
    struct sheaf_span order = sheaf_plan_order(plan);
    for (uint32_t i = 0; batches && !self->is_too_deep && i < order.count; i++) {
        uint32_t job = order.at[i];
        struct sheaf_span parents = sheaf_job_parents(plan, job);
        for (uint32_t p = 0; p < parents.count; p++)
            level[job] = MAX(level[job], level[parents.at[p]] + 1);
        struct sheaf_shown batch =
            sheaf_show_integer((int64_t)level[job] << 32 | costing->class[job]);
        sheaf_names_add(batches, batch.text, strlen(batch.text));
        self->is_too_deep = sheaf_names_count(batches) > MOST_SUBMISSIONS;
    }
    sheaf_names_free(batches);
    return sheaf_fault(plan->ctx) ? -1 : 0;
}

static int weigh_fixed(struct best_search *self)
{
    const struct sheaf_plan *plan = self->bundlings->plan;
    struct costing costing;
    self->fixed = (struct way){.dispatch = SHEAF_DISPATCH_FIXED, .jobs = plan->jobs.count};
    int result = costing_open(plan->ctx, &costing, plan, planner_destination(&self->planner));
    if (result == 0)
        result = simulate_fixed(plan->ctx, &costing, &self->fixed.prediction);
    if (result == 0 && planner_submits(&self->planner))
        result = count_submissions(self, &costing);
    costing_close(&costing);
    return result;
}

struct best_search *best_open(const struct planner *planner, const char *chain, const bool *wanted)
{
    struct best_search *self = sheaf_alloc(planner->ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (struct best_search){
        .planner = *planner, .chain = chain, .wanted = wanted, .slots = planner->goal.slots};
    if (add_bundling(self, 0) == 0 && weigh_fixed(self) == 0)
        return self;
    best_close(self);
    return NULL;
}

void best_close(struct best_search *search)
{
    if (!search)
        return;
    for (size_t i = 0; i < search->count; i++) {
        sheaf_plan_free(search->bundlings[i].plan);
        sheaf_text_free(&search->bundlings[i].remarks);
    }
    free(search->bundlings);
    free(search);
}

static bool is_affordable(const struct best_search *self, const struct way *way)
{
    return way->prediction.core_seconds <= self->allowance;
}

/* Of two that are equal on paper, the one with more jobs copes better with wrong estimates. */
static bool is_better(const struct best_search *self, const struct way *way, const struct way *than)
{
    const struct sheaf_prediction *a = &way->prediction, *b = &than->prediction;
    if (is_affordable(self, way) != is_affordable(self, than))
        return is_affordable(self, way);
    if (is_affordable(self, way) && a->makespan != b->makespan)
        return a->makespan < b->makespan;
    if (a->core_seconds != b->core_seconds)
        return a->core_seconds < b->core_seconds;
    return a->makespan != b->makespan ? a->makespan < b->makespan : way->jobs > than->jobs;
}

/* One bundling on its way through the sizes of pool. */
struct trial {
    struct best_search *search;
    struct costing costing;
    struct way last, best;
};

static int try_size(struct trial *trial, uint32_t workers)
{
    trial->last.workers = workers;
    if (simulate_pull(trial->search->planner.ctx, &trial->costing, workers,
                      &trial->last.prediction) < 0)
        return -1;
    if (trial->best.workers == 0 || is_better(trial->search, &trial->last, &trial->best))
        trial->best = trial->last;
    return 0;
}

/* On the whole a larger pool costs more and ends sooner. So this finds the largest that can be
 * afforded, and then the smallest that is as soon. */
static int bisect_sizes(struct trial *trial, uint32_t most)
{
    for (uint32_t low = 1, high = most, size = most; low <= high; size = (low + high) / 2) {
        if (try_size(trial, size) < 0)
            return -1;
        if (is_affordable(trial->search, &trial->last))
            low = size + 1;
        else
            high = size - 1;
    }
    for (uint32_t low = 1; low < trial->best.workers;) {
        uint32_t size = (low + trial->best.workers) / 2;
        if (try_size(trial, size) < 0)
            return -1;
        if (trial->best.workers != size)
            low = size + 1;
    }
    return 0;
}

static int try_sizes(struct trial *trial)
{
    const struct sheaf_plan *plan = trial->costing.plan;
    uint32_t most = MIN(trial->search->slots, plan->jobs.count);
    uint64_t steps = (uint64_t)plan->jobs.count + plan->graph.edges;
    if (plan->goal.job_cores > 1)
        steps += plan->flow->count;
    if (steps * most > STEPS_FOR_SIZES)
        return bisect_sizes(trial, most);
    for (uint32_t workers = 1; workers <= most; workers++)
        if (try_size(trial, workers) < 0)
            return -1;
    return 0;
}

/* Gives the size of pool that suits the bundling best, or -1. */
static int64_t try_bundling(struct best_search *self, size_t index)
{
    struct sheaf_plan *plan = self->bundlings[index].plan;
    struct trial trial = {
        .search = self,
        .last = {.dispatch = SHEAF_DISPATCH_PULL, .jobs = plan->jobs.count, .bundling = index}};
    plan->goal.dispatch = SHEAF_DISPATCH_PULL;
    int result = costing_open(plan->ctx, &trial.costing, plan, planner_destination(&self->planner));
    if (result == 0)
        result = try_sizes(&trial);
    costing_close(&trial.costing);
    if (result == 0 && (self->best.jobs == 0 || is_better(self, &trial.best, &self->best)))
        self->best = trial.best;
    return result < 0 ? -1 : (int64_t)trial.best.workers;
}

static int64_t try_bundling_for(struct best_search *self, uint32_t workers)
{
    size_t index = 0;
    while (index < self->count && self->bundlings[index].workers != workers)
        index++;
    return index == self->count && add_bundling(self, workers) < 0 ? -1 : try_bundling(self, index);
}

int best_find(struct best_search *search, double budget, struct way *way)
{
    const struct sheaf_workflow *flow = search->planner.flow;
    bool must_pull = search->planner.must_pull;
    search->allowance = isinf(budget) ? budget : budget * search->fixed.prediction.core_seconds;
    search->best = must_pull || search->is_too_deep ? (struct way){0} : search->fixed;

    uint64_t steps = (uint64_t)flow->count + sheaf_edge_count(flow);
    uint64_t bundlings = MIN(1 + STEPS_FOR_BUNDLINGS / steps, MOST_BUNDLINGS);
    int64_t size = search->slots;
    for (int64_t before = 0; bundlings > 0 && size > 0 && size != before; bundlings--) {
        before = size;
        size = try_bundling_for(search, (uint32_t)size);
    }
    /* The fixed plan's jobs are too few to make up for rough estimates. */
    if (size < 0 || (!must_pull && try_bundling(search, 0) < 0))
        return -1;
    *way = search->best;
    return 0;
}

static void add_figures(struct sheaf_text *text, const struct way *way)
{
    sheaf_text_printf(text, "%s and %s core-hours",
                      sheaf_show_duration(way->prediction.makespan).text,
                      sheaf_show_hours(way->prediction.core_seconds).text);
}

void best_explain(const struct best_search *search, double budget, const struct way *way,
                  struct sheaf_text *text)
{
    if (way->dispatch == SHEAF_DISPATCH_PULL)
        sheaf_text_printf(text, "pull with %s worker%s", sheaf_show_count(way->workers).text,
                          plural(way->workers));
    else
        sheaf_text_add(text, "fixed");
    if (!is_affordable(search, way))
        sheaf_text_printf(text, ", the cheapest, since nothing is within --budget %g: ", budget);
    else if (isinf(budget))
        sheaf_text_add(text, ", the soonest at any cost: ");
    else
        sheaf_text_printf(text, ", the soonest within --budget %g: ", budget);
    add_figures(text, way);
    if (way->dispatch == SHEAF_DISPATCH_FIXED)
        return;
    sheaf_text_add(text, ", against ");
    add_figures(text, &search->fixed);
    sheaf_text_add(text, " under fixed");
    if (search->planner.site.pull_only)
        sheaf_text_add(text, ", which this executor does not offer");
    else if (search->planner.must_pull)
        sheaf_text_add(text, search->planner.jobs_differ
                                 ? ", which is ruled out as the sites differ in job_cores"
                                 : ", which is ruled out as some runtimes are only averages");
    else if (search->is_too_deep)
        sheaf_text_printf(text, ", which takes over %d submissions", MOST_SUBMISSIONS);
}

static void repeat_remarks(struct sheaf_ctx *ctx, const struct sheaf_text *remarks)
{
    for (size_t at = 0; !remarks->failed && at < remarks->length;
         at += strlen(remarks->data + at) + 1)
        (remarks->data[at] == 'W' ? sheaf_warn : sheaf_note)(ctx, "%s", remarks->data + at + 1);
}

struct sheaf_plan *best_take(struct best_search *search, const struct way *way)
{
    struct bundling *bundling = &search->bundlings[way->bundling];
    struct sheaf_plan *plan = bundling->plan;
    repeat_remarks(plan->ctx, &bundling->remarks);
    /* The lower bound is for all of the slots. */
    plan->ceiling = plan->goal.slots = search->slots;
    plan->goal.dispatch = way->dispatch;
    if (plan_predict_at(plan->ctx, plan, planner_destination(&search->planner)) < 0)
        return NULL;
    plan->prediction.makespan = way->prediction.makespan;
    plan->prediction.core_seconds = way->prediction.core_seconds;
    if (way->dispatch == SHEAF_DISPATCH_PULL)
        plan->goal.slots = way->workers;
    bundling->plan = NULL;
    return plan;
}

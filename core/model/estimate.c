/* Runtimes for tasks that lack one, and for whole jobs. */
#include "core/model/workflow.h"
#include <math.h>
#include <sheaf/cost.h>

int64_t sheaf_microseconds(double seconds)
{
    return llrint(fmin(seconds, SHEAF_MAX_WORK) * SHEAF_SECOND);
}

uint32_t sheaf_runtimes_known(const struct sheaf_workflow *flow)
{
    const double *runtime = flow->number[SHEAF_TASK_RUNTIME];
    uint32_t known = 0;
    for (uint32_t task = 0; runtime && task < flow->count; task++)
        known += isnan(runtime[task]) ? 0 : 1;
    return known;
}

uint32_t sheaf_task_width(const struct sheaf_workflow *flow, uint32_t task, uint32_t cores)
{
    double wanted = ceil(sheaf_task_number(flow, task, SHEAF_TASK_CORES, 1));
    return (uint32_t)fmax(1, fmin(wanted, cores));
}

struct mean {
    double sum;
    uint32_t count;
};

static double mean_or(struct mean mean, double otherwise)
{
    return mean.count ? mean.sum / mean.count : otherwise;
}

int64_t *sheaf_estimate_tasks(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    SHEAF_AUTOFREE struct mean *of_kind =
        sheaf_alloc(ctx, sheaf_text_code_limit(flow, SHEAF_TASK_KIND), sizeof *of_kind);
    int64_t *runtime = of_kind ? sheaf_alloc(ctx, flow->count, sizeof *runtime) : NULL;
    if (!runtime)
        return NULL;

    struct mean of_all = {0};
    for (uint32_t task = 0; task < flow->count; task++) {
        double seconds = sheaf_task_number(flow, task, SHEAF_TASK_RUNTIME, -1);
        if (seconds < 0)
            continue;
        struct mean *kind = &of_kind[sheaf_task_text_code(flow, task, SHEAF_TASK_KIND)];
        *kind = (struct mean){kind->sum + seconds, kind->count + 1};
        of_all = (struct mean){of_all.sum + seconds, of_all.count + 1};
    }

    double total = 0;
    for (uint32_t task = 0; task < flow->count; task++) {
        double seconds = sheaf_task_number(flow, task, SHEAF_TASK_RUNTIME, -1);
        if (seconds < 0)
            seconds = mean_or(of_kind[sheaf_task_text_code(flow, task, SHEAF_TASK_KIND)],
                              mean_or(of_all, 1));
        if ((total += seconds) > SHEAF_MAX_WORK) {
            sheaf_task_fail(ctx, flow, task,
                            "takes the total runtime past %g seconds; check the units",
                            SHEAF_MAX_WORK);
            free(runtime);
            return NULL;
        }
        runtime[task] = sheaf_microseconds(seconds);
    }
    return runtime;
}

/* Tasks sharing a job's cores. The heaps hold places in `jobs->items`. */
struct sharing {
    const struct sheaf_workflow *flow;
    const int64_t *runtime;
    const struct sheaf_groups *jobs;
    uint32_t cores;
    uint32_t *place;   /* 1 + each task's place; 0 if it is in no job */
    uint32_t *waiting; /* each task's parents in its job that have not ended */
    struct sheaf_heap ready, running;
};

static bool in_job(const struct sharing *sharing, uint32_t job, uint32_t task)
{
    uint32_t place = sharing->place[task];
    return place > sharing->jobs->start[job] && place <= sharing->jobs->start[job + 1];
}

/* Returns the job's time, or -1. */
static int64_t share_cores(struct sheaf_ctx *ctx, struct sharing *s, uint32_t job)
{
    const uint32_t *task_at = s->jobs->items;
    for (uint32_t place = s->jobs->start[job]; place < s->jobs->start[job + 1]; place++) {
        struct sheaf_span parents = sheaf_task_parents(s->flow, task_at[place]);
        for (uint32_t i = 0; i < parents.count; i++)
            s->waiting[task_at[place]] += in_job(s, job, parents.at[i]);
        if (!s->waiting[task_at[place]] && sheaf_heap_push(ctx, &s->ready, 0, place) < 0)
            return -1;
    }

    int64_t now = 0;
    uint32_t idle = s->cores;
    while (s->ready.count || s->running.count) {
        if (s->ready.count && !(s->running.count && s->running.entries[0].key == now)) {
            uint32_t task = task_at[s->ready.entries[0].item];
            uint32_t width = sheaf_task_width(s->flow, task, s->cores);
            if (width <= idle) {
                idle -= width;
                uint32_t place = sheaf_heap_pop(&s->ready).item;
                if (sheaf_heap_push(ctx, &s->running, now + s->runtime[task], place) < 0)
                    return -1;
                continue;
            }
        }
        struct sheaf_heap_entry ended = sheaf_heap_pop(&s->running);
        now = ended.key;
        idle += sheaf_task_width(s->flow, task_at[ended.item], s->cores);
        struct sheaf_span children = sheaf_task_children(s->flow, task_at[ended.item]);
        for (uint32_t i = 0; i < children.count; i++) {
            uint32_t child = children.at[i];
            if (in_job(s, job, child) && --s->waiting[child] == 0 &&
                sheaf_heap_push(ctx, &s->ready, 0, s->place[child] - 1) < 0)
                return -1;
        }
    }
    return now;
}

static int share_all(struct sheaf_ctx *ctx, struct sharing *s, int64_t *time)
{
    SHEAF_AUTOFREE uint32_t *place = sheaf_alloc(ctx, s->flow->count, sizeof *place);
    SHEAF_AUTOFREE uint32_t *waiting = sheaf_alloc(ctx, s->flow->count, sizeof *waiting);
    if (!place || !waiting)
        return -1;
    s->place = place;
    s->waiting = waiting;
    int result = 0;
    for (uint32_t job = 0; job < s->jobs->count && result == 0; job++) {
        for (uint32_t i = s->jobs->start[job]; i < s->jobs->start[job + 1]; i++)
            place[s->jobs->items[i]] = i + 1;
        if ((time[job] = share_cores(ctx, s, job)) < 0)
            result = -1;
    }
    free(s->ready.entries);
    free(s->running.entries);
    return result;
}

int64_t *sheaf_estimate_jobs(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                             const int64_t *runtime, const struct sheaf_groups *jobs,
                             uint32_t cores)
{
    int64_t *time = sheaf_alloc(ctx, jobs->count, sizeof *time);
    if (!time)
        return NULL;
    if (cores > 1) {
        struct sharing sharing = {.flow = flow, .runtime = runtime, .jobs = jobs, .cores = cores};
        if (share_all(ctx, &sharing, time) == 0)
            return time;
        free(time);
        return NULL;
    }
    for (uint32_t job = 0; job < jobs->count; job++) {
        struct sheaf_span tasks = sheaf_groups_get(jobs, job);
        for (uint32_t i = 0; i < tasks.count; i++)
            time[job] += runtime[tasks.at[i]];
    }
    return time;
}

/* Simulating fixed dispatch. A job is ready when its parents have ended, and a free slot takes the
 * first ready job in the plan. Jobs that end at one instant all end before any slot is refilled. */
#include "engine/plan/cost/cost.h"

struct simulation {
    struct sheaf_ctx *ctx;
    const struct costing *costing;
    const struct sheaf_plan *plan;
    int64_t now;
    double held; /* core-microseconds */

    uint32_t *waiting; /* each job's parents that have not ended */
    uint32_t next; /* ready jobs before this one are in `ready`; the rest are found by looking */
    struct sheaf_heap ready, running;
};

static uint32_t take_ready(struct simulation *s)
{
    if (s->ready.count)
        return sheaf_heap_pop(&s->ready).item;
    while (s->next < s->plan->jobs.count)
        if (s->waiting[s->next++] == 0)
            return s->next - 1;
    return SHEAF_NONE;
}

static int end_job(struct simulation *s, uint32_t job)
{
    struct sheaf_span children = sheaf_job_children(s->plan, job);
    for (uint32_t i = 0; i < children.count; i++) {
        uint32_t child = children.at[i];
        if (--s->waiting[child] == 0 && child < s->next &&
            sheaf_heap_push(s->ctx, &s->ready, 0, child) < 0)
            return -1;
    }
    return 0;
}

static int run(struct simulation *s)
{
    int64_t overhead = sheaf_microseconds(s->plan->goal.overhead);
    for (;;) {
        uint32_t job;
        while (s->running.count < s->plan->goal.slots && (job = take_ready(s)) != SHEAF_NONE) {
            int64_t time = overhead + s->costing->job_time[job];
            s->held += (double)time * costing_cores(s->costing, job);
            if (sheaf_heap_push(s->ctx, &s->running, s->now + time, job) < 0)
                return -1;
        }
        if (!s->running.count)
            return 0;
        s->now = s->running.entries[0].key;
        while (s->running.count && s->running.entries[0].key == s->now)
            if (end_job(s, sheaf_heap_pop(&s->running).item) < 0)
                return -1;
    }
}

int simulate_fixed(struct sheaf_ctx *ctx, const struct costing *costing,
                   struct sheaf_prediction *prediction)
{
    const struct sheaf_plan *plan = costing->plan;
    SHEAF_AUTOFREE uint32_t *waiting = sheaf_alloc(ctx, plan->jobs.count, sizeof *waiting);
    if (!waiting)
        return -1;
    for (uint32_t job = 0; plan->graph.edges && job < plan->jobs.count; job++)
        waiting[job] = sheaf_job_parents(plan, job).count;
    struct simulation s = {.ctx = ctx, .costing = costing, .plan = plan, .waiting = waiting};
    int result = run(&s);
    free(s.ready.entries);
    free(s.running.entries);
    prediction->makespan = (double)s.now / SHEAF_SECOND;
    prediction->core_seconds = s.held / SHEAF_SECOND;
    return result;
}

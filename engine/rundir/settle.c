/* What follows from the records: which tasks really are done, running or blocked. */
#include "engine/rundir/run.h"

/* A completion is known by its attempt and its start. The sum ignores the parents' order. */
bool run_parents_done(const struct run *run, uint32_t task, uint32_t *basis)
{
    struct sheaf_span parents = sheaf_task_parents(run->flow, task);
    *basis = 0;
    for (uint32_t i = 0; i < parents.count; i++) {
        const struct result *parent = &run->results[parents.at[i]];
        uint64_t completion = (uint64_t)parent->start ^ (uint64_t)parent->attempt << 52;
        if (parent->state != TASK_DONE)
            return false;
        *basis += (uint32_t)sheaf_random(&completion);
    }
    return true;
}

static bool below_failure(const struct run *run, uint32_t task)
{
    struct sheaf_span parents = sheaf_task_parents(run->flow, task);
    for (uint32_t i = 0; i < parents.count; i++) {
        enum task_state state = run->results[parents.at[i]].state;
        if (state == TASK_FAILED || state == TASK_BLOCKED)
            return true;
    }
    return false;
}

static void settle_task(struct run *run, uint32_t task, bool has_edges)
{
    struct result *result = &run->results[task];
    if (result->state == TASK_RUNNING && run->runners[result->runner].closed) {
        result->state = TASK_PENDING;
        result->ending = ENDING_LOST;
        result->wall = run->runners[result->runner].ended - result->start;
    }
    if (!has_edges)
        return;
    uint32_t basis;
    if (result->state == TASK_DONE &&
        (!run_parents_done(run, task, &basis) || basis != result->basis))
        result->state = TASK_PENDING;
    if (result->state == TASK_PENDING || result->state == TASK_BLOCKED)
        result->state = below_failure(run, task) ? TASK_BLOCKED : TASK_PENDING;
}

struct tally run_settle(struct run *run)
{
    uint32_t counts[TASK_BLOCKED + 1] = {0};
    bool has_edges = run->flow && sheaf_edge_count(run->flow);
    for (uint32_t i = 0; i < run->count; i++) {
        uint32_t task = has_edges ? run->flow->graph.order[i] : i;
        settle_task(run, task, has_edges);
        counts[run->results[task].state]++;
    }
    return (struct tally){.total = run->count,
                          .done = counts[TASK_DONE],
                          .failed = counts[TASK_FAILED],
                          .blocked = counts[TASK_BLOCKED],
                          .running = counts[TASK_RUNNING],
                          .pending = counts[TASK_PENDING]};
}

/* What follows from the records: which tasks really are done, running or blocked. */
#include "engine/rundir/run.h"

bool result_is_final(const struct result *result)
{
    return result->state == SHEAF_DONE || result->state == SHEAF_FAILED;
}

uint32_t kibibytes(int64_t bytes)
{
    return bytes >> 10 < UINT32_MAX ? (uint32_t)((bytes + 1023) >> 10) : UINT32_MAX;
}

/* A completion is known by its attempt and its start. */
uint32_t completion_hash(const struct result *result)
{
    uint64_t completion = (uint64_t)result->start ^ (uint64_t)result->attempt << 52;
    return (uint32_t)sheaf_random(&completion);
}

bool run_parents_done(const struct run *run, uint32_t task)
{
    struct sheaf_span parents = sheaf_task_parents(run->flow, task);
    for (uint32_t i = 0; i < parents.count; i++)
        if (run->results[parents.at[i]].state != SHEAF_DONE)
            return false;
    return true;
}

uint32_t run_basis(const struct run *run, uint32_t task)
{
    struct sheaf_span parents = sheaf_task_parents(run->flow, task);
    uint32_t basis = 0;
    for (uint32_t i = 0; i < parents.count; i++)
        basis += completion_hash(&run->results[parents.at[i]]);
    return basis;
}

static bool below_failure(const struct run *run, uint32_t task)
{
    struct sheaf_span parents = sheaf_task_parents(run->flow, task);
    for (uint32_t i = 0; i < parents.count; i++) {
        enum sheaf_task_state state = run->results[parents.at[i]].state;
        if (state == SHEAF_FAILED || state == SHEAF_BLOCKED)
            return true;
    }
    return false;
}

static void settle_task(struct run *run, uint32_t task, bool has_edges)
{
    struct result *result = &run->results[task];
    if (result->state == SHEAF_RUNNING && run->runners[result->runner].closed) {
        result->state = SHEAF_PENDING;
        result->ending = SHEAF_ENDING_LOST;
        result->wall = run->runners[result->runner].ended - result->start;
    }
    if (!has_edges || task >= run->count - run->added_count)
        return;
    if (result->state == SHEAF_DONE &&
        (!run_parents_done(run, task) || run_basis(run, task) != result->basis))
        result->state = SHEAF_PENDING;
    if (result->state == SHEAF_PENDING || result->state == SHEAF_BLOCKED)
        result->state = below_failure(run, task) ? SHEAF_BLOCKED : SHEAF_PENDING;
}

struct sheaf_counts run_settle(struct run *run)
{
    bool has_edges = run->flow && sheaf_edge_count(run->flow);
    for (uint32_t i = 0; i < run->count; i++)
        settle_task(run, has_edges ? run->flow->graph.order[i] : i, has_edges);
    return run_count(run);
}

struct sheaf_counts run_count(const struct run *run)
{
    uint32_t of[SHEAF_BLOCKED + 1] = {0};
    for (uint32_t task = 0; task < run->count; task++)
        of[run->results[task].state]++;
    return (struct sheaf_counts){.total = run->count,
                                 .done = of[SHEAF_DONE],
                                 .failed = of[SHEAF_FAILED],
                                 .blocked = of[SHEAF_BLOCKED],
                                 .running = of[SHEAF_RUNNING],
                                 .pending = of[SHEAF_PENDING]};
}

/* A plan's jobs, from memory: of those whose parents have finished, the first in the plan. */
#include "engine/exec/runner.h"

struct queue {
    struct sheaf_ctx *ctx;
    const struct sheaf_plan *plan;
    uint32_t *waiting;          /* each job's unfinished parents */
    uint32_t cursor, given;     /* jobs from the cursor on have not been looked at */
    struct sheaf_heap released; /* those that it passed, and that have become ready since */
};

static int next_job(void *state, uint32_t *job, int *wait_ms)
{
    struct queue *queue = state;
    uint32_t jobs = sheaf_job_count(queue->plan);
    (void)wait_ms;
    while (!queue->released.count && queue->cursor < jobs && queue->waiting[queue->cursor])
        queue->cursor++;
    if (!queue->released.count && queue->cursor == jobs)
        return queue->given == jobs ? JOB_NEVER : JOB_LATER;
    *job = queue->released.count ? sheaf_heap_pop(&queue->released).item : queue->cursor++;
    queue->given++;
    return JOB_GIVEN;
}

static int finish_job(void *state, uint32_t job)
{
    struct queue *queue = state;
    struct sheaf_span children = sheaf_job_children(queue->plan, job);
    for (uint32_t i = 0; i < children.count; i++) {
        uint32_t child = children.at[i];
        if (--queue->waiting[child] == 0 && child < queue->cursor &&
            sheaf_heap_push(queue->ctx, &queue->released, child, child) < 0)
            return -1;
    }
    return 0;
}

int queue_open(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, struct job_source *source)
{
    struct queue *queue = sheaf_alloc(ctx, 1, sizeof *queue);
    *source = (struct job_source){next_job, finish_job, queue, .in_memory = true};
    if (!queue || !(queue->waiting = sheaf_alloc(ctx, sheaf_job_count(plan), sizeof(uint32_t))))
        return -1;
    queue->ctx = ctx;
    queue->plan = plan;
    for (uint32_t job = 0; plan->graph.edges && job < sheaf_job_count(plan); job++)
        queue->waiting[job] = sheaf_job_parents(plan, job).count;
    return 0;
}

void queue_close(struct job_source *source)
{
    struct queue *queue = source->state;
    if (!queue)
        return;
    free(queue->waiting);
    free(queue->released.entries);
    free(queue);
}

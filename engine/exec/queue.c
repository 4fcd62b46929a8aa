/* A plan's jobs, from memory: of those whose parents have finished, the first in the plan. */
#include "engine/exec/runner.h"

struct queue {
    struct bundler bundler;
    struct ready_queue ready;
    uint32_t given;
};

static int next_bundle(void *state, struct bundle **bundle, int *wait_ms)
{
    struct queue *queue = state;
    (void)wait_ms;
    uint32_t job = ready_peek(&queue->ready);
    if (job == SHEAF_NONE)
        return queue->given == queue->ready.count ? BUNDLE_NEVER : BUNDLE_LATER;
    ready_take(&queue->ready);
    queue->given++;
    *bundle = bundle_make(&queue->bundler, job);
    return *bundle ? BUNDLE_GIVEN : -1;
}

static int finish_job(void *state, const struct bundle *bundle)
{
    struct queue *queue = state;
    const struct run *run = queue->bundler.run;
    struct sheaf_span children = sheaf_job_children(run->plan, bundle->job);
    for (uint32_t i = 0; i < children.count; i++)
        if (ready_release(run->ctx, &queue->ready, children.at[i]) < 0)
            return -1;
    return 0;
}

int queue_open(const struct run *run, struct bundle_source *source)
{
    struct queue *queue = sheaf_alloc(run->ctx, 1, sizeof *queue);
    *source = (struct bundle_source){next_bundle, finish_job, .state = queue, .in_memory = true};
    if (!queue)
        return -1;
    queue->bundler.run = run;
    struct ready_queue *ready = &queue->ready;
    ready->count = sheaf_job_count(run->plan);
    if (run->plan->graph.edges == 0)
        return 0;
    if (!(ready->waiting = sheaf_alloc(run->ctx, ready->count, sizeof *ready->waiting)))
        return -1;
    for (uint32_t job = 0; job < ready->count; job++)
        ready->waiting[job] = sheaf_job_parents(run->plan, job).count;
    return 0;
}

void queue_close(struct bundle_source *source)
{
    struct queue *queue = source->state;
    if (!queue)
        return;
    ready_free(&queue->ready);
    free(queue->bundler.place);
    free(queue);
}

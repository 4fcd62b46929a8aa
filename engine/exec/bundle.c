#include "engine/exec/bundle.h"
#include <sys/param.h>

void oversized_add(struct oversized *all, struct oversized more)
{
    if (more.count == 0)
        return;
    all->cores = all->count > 0 ? MIN(all->cores, more.cores) : more.cores;
    all->count += more.count;
    all->memory = MAX(all->memory, more.memory);
}

/* A job lists parents before their children, so those that will run have a place by now. */
static bool can_run(const struct bundler *bundler, uint32_t job, uint32_t task)
{
    const struct run *run = bundler->run;
    struct sheaf_span parents = sheaf_task_parents(run->flow, task);
    for (uint32_t i = 0; bundler->place && i < parents.count; i++) {
        uint32_t parent = parents.at[i];
        bool will_run = sheaf_job_of(run->plan, parent) == job && bundler->place[parent];
        if (run->results[parent].state != SHEAF_DONE && !will_run)
            return false;
    }
    return !result_is_final(&run->results[task]);
}

static int add_task(struct bundler *bundler, struct bundle *bundle, uint32_t task,
                    struct pairs *edges)
{
    const struct run *run = bundler->run;
    uint32_t place = bundle->ready.count++;
    struct bundle_task *added = &bundle->tasks[place];
    *added =
        (struct bundle_task){.task = task, .number = task, .attempts = run->results[task].attempt};
    bundle->follows_others |= added->attempts > 0;
    if (!bundler->place)
        return 0;
    bundler->place[task] = place + 1;
    struct sheaf_span parents = sheaf_task_parents(run->flow, task);
    for (uint32_t i = 0; i < parents.count; i++) {
        const struct result *parent = &run->results[parents.at[i]];
        if (parent->state == SHEAF_DONE) {
            added->basis += completion_hash(parent);
            bundle->follows_others |= !run->runners[parent->runner].is_own;
        } else if (pairs_add(run->ctx, edges, bundler->place[parents.at[i]] - 1, place) < 0) {
            return -1;
        }
    }
    return 0;
}

struct bundle *bundle_new(struct sheaf_ctx *ctx, uint32_t job, const struct sheaf_workflow *flow,
                          uint32_t most)
{
    struct bundle *bundle = sheaf_alloc(ctx, 1, sizeof *bundle + most * sizeof *bundle->tasks);
    if (bundle) {
        bundle->job = job;
        bundle->flow = workflow_keep(flow);
    }
    return bundle;
}

int bundle_link(struct sheaf_ctx *ctx, struct bundle *bundle, struct pairs *edges)
{
    struct ready_queue *ready = &bundle->ready;
    bundle->unsettled = ready->count;
    if (edges->count == 0)
        return 0;
    if (!(ready->waiting = sheaf_alloc(ctx, ready->count, sizeof *ready->waiting)))
        return -1;
    for (size_t i = 0; i < edges->count; i++)
        ready->waiting[edges->at[i].item]++;
    return pairs_group(ctx, edges, ready->count, &bundle->children);
}

struct bundle *bundle_make(struct bundler *bundler, uint32_t job)
{
    const struct run *run = bundler->run;
    if (!bundler->place && sheaf_edge_count(run->flow) > 0) {
        if (!(bundler->place = sheaf_alloc(run->ctx, run->count, sizeof *bundler->place)))
            return NULL;
    }
    struct sheaf_span tasks = sheaf_job_tasks(run->plan, job);
    struct bundle *bundle = bundle_new(run->ctx, job, run->flow, tasks.count);
    if (!bundle)
        return NULL;
    struct pairs edges = {0};
    int result = 0;
    for (uint32_t i = 0; result == 0 && i < tasks.count; i++) {
        if (can_run(bundler, job, tasks.at[i]))
            result = add_task(bundler, bundle, tasks.at[i], &edges);
        else if (bundler->place)
            bundler->place[tasks.at[i]] = 0;
    }
    if (result == 0)
        result = bundle_link(run->ctx, bundle, &edges);
    free(edges.at);
    if (result == 0)
        return bundle;
    bundle_free(bundle);
    return NULL;
}

void bundle_free(struct bundle *bundle)
{
    sheaf_groups_free(&bundle->children);
    ready_free(&bundle->ready);
    sheaf_workflow_free(bundle->flow);
    sheaf_text_free(&bundle->variables);
    free(bundle->directory);
    free(bundle->id);
    free(bundle);
}

int bundle_settle(struct sheaf_ctx *ctx, struct bundle *bundle, uint32_t place,
                  const struct result *result)
{
    struct sheaf_span children = sheaf_groups_get(&bundle->children, place);
    bundle->unsettled--;
    for (uint32_t i = 0; i < children.count; i++) {
        struct bundle_task *child = &bundle->tasks[children.at[i]];
        if (result && result->state == SHEAF_DONE)
            child->basis += completion_hash(result);
        else
            child->blocked = true;
        if (ready_release(ctx, &bundle->ready, children.at[i]) < 0)
            return -1;
    }
    return 0;
}

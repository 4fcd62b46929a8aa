/* Checking a plan, and rebuilding the edges between its jobs in linear time. */
#include "core/model/plan.h"

static int link_jobs(struct sheaf_plan *plan, struct pairs *edges)
{
    const struct sheaf_workflow *flow = plan->flow;
    SHEAF_AUTOFREE bool *placed = sheaf_alloc(plan->ctx, flow->count, sizeof *placed);
    /* For each job, the last one found to be its child, plus 1. */
    SHEAF_AUTOFREE uint32_t *linked = sheaf_alloc(plan->ctx, plan->jobs.count, sizeof *linked);
    if (!placed || !linked)
        return -1;
    for (uint32_t i = 0; i < plan->jobs.start[plan->jobs.count]; i++) {
        uint32_t task = plan->jobs.items[i], job = plan->job_of[task];
        struct sheaf_span parents = sheaf_task_parents(flow, task);
        for (uint32_t p = 0; p < parents.count; p++) {
            uint32_t parent_job = plan->job_of[parents.at[p]];
            if (parent_job == job && !placed[parents.at[p]])
                return sheaf_fail(plan->ctx, "task \"%s\" comes before its parent \"%s\"",
                                  sheaf_task_id(flow, task), sheaf_task_id(flow, parents.at[p]));
            if (parent_job == job || parent_job == SHEAF_NONE || linked[parent_job] == job + 1)
                continue;
            linked[parent_job] = job + 1;
            if (pairs_add(plan->ctx, edges, job, parent_job) < 0)
                return -1;
        }
        placed[task] = true;
    }
    return 0;
}

/* An edge between tasks that makes one job wait for another. */
static struct pair crossing(const struct sheaf_plan *plan, uint32_t from, uint32_t to)
{
    for (const uint32_t *task = sheaf_job_tasks(plan, to).at;; task++) {
        struct sheaf_span parents = sheaf_task_parents(plan->flow, *task);
        for (uint32_t p = 0; p < parents.count; p++)
            if (plan->job_of[parents.at[p]] == from)
                return (struct pair){.owner = *task, .item = parents.at[p]};
    }
}

/* Names the tasks by which the cycle leaves a bundle and comes back to it. */
static int refuse_cycle(struct sheaf_plan *plan)
{
    uint32_t length, first = 0, last_shown = SHEAF_NONE;
    SHEAF_AUTOFREE uint32_t *cycle = graph_find_cycle(plan->ctx, &plan->graph, &length);
    SHEAF_AUTOTEXT struct sheaf_text path = {0};
    if (!cycle)
        return -1;
    while (first + 1 < length && sheaf_job_tasks(plan, cycle[first]).count == 1)
        first++;
    for (uint32_t step = 0; step < length; step++) {
        struct pair edge =
            crossing(plan, cycle[(first + step) % length], cycle[(first + step + 1) % length]);
        if (edge.item != last_shown)
            workflow_show_step(plan->flow, &path, edge.item, step, length + 1);
        workflow_show_step(plan->flow, &path, last_shown = edge.owner, step + 1, length + 1);
    }
    struct sheaf_shown id;
    if (!sheaf_text_get(plan->ctx, &path))
        return -1;
    return sheaf_fail(plan->ctx,
                      "the bundles form a cycle: %s leaves bundle \"%s\" and returns to it",
                      path.data, sheaf_job_id(plan, cycle[first], &id));
}

int plan_finish(struct sheaf_plan *plan)
{
    struct pairs edges = {0};
    bool built = !plan->invalid &&
                 (sheaf_edge_count(plan->flow) == 0 || link_jobs(plan, &edges) == 0) &&
                 graph_build(plan->ctx, &plan->graph, plan->jobs.count, &edges) == 0;
    free(edges.at);
    if (!built)
        return -1;
    return plan->graph.ordered < plan->jobs.count ? refuse_cycle(plan) : 0;
}

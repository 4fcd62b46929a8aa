/* The clusterer that needs no tuning. */
#include <sheaf/clusterer.h>
#include <sheaf/cost.h>

/* One task to a job, the longest path to the end first. */
static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    (void)goal;
    uint32_t count = sheaf_task_count(flow);
    SHEAF_AUTOFREE uint32_t *tasks = sheaf_alloc(ctx, count, sizeof *tasks);
    if (!tasks)
        return -1;
    for (uint32_t task = 0; task < count; task++)
        tasks[task] = task;
    if (sheaf_edge_count(flow) || sheaf_runtimes_known(flow)) {
        SHEAF_AUTOFREE int64_t *path = sheaf_estimate_tasks(ctx, flow);
        if (!path)
            return -1;
        struct sheaf_span order = sheaf_workflow_order(flow);
        for (uint32_t i = count; i-- > 0;) {
            struct sheaf_span children = sheaf_task_children(flow, order.at[i]);
            int64_t longest = 0;
            for (uint32_t j = 0; j < children.count; j++)
                longest = path[children.at[j]] > longest ? path[children.at[j]] : longest;
            path[order.at[i]] += longest;
        }
        if (sheaf_sort(ctx, tasks, count, path, SHEAF_DESCENDING) < 0)
            return -1;
    }
    for (uint32_t i = 0; i < count; i++)
        if (sheaf_job_add(plan, NULL, &tasks[i], 1) < 0)
            return -1;
    return 0;
}

static const struct sheaf_clusterer ops = {.cluster = cluster};
SHEAF_CLUSTERER(ops, .name = "auto", .summary = "Search for the plan that ends soonest");

/* No clustering: the baseline that every other strategy is measured against. */
#include <sheaf/clusterer.h>

static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    (void)ctx;
    (void)goal;
    uint32_t count = sheaf_task_count(flow);
    for (uint32_t task = 0; task < count; task++)
        if (sheaf_job_add(plan, NULL, &task, 1) < 0)
            return -1;
    return 0;
}

static const struct sheaf_clusterer operations = {.cluster = cluster};
SHEAF_CLUSTERER(operations, .name = "none", .summary = "One bundle for each task, in input order");

/* The whole workflow as one job. */
#include <sheaf/clusterer.h>

static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    (void)ctx;
    (void)goal;
    struct sheaf_span order = sheaf_workflow_order(flow);
    if (order.count == 0)
        return 0;
    bool has_kinds = sheaf_text_code_limit(flow, SHEAF_TASK_KIND) > 1;
    return sheaf_job_add(plan, has_kinds ? "merge_whole-wf" : NULL, order.at, order.count);
}

static const struct sheaf_clusterer operations = {.cluster = cluster};
SHEAF_CLUSTERER(operations, .name = "whole", .summary = "Every task in one bundle, parents first");

#include "engine/kinds/clusterer.h"
#include "core/host/host.h"
#include "core/model/plan.h"
#include <sheaf/clusterer.h>

static int check_plan(struct sheaf_ctx *clusterer, struct sheaf_plan *plan, int result)
{
    if (!plan->invalid && plugin_result(clusterer, result) < 0)
        return -1;
    for (uint32_t task = 0; task < plan->flow->count && !plan->invalid; task++)
        if (plan->job_of[task] == SHEAF_NONE)
            return plugin_invalid(clusterer, "task \"%s\" is in no job",
                                  sheaf_task_id(plan->flow, task));
    if (plan_finish(plan) == 0)
        return 0;
    if (sheaf_fault(clusterer) == SHEAF_FAULT_SYSTEM)
        return -1;
    clusterer->diagnostics->plugin_misbehaved = true;
    return sheaf_fail_within(clusterer, "clusterer \"%s\" gave an invalid result",
                             sheaf_name(clusterer));
}

struct sheaf_plan *clusterer_run(struct sheaf_ctx *ctx, struct sheaf_ctx *clusterer,
                                 const struct sheaf_workflow *flow, const struct sheaf_goal *goal)
{
    const struct sheaf_clusterer *ops = plugin_ops(clusterer);
    struct sheaf_plan *plan = plan_new(ctx, flow, goal);
    if (!plan)
        return NULL;
    int result = flow->count ? ops->cluster(clusterer, flow, &plan->goal, plan) : 0;
    if (check_plan(clusterer, plan, result) == 0)
        return plan;
    sheaf_plan_free(plan);
    return NULL;
}

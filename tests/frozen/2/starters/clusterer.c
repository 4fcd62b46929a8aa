/* Try it: SHEAF_PLUGIN_PATH=. sheaf plan 1:9 --from range --clusterer mine,size=3 */
#include <sheaf/clusterer.h>

/* Runs of an order that has parents first can never form a cycle. */
static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    (void)goal;
    uint32_t size = (uint32_t)sheaf_option_integer(ctx, "size");
    struct sheaf_span order = sheaf_workflow_order(flow);
    for (uint32_t done = 0, count; done < order.count; done += count) {
        count = order.count - done < size ? order.count - done : size;
        if (sheaf_job_add(plan, NULL, order.at + done, count) < 0)
            return -1;
    }
    return 0;
}

static const struct sheaf_option options[] = {{"size", SHEAF_COUNT, "10", "Tasks in a bundle"},
                                              {0}};
static const struct sheaf_clusterer ops = {.cluster = cluster};
SHEAF_CLUSTERER(ops, .name = "mine", .summary = "Equal bundles", .options = options);

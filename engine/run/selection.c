#include "engine/run/selection.h"

static int refuse_pattern(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                          const char *flag, const char *pattern, bool *scratch)
{
    SHEAF_AUTOFREE char *as_kind = sheaf_asprintf(ctx, "kind=%s", pattern);
    bool is_kind = as_kind && sheaf_workflow_choose(flow, as_kind, scratch) > 0;
    return sheaf_fail(ctx, "%s: %s has no task \"%s\"%s%s", flag, sheaf_workflow_source(flow),
                      pattern, is_kind ? "; for all of that kind, write " : "",
                      is_kind ? as_kind : "");
}

/* Leaves `chosen` NULL if there are no patterns. */
static int choose(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, const char *flag,
                  const char *const *patterns, bool **chosen)
{
    if (patterns && *patterns &&
        !(*chosen = sheaf_alloc(ctx, sheaf_task_count(flow), sizeof **chosen)))
        return -1;
    for (; patterns && *patterns; patterns++) {
        int64_t count = sheaf_workflow_choose(flow, *patterns, *chosen);
        if (count <= 0)
            return count < 0 ? -1 : refuse_pattern(ctx, flow, flag, *patterns, *chosen);
    }
    return 0;
}

static void spread(const struct sheaf_workflow *flow, bool *chosen, bool to_ancestors)
{
    struct sheaf_span order = sheaf_workflow_order(flow);
    for (uint32_t i = 0; chosen && i < order.count; i++) {
        uint32_t task = order.at[to_ancestors ? order.count - 1 - i : i];
        struct sheaf_span others =
            (to_ancestors ? sheaf_task_parents : sheaf_task_children)(flow, task);
        for (uint32_t k = 0; chosen[task] && k < others.count; k++)
            chosen[others.at[k]] = true;
    }
}

int selection_make(struct sheaf_ctx *ctx, struct selection *selection,
                   const struct sheaf_workflow *flow, const struct sheaf_run_options *options)
{
    SHEAF_AUTOFREE bool *only = NULL;
    *selection = (struct selection){0};
    if (choose(ctx, flow, "--rerun", options->rerun, &selection->rerun) < 0 ||
        choose(ctx, flow, "--only", options->only, &only) < 0 ||
        choose(ctx, flow, "--skip", options->skip, &selection->left_out) < 0)
        return -1;
    spread(flow, only, true);
    spread(flow, selection->left_out, false);
    if (only && !selection->left_out &&
        !(selection->left_out = sheaf_alloc(ctx, sheaf_task_count(flow), sizeof(bool))))
        return -1;
    for (uint32_t task = 0; only && task < sheaf_task_count(flow); task++)
        selection->left_out[task] |= !only[task];
    return 0;
}

#include "engine/plan/prepare.h"
#include "engine/plan/kinds.h"
#include "engine/settings/settings.h"

static int add_parents(struct sheaf_workflow *flow, const struct file_index *files, uint32_t task)
{
    struct sheaf_span stated = sheaf_task_parents(flow->base, task);
    for (uint32_t i = 0; i < stated.count; i++)
        if (pairs_add(flow->ctx, &flow->edges, task, stated.at[i]) < 0)
            return -1;
    struct sheaf_span inputs = file_index_list(files, task, SHEAF_TASK_INPUTS);
    for (uint32_t i = 0; i < inputs.count; i++) {
        if (inputs.at[i] == SHEAF_NONE)
            continue;
        struct sheaf_span makers = sheaf_groups_get(&files->makers, inputs.at[i]);
        if (flow->edges.count + makers.count > SHEAF_MAX_EDGES)
            return sheaf_task_fail(flow->ctx, flow, task,
                                   "has inputs that make more than the limit of %s edges",
                                   sheaf_show_count(SHEAF_MAX_EDGES).text);
        /* A task may change a file in place. */
        for (uint32_t m = 0; m < makers.count; m++)
            if (makers.at[m] != task && pairs_add(flow->ctx, &flow->edges, task, makers.at[m]) < 0)
                return -1;
    }
    return 0;
}

static int link_by_files(struct sheaf_workflow *overlay, struct file_index *files)
{
    int setting = files_setting(overlay->ctx);
    for (uint32_t task = 0; setting > SHEAF_FILES_IGNORE && task < overlay->count; task++)
        if (sheaf_task_number(overlay, task, SHEAF_TASK_FILES, -1) != setting &&
            sheaf_task_set_number(overlay, task, SHEAF_TASK_FILES, setting) < 0)
            return -1;
    int result = file_index_build(overlay->ctx, files, overlay);
    for (uint32_t task = 0; result == 0 && task < overlay->count; task++)
        result = add_parents(overlay, files, task);
    if (result == 0)
        result = workflow_link(overlay);
    free(overlay->edges.at);
    overlay->edges = (struct pairs){0};
    return result;
}

struct sheaf_workflow *workflow_prepare(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                        struct file_index *files)
{
    *files = (struct file_index){0};
    struct sheaf_workflow *with_kinds = workflow_with_kinds(ctx, flow);
    if (!with_kinds ||
        (!flow->number[SHEAF_TASK_FILES] && files_setting(ctx) <= SHEAF_FILES_IGNORE))
        return with_kinds;
    struct sheaf_workflow *overlay = workflow_overlay(with_kinds);
    sheaf_workflow_free(with_kinds);
    if (overlay && link_by_files(overlay, files) == 0)
        return overlay;
    sheaf_workflow_free(overlay);
    return NULL;
}

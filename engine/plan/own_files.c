#include "engine/plan/own_files.h"
#include "core/base/names.h"
#include "engine/plan/derive.h"
#include "engine/settings/run_names.h"
#include <string.h>

static bool names_own_file(const struct sheaf_workflow *flow, uint32_t task)
{
    if (sheaf_task_parents(flow, task).count || sheaf_task_children(flow, task).count)
        return false;
    struct sheaf_span values = sheaf_task_list(flow, task, SHEAF_TASK_VALUES);
    for (uint32_t i = 0; i < values.count; i++) {
        const char *value = strchr(sheaf_list_text(flow, SHEAF_TASK_VALUES, values.at[i]), '=');
        if (value && is_file_of_default_run(value + 1))
            return true;
    }
    return false;
}

/* `copies` has each task's place in `flow`, or SHEAF_NONE. */
static int copy_relations(struct sheaf_workflow *flow, const struct sheaf_workflow *from,
                          const uint32_t *copies, uint32_t task)
{
    struct sheaf_span parents = sheaf_task_parents(from, task);
    for (uint32_t i = 0; i < parents.count; i++)
        sheaf_edge_add(flow, copies[parents.at[i]], copies[task]);
    struct sheaf_span bound = sheaf_groups_get(&from->bindings.items.lists, task);
    for (uint32_t i = 0; i < bound.count; i++)
        if (pairs_add(flow->ctx, &flow->bindings.items.added, copies[task], bound.at[i]) < 0)
            return -1;
    return workflow_result(flow, 0);
}

static int copy_others(struct sheaf_workflow *flow, const struct sheaf_workflow *from)
{
    SHEAF_AUTOFREE uint32_t *copies = sheaf_alloc(flow->ctx, from->count, sizeof *copies);
    if (!copies)
        return -1;
    flow->bindings.heeds_files = from->bindings.heeds_files;
    flow->bindings.are_arguments = from->bindings.are_arguments;
    flow->bindings.items.names = names_share(from->bindings.items.names);
    for (uint32_t task = 0; task < from->count; task++) {
        copies[task] = SHEAF_NONE;
        if (!names_own_file(from, task))
            copies[task] = workflow_copy_task(flow, from, task, sheaf_task_id(from, task));
    }
    for (uint32_t task = 0; task < from->count; task++)
        if (copies[task] != SHEAF_NONE && copy_relations(flow, from, copies, task) < 0)
            return -1;
    return sheaf_workflow_finish(flow);
}

struct sheaf_workflow *skip_own_files(struct sheaf_ctx *ctx, struct sheaf_workflow *flow)
{
    uint32_t task = 0;
    while (task < flow->count && !names_own_file(flow, task))
        task++;
    if (task == flow->count)
        return flow;
    struct sheaf_workflow *others = workflow_derive(ctx, flow);
    if (others && copy_others(others, flow) == 0) {
        uint32_t skipped = flow->count - others->count;
        sheaf_note(ctx, "%s: skipped %s %s of sheaf's own under " RUNS "/", flow->source,
                   sheaf_show_count(skipped).text,
                   skipped == 1 ? "value that names a file" : "values that name files");
    } else {
        sheaf_workflow_free(others);
        others = NULL;
    }
    sheaf_workflow_free(flow);
    return others;
}

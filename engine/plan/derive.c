#include "engine/plan/derive.h"
#include "core/base/names.h"

struct sheaf_workflow *workflow_derive(struct sheaf_ctx *ctx, const struct sheaf_workflow *from)
{
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, from->source);
    if (!flow || (from->name && sheaf_workflow_set_name(flow, from->name) < 0)) {
        sheaf_workflow_free(flow);
        return NULL;
    }
    for (size_t field = 0; field < TEXT_FIELDS; field++)
        flow->text[field].names = names_share(from->text[field].names);
    for (size_t field = 0; field < LIST_FIELDS; field++)
        flow->list[field].names = names_share(from->list[field].names);
    flow->has_own_ids = from->has_own_ids;
    flow->sweeps = from->sweeps;
    if ((flow->splits = from->splits))
        flow->splits->references++;
    return flow;
}

void workflow_copy_fields(struct sheaf_workflow *flow, uint32_t copy,
                          const struct sheaf_workflow *from, uint32_t task)
{
    for (enum sheaf_text_field field = 0; (size_t)field < TEXT_FIELDS; field++)
        workflow_set_code(flow, &flow->text[field].code, copy,
                          sheaf_task_text_code(from, task, field));
    for (enum sheaf_number_field field = 0; (size_t)field < NUMBER_FIELDS; field++) {
        double value = sheaf_task_number(from, task, field, -1);
        if (value >= 0)
            sheaf_task_set_number(flow, copy, field, value);
    }
    if (from->split)
        workflow_set_code(flow, &flow->split, copy, from->split[task]);
}

uint32_t workflow_copy_task(struct sheaf_workflow *flow, const struct sheaf_workflow *from,
                            uint32_t task, const char *id)
{
    uint32_t copy = workflow_add_unique(flow, id, from->line[task]);
    if (copy == SHEAF_NONE)
        return SHEAF_NONE;
    workflow_copy_fields(flow, copy, from, task);
    for (enum sheaf_list_field field = 0; (size_t)field < LIST_FIELDS; field++) {
        struct sheaf_span items = sheaf_task_list(from, task, field);
        for (uint32_t i = 0; i < items.count; i++)
            workflow_result(flow,
                            pairs_add(flow->ctx, &flow->list[field].added, copy, items.at[i]));
    }
    return flow->failed ? SHEAF_NONE : copy;
}

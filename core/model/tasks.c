/* Reading a workflow's tasks. A field that this release does not know reads as unset. */
#include "core/base/context.h"
#include "core/model/workflow.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

uint32_t sheaf_task_count(const struct sheaf_workflow *flow)
{
    return flow->count;
}

const char *sheaf_workflow_name(const struct sheaf_workflow *flow)
{
    return flow->name ? flow->name : "workflow";
}

const char *sheaf_workflow_source(const struct sheaf_workflow *flow)
{
    return flow->source;
}

uint32_t sheaf_task_find(const struct sheaf_workflow *flow, const char *id)
{
    return sheaf_names_find(flow->ids, id, strlen(id));
}

const char *sheaf_task_id(const struct sheaf_workflow *flow, uint32_t task)
{
    return sheaf_names_text(flow->ids, task);
}

uint32_t sheaf_task_text_code(const struct sheaf_workflow *flow, uint32_t task,
                              enum sheaf_text_field field)
{
    return (size_t)field < TEXT_FIELDS && flow->text[field].code ? flow->text[field].code[task] : 0;
}

const char *sheaf_task_text(const struct sheaf_workflow *flow, uint32_t task,
                            enum sheaf_text_field field)
{
    uint32_t code = sheaf_task_text_code(flow, task, field);
    return code ? sheaf_names_text(flow->text[field].names, code - 1) : NULL;
}

uint32_t sheaf_text_code_limit(const struct sheaf_workflow *flow, enum sheaf_text_field field)
{
    return 1 + ((size_t)field < TEXT_FIELDS ? sheaf_names_count(flow->text[field].names) : 0);
}

double sheaf_task_number(const struct sheaf_workflow *flow, uint32_t task,
                         enum sheaf_number_field field, double if_unset)
{
    const double *column = (size_t)field < NUMBER_FIELDS ? flow->number[field] : NULL;
    return column && !isnan(column[task]) ? column[task] : if_unset;
}

bool workflow_has_runtimes(const struct sheaf_workflow *flow)
{
    for (uint32_t task = 0; task < flow->count; task++)
        if (sheaf_task_number(flow, task, SHEAF_TASK_RUNTIME, -1) < 0)
            return false;
    return true;
}

const struct sheaf_split *sheaf_task_split(const struct sheaf_workflow *flow, uint32_t task)
{
    return flow->split && flow->split[task] ? flow->splits->at[flow->split[task] - 1] : NULL;
}

int sheaf_task_fail(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t task,
                    const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return sheaf_fail_at(ctx, flow->source, flow->line[task], "task \"%s\" %s",
                         sheaf_task_id(flow, task), text);
}

struct sheaf_span sheaf_task_list(const struct sheaf_workflow *flow, uint32_t task,
                                  enum sheaf_list_field field)
{
    static const struct sheaf_groups none;
    return sheaf_groups_get((size_t)field < LIST_FIELDS ? &flow->list[field].lists : &none, task);
}

const char *sheaf_list_text(const struct sheaf_workflow *flow, enum sheaf_list_field field,
                            uint32_t code)
{
    return sheaf_names_text(flow->list[field].names, code);
}

uint32_t sheaf_list_code_limit(const struct sheaf_workflow *flow, enum sheaf_list_field field)
{
    return (size_t)field < LIST_FIELDS ? sheaf_names_count(flow->list[field].names) : 0;
}

const char *sheaf_task_property(const struct sheaf_workflow *flow, uint32_t task, const char *key)
{
    struct sheaf_span properties = sheaf_task_list(flow, task, SHEAF_TASK_PROPERTIES);
    size_t length = strlen(key);
    for (uint32_t i = properties.count; i-- > 0;) {
        const char *pair = sheaf_list_text(flow, SHEAF_TASK_PROPERTIES, properties.at[i]);
        if (strncasecmp(pair, key, length) == 0 && pair[length] == '=')
            return pair + length + 1;
    }
    return NULL;
}

struct sheaf_span sheaf_task_parents(const struct sheaf_workflow *flow, uint32_t task)
{
    return sheaf_groups_get(&flow->graph.parents, task);
}

struct sheaf_span sheaf_task_children(const struct sheaf_workflow *flow, uint32_t task)
{
    return sheaf_groups_get(&flow->graph.children, task);
}

uint32_t sheaf_edge_count(const struct sheaf_workflow *flow)
{
    return flow->graph.edges;
}

struct sheaf_span sheaf_workflow_order(const struct sheaf_workflow *flow)
{
    return (struct sheaf_span){flow->graph.order, flow->graph.ordered};
}

uint32_t sheaf_workflow_levels(const struct sheaf_workflow *flow, uint32_t *level)
{
    uint32_t levels = 0;
    for (uint32_t i = 0; i < flow->graph.ordered; i++) {
        uint32_t task = flow->graph.order[i], own = 0;
        struct sheaf_span parents = sheaf_task_parents(flow, task);
        for (uint32_t p = 0; p < parents.count; p++)
            if (level[parents.at[p]] >= own)
                own = level[parents.at[p]] + 1;
        level[task] = own;
        if (own >= levels)
            levels = own + 1;
    }
    return levels;
}

/* A workflow's edges: gathering them, and checking them once every task is known. */
#include "core/model/workflow.h"
#include <string.h>

static int check_room(struct sheaf_workflow *flow, uint64_t line)
{
    if (flow->finished)
        return workflow_result(flow, sheaf_fail_at(flow->ctx, flow->source, line,
                                                   "an edge was added after the finish"));
    if (flow->edges.count + flow->named_count < SHEAF_MAX_EDGES)
        return workflow_result(flow, 0);
    return workflow_result(flow, sheaf_fail_at(flow->ctx, flow->source, line,
                                               "more than the limit of %s edges",
                                               sheaf_show_count(SHEAF_MAX_EDGES).text));
}

int sheaf_edge_add(struct sheaf_workflow *flow, uint32_t parent, uint32_t child)
{
    if (check_room(flow, 0) < 0)
        return -1;
    if (parent >= flow->count || child >= flow->count)
        return workflow_result(
            flow, sheaf_fail_at(flow->ctx, flow->source, 0, "the reader gave an edge to no task"));
    return workflow_result(flow, pairs_add(flow->ctx, &flow->edges, child, parent));
}

/* An edge is usually given with the task that has just been added. */
static uint32_t find_recent(const struct sheaf_workflow *flow, const char *id)
{
    if (flow->count && strcmp(sheaf_task_id(flow, flow->count - 1), id) == 0)
        return flow->count - 1;
    return sheaf_task_find(flow, id);
}

int sheaf_edge_add_ids(struct sheaf_workflow *flow, const char *parent, const char *child,
                       uint64_t line)
{
    if (check_room(flow, line) < 0)
        return -1;
    uint32_t from = find_recent(flow, parent), to = find_recent(flow, child);
    if (from != SHEAF_NONE && to != SHEAF_NONE)
        return sheaf_edge_add(flow, from, to);
    if ((!flow->edge_ids && !(flow->edge_ids = sheaf_names_new(flow->ctx))) ||
        SHEAF_RESERVE(flow->ctx, flow->named_edges, flow->named_capacity, flow->named_count + 1) <
            0)
        return workflow_result(flow, -1);
    from = sheaf_names_add(flow->edge_ids, parent, strlen(parent));
    to = sheaf_names_add(flow->edge_ids, child, strlen(child));
    flow->named_edges[flow->named_count++] = (struct named_edge){from, to, line};
    return workflow_result(flow, from == SHEAF_NONE || to == SHEAF_NONE ? -1 : 0);
}

static int resolve_edges(struct sheaf_workflow *flow)
{
    for (size_t i = 0; i < flow->named_count; i++) {
        const struct named_edge *edge = &flow->named_edges[i];
        const char *parent = sheaf_names_text(flow->edge_ids, edge->parent);
        const char *child = sheaf_names_text(flow->edge_ids, edge->child);
        uint32_t from = sheaf_task_find(flow, parent), to = sheaf_task_find(flow, child);
        if (to == SHEAF_NONE)
            return sheaf_fail_at(flow->ctx, flow->source, edge->line,
                                 "task \"%s\" has an unknown child \"%s\"", parent, child);
        if (from == SHEAF_NONE)
            return sheaf_fail_at(flow->ctx, flow->source, edge->line,
                                 "task \"%s\" has an unknown parent \"%s\"", child, parent);
        if (pairs_add(flow->ctx, &flow->edges, to, from) < 0)
            return -1;
    }
    free(flow->named_edges);
    sheaf_names_free(flow->edge_ids);
    flow->named_edges = NULL;
    flow->edge_ids = NULL;
    flow->named_count = flow->named_capacity = 0;
    return 0;
}

void workflow_show_step(const struct sheaf_workflow *flow, struct sheaf_text *path, uint32_t task,
                        uint32_t step, uint32_t steps)
{
    enum { SHOWN_AT_EACH_END = 8 };
    if (step < SHOWN_AT_EACH_END || step + SHOWN_AT_EACH_END >= steps)
        sheaf_text_printf(path, "%s%s", path->length ? " -> " : "", sheaf_task_id(flow, task));
    else if (step == SHOWN_AT_EACH_END)
        sheaf_text_add(path, " -> ...");
}

static int refuse_cycle(struct sheaf_workflow *flow)
{
    uint32_t length;
    SHEAF_AUTOFREE uint32_t *cycle = graph_find_cycle(flow->ctx, &flow->graph, &length);
    SHEAF_AUTOTEXT struct sheaf_text path = {0};
    if (!cycle)
        return -1;
    for (uint32_t step = 0; step <= length; step++)
        workflow_show_step(flow, &path, cycle[step == length ? 0 : step], step, length + 1);
    if (!sheaf_text_get(flow->ctx, &path))
        return -1;
    return sheaf_fail_at(flow->ctx, flow->source, flow->line[cycle[0]],
                         "the tasks form a cycle: %s", path.data);
}

int workflow_link(struct sheaf_workflow *flow)
{
    flow->graph = (struct graph){0};
    if (graph_build(flow->ctx, &flow->graph, flow->count, &flow->edges) < 0)
        return -1;
    return flow->graph.ordered < flow->count ? refuse_cycle(flow) : 0;
}

static int seal(struct sheaf_workflow *flow, struct list_column *column)
{
    sheaf_groups_free(&column->lists);
    return workflow_result(flow,
                           pairs_group(flow->ctx, &column->added, flow->count, &column->lists));
}

int sheaf_workflow_finish(struct sheaf_workflow *flow)
{
    if (flow->failed || flow->finished)
        return workflow_result(flow, 0);
    flow->finished = true;
    if (resolve_edges(flow) < 0 || workflow_link(flow) < 0)
        return workflow_result(flow, -1);
    for (size_t field = 0; field < LIST_FIELDS; field++)
        if (flow->list[field].added.count)
            seal(flow, &flow->list[field]);
    return seal(flow, &flow->bindings.items);
}

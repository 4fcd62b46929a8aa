#include "core/model/graph.h"

int pairs_add(struct sheaf_ctx *ctx, struct pairs *pairs, uint32_t owner, uint32_t item)
{
    if (pairs->count == SHEAF_NONE - 1)
        return sheaf_fail(ctx, "a list has more than 2^32 items");
    if (SHEAF_RESERVE(ctx, pairs->at, pairs->capacity, pairs->count + 1) < 0)
        return -1;
    pairs->at[pairs->count++] = (struct pair){owner, item};
    return 0;
}

/* Starts are counted two places on, so that filling leaves each where it belongs. */
static int groups_alloc(struct sheaf_ctx *ctx, struct sheaf_groups *groups, uint32_t owners,
                        size_t items)
{
    groups->count = owners;
    groups->start = sheaf_alloc(ctx, (size_t)owners + 2, sizeof *groups->start);
    groups->items = sheaf_alloc(ctx, items, sizeof *groups->items);
    if (groups->start && groups->items)
        return 0;
    sheaf_groups_free(groups);
    return -1;
}

static void sum_counts(struct sheaf_groups *groups)
{
    for (uint32_t owner = 0; owner < groups->count; owner++)
        groups->start[owner + 2] += groups->start[owner + 1];
}

int pairs_group(struct sheaf_ctx *ctx, struct pairs *pairs, uint32_t owners,
                struct sheaf_groups *groups)
{
    *groups = (struct sheaf_groups){.count = owners};
    if (pairs->count) {
        if (groups_alloc(ctx, groups, owners, pairs->count) < 0)
            return -1;
        for (size_t i = 0; i < pairs->count; i++)
            groups->start[pairs->at[i].owner + 2]++;
        sum_counts(groups);
        for (size_t i = 0; i < pairs->count; i++)
            groups->items[groups->start[pairs->at[i].owner + 1]++] = pairs->at[i].item;
    }
    free(pairs->at);
    *pairs = (struct pairs){0};
    return 0;
}

/* Reverses every edge. Each new list comes out ascending, with repeats side by side. */
static int transpose(struct sheaf_ctx *ctx, const struct sheaf_groups *from,
                     struct sheaf_groups *to)
{
    uint32_t edges = from->start[from->count];
    if (groups_alloc(ctx, to, from->count, edges) < 0)
        return -1;
    for (uint32_t i = 0; i < edges; i++)
        to->start[from->items[i] + 2]++;
    sum_counts(to);
    for (uint32_t node = 0; node < from->count; node++)
        for (uint32_t i = from->start[node]; i < from->start[node + 1]; i++)
            to->items[to->start[from->items[i] + 1]++] = node;
    return 0;
}

static void drop_repeats(struct sheaf_groups *groups)
{
    uint32_t kept = 0, next = 0;
    for (uint32_t node = 0; node < groups->count; node++) {
        uint32_t first = groups->start[node] = kept;
        for (; next < groups->start[node + 1]; next++)
            if (kept == first || groups->items[kept - 1] != groups->items[next])
                groups->items[kept++] = groups->items[next];
    }
    groups->start[groups->count] = kept;
}

/* Walks the nodes in turn. One that must wait is passed over, and follows its last parent. */
static int order_nodes(struct sheaf_ctx *ctx, struct graph *graph)
{
    SHEAF_AUTOFREE uint32_t *waiting = sheaf_alloc(ctx, graph->nodes, sizeof *waiting);
    if (!waiting)
        return -1;
    for (uint32_t node = 0; node < graph->nodes; node++)
        waiting[node] = sheaf_groups_get(&graph->parents, node).count;
    for (uint32_t node = 0, released = 0; node < graph->nodes; node++) {
        if (waiting[node] == 0)
            graph->order[graph->ordered++] = node;
        while (released < graph->ordered) {
            struct sheaf_span children =
                sheaf_groups_get(&graph->children, graph->order[released++]);
            for (uint32_t i = 0; i < children.count; i++)
                if (--waiting[children.at[i]] == 0 && children.at[i] < node)
                    graph->order[graph->ordered++] = children.at[i];
        }
    }
    return 0;
}

int graph_build(struct sheaf_ctx *ctx, struct graph *graph, uint32_t nodes, struct pairs *edges)
{
    *graph = (struct graph){.nodes = nodes};
    if (!(graph->order = sheaf_alloc(ctx, nodes, sizeof *graph->order)))
        return -1;
    if (edges->count == 0) {
        for (; graph->ordered < nodes; graph->ordered++)
            graph->order[graph->ordered] = graph->ordered;
        return 0;
    }
    if (pairs_group(ctx, edges, nodes, &graph->parents) < 0 ||
        transpose(ctx, &graph->parents, &graph->children) < 0)
        return -1;
    sheaf_groups_free(&graph->parents);
    drop_repeats(&graph->children);
    graph->edges = graph->children.start[nodes];
    return transpose(ctx, &graph->children, &graph->parents) < 0 ? -1 : order_nodes(ctx, graph);
}

uint32_t *graph_find_cycle(struct sheaf_ctx *ctx, const struct graph *graph, uint32_t *length)
{
    enum { STUCK, ORDERED, VISITED };
    SHEAF_AUTOFREE uint8_t *state = sheaf_alloc(ctx, graph->nodes, sizeof *state);
    SHEAF_AUTOFREE uint32_t *child = sheaf_alloc(ctx, graph->nodes, sizeof *child);
    uint32_t *cycle = state && child ? sheaf_alloc(ctx, graph->nodes, sizeof *cycle) : NULL;
    if (!cycle)
        return NULL;
    for (uint32_t i = 0; i < graph->ordered; i++)
        state[graph->order[i]] = ORDERED;
    uint32_t node = 0;
    while (state[node] == ORDERED)
        node++;
    /* Every stuck node has a stuck parent, so walking upwards must come round. */
    while (state[node] != VISITED) {
        state[node] = VISITED;
        const uint32_t *parent = sheaf_groups_get(&graph->parents, node).at;
        while (state[*parent] == ORDERED)
            parent++;
        child[*parent] = node;
        node = *parent;
    }
    uint32_t first = node;
    for (uint32_t at = child[node]; at != node; at = child[at])
        first = at < first ? at : first;
    *length = 0;
    for (node = first; *length == 0 || node != first; node = child[node])
        cycle[(*length)++] = node;
    return cycle;
}

void graph_free(struct graph *graph)
{
    sheaf_groups_free(&graph->parents);
    sheaf_groups_free(&graph->children);
    free(graph->order);
    *graph = (struct graph){0};
}

/* A directed graph in flat arrays, for tasks and for jobs alike. */
#ifndef CORE_MODEL_GRAPH_H
#define CORE_MODEL_GRAPH_H

#include <sheaf/collections.h>

/* Pairs gathered one at a time, to be grouped by owner at the end. */
struct pair {
    uint32_t owner, item;
};
struct pairs {
    struct pair *at;
    size_t count, capacity;
};
int pairs_add(struct sheaf_ctx *ctx, struct pairs *pairs, uint32_t owner, uint32_t item);
/* Groups the items by owner, in the order added, and empties `pairs`. No pairs cost no memory. */
int pairs_group(struct sheaf_ctx *ctx, struct pairs *pairs, uint32_t owners,
                struct sheaf_groups *groups);

struct graph {
    uint32_t nodes, edges;
    struct sheaf_groups parents, children; /* ascending, without repeats */
    uint32_t *order;                       /* parents first */
    uint32_t ordered;                      /* fewer than `nodes` if there is a cycle */
};

/* Builds the graph from pairs of child (owner) and parent (item), which it empties. */
int graph_build(struct sheaf_ctx *ctx, struct graph *graph, uint32_t nodes, struct pairs *edges);
/* For a graph with a cycle: the nodes of one, each a parent of the next. The caller frees them. */
uint32_t *graph_find_cycle(struct sheaf_ctx *ctx, const struct graph *graph, uint32_t *length);
void graph_free(struct graph *graph);

#endif

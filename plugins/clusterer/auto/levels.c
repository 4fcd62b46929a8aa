/* The views of the graph that recipes are built on. */
#include "recipe.h"

static void find_latest_levels(const struct problem *p, uint32_t count, uint32_t *level)
{
    struct sheaf_span order = sheaf_workflow_order(p->flow);
    for (uint32_t i = order.count; i-- > 0;) {
        struct sheaf_span children = sheaf_task_children(p->flow, order.at[i]);
        uint32_t first_child = count;
        for (uint32_t j = 0; j < children.count; j++)
            first_child = (uint32_t)min(first_child, level[children.at[j]]);
        level[order.at[i]] = first_child - 1;
    }
}

/* Depth first from each last task through its parents. */
static int find_nearby_order(const struct problem *p, uint32_t *nearby)
{
    SHEAF_AUTOFREE uint32_t *stack = sheaf_alloc(p->ctx, p->tasks, sizeof *stack);
    SHEAF_AUTOFREE uint32_t *visits = sheaf_alloc(p->ctx, p->tasks, sizeof *visits);
    if (!stack || !visits)
        return -1;
    uint32_t listed = 0, depth = 0;
    for (uint32_t last = 0; last < p->tasks; last++) {
        if (sheaf_task_children(p->flow, last).count == 0)
            stack[depth++] = last;
        while (depth) {
            uint32_t task = stack[depth - 1], next = visits[task]++;
            struct sheaf_span parents = sheaf_task_parents(p->flow, task);
            if (next == parents.count)
                nearby[listed++] = stack[--depth];
            else if (visits[parents.at[next]] == 0)
                stack[depth++] = parents.at[next];
        }
    }
    return 0;
}

static int group_levels(const struct problem *p, struct levels *levels, uint32_t count)
{
    return sheaf_groups_build(p->ctx, &levels->tasks, levels->of, p->tasks, count);
}

int layers_init(struct problem *p, struct layers *layers)
{
    *layers = (struct layers){0};
    struct levels *earliest = &layers->levels[EARLIEST], *latest = &layers->levels[LATEST];
    if (!(earliest->of = sheaf_alloc(p->ctx, p->tasks, sizeof *earliest->of)))
        return -1;
    layers->count = sheaf_workflow_levels(p->flow, earliest->of);
    if (group_levels(p, earliest, layers->count) < 0)
        return -1;
    if (p->edges == 0)
        return 0;

    latest->of = sheaf_alloc(p->ctx, p->tasks, sizeof *latest->of);
    layers->nearby = sheaf_alloc(p->ctx, p->tasks, sizeof *layers->nearby);
    if (!latest->of || !layers->nearby)
        return -1;
    find_latest_levels(p, layers->count, latest->of);
    return group_levels(p, latest, layers->count) < 0 ? -1 : find_nearby_order(p, layers->nearby);
}

void layers_free(struct layers *layers)
{
    for (enum leveling leveling = EARLIEST; leveling < LEVELINGS; leveling++) {
        free(layers->levels[leveling].of);
        sheaf_groups_free(&layers->levels[leveling].tasks);
    }
    free(layers->nearby);
}

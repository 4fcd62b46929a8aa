#include "file_edges.h"
#include <string.h>

#define WITHOUT_INFERENCE "; infer=no uses the declared edges alone"

/* In all, on looking through readers' ancestors. */
enum { MOST_STEPS = 100000000 };

static int link_add(struct sheaf_ctx *ctx, struct links *links, uint32_t from, uint32_t to)
{
    if (SHEAF_RESERVE(ctx, links->from, links->from_capacity, links->count + 1) < 0 ||
        SHEAF_RESERVE(ctx, links->to, links->to_capacity, links->count + 1) < 0)
        return -1;
    links->from[links->count] = from;
    links->to[links->count++] = to;
    return 0;
}

int file_edges_note_use(struct file_edges *edges, uint32_t task, enum sheaf_list_field field,
                        const char *name)
{
    if (!edges->files)
        return 0;
    uint32_t known = sheaf_names_count(edges->files);
    uint32_t file = sheaf_names_add(edges->files, name, strlen(name));
    if (file == SHEAF_NONE ||
        SHEAF_RESERVE(edges->ctx, edges->producer, edges->producer_capacity, (size_t)file + 1) < 0)
        return -1;
    if (file == known)
        edges->producer[file] = SHEAF_NONE;
    if (field == SHEAF_TASK_INPUTS)
        return link_add(edges->ctx, &edges->reads, task, file);
    if (edges->producer[file] != SHEAF_NONE && edges->producer[file] != task)
        return link_add(edges->ctx, &edges->rewrites, task, file);
    edges->producer[file] = task;
    return 0;
}

int file_edges_declare(struct file_edges *edges, uint32_t parent, uint32_t child)
{
    if (edges->files && link_add(edges->ctx, &edges->declared, child, parent) < 0)
        return -1;
    return sheaf_edge_add(edges->flow, parent, child);
}

/* For files with several producers. */
struct sharing {
    const struct file_edges *edges;
    uint32_t *second;                      /* by file: 1 + its second producer; 0 if it has none */
    struct sheaf_groups parents, rewrites; /* places in those links, by task */
    uint32_t *seen, *stack;
    uint64_t steps;
};

static bool writes(struct sharing *self, uint32_t task, uint32_t file)
{
    struct sheaf_span own = sheaf_groups_get(&self->rewrites, task);
    self->steps += own.count;
    for (uint32_t i = 0; i < own.count; i++)
        if (self->edges->rewrites.to[own.at[i]] == file)
            return true;
    return self->edges->producer[file] == task;
}

static bool follows_a_producer(struct sharing *self, size_t read)
{
    const struct file_edges *edges = self->edges;
    uint32_t mark = (uint32_t)read + 1, count = 0;
    self->stack[count++] = edges->reads.from[read];
    self->seen[*self->stack] = mark;
    while (count > 0 && self->steps < MOST_STEPS) {
        struct sheaf_span links = sheaf_groups_get(&self->parents, self->stack[--count]);
        for (uint32_t i = 0; i < links.count; i++, self->steps++) {
            uint32_t parent = edges->declared.to[links.at[i]];
            if (self->seen[parent] == mark)
                continue;
            if (writes(self, parent, edges->reads.to[read]))
                return true;
            self->seen[parent] = mark;
            self->stack[count++] = parent;
        }
    }
    return false;
}

static int sharing_open(struct sharing *self)
{
    const struct file_edges *edges = self->edges;
    const struct links *rewrites = &edges->rewrites;
    struct sheaf_ctx *ctx = edges->ctx;
    uint32_t tasks = sheaf_task_count(edges->flow);
    if (!(self->second = sheaf_alloc(ctx, sheaf_names_count(edges->files), sizeof(uint32_t))) ||
        !(self->seen = sheaf_alloc(ctx, tasks, sizeof(uint32_t))) ||
        !(self->stack = sheaf_alloc(ctx, tasks, sizeof(uint32_t))) ||
        sheaf_groups_build(ctx, &self->parents, edges->declared.from, edges->declared.count,
                           tasks) < 0)
        return -1;
    for (size_t i = rewrites->count; i-- > 0;)
        self->second[rewrites->to[i]] = 1 + rewrites->from[i];
    return sheaf_groups_build(ctx, &self->rewrites, rewrites->from, rewrites->count, tasks);
}

static int add_edge_for(struct sharing *self, size_t read)
{
    const struct file_edges *edges = self->edges;
    uint32_t task = edges->reads.from[read], file = edges->reads.to[read];
    uint32_t producer = edges->producer[file];
    const char *name = sheaf_names_text(edges->files, file);
    if (self->second && self->second[file])
        return follows_a_producer(self, read)
                   ? 0
                   : sheaf_task_fail(
                         edges->ctx, edges->flow, self->second[file] - 1,
                         "writes \"%s\", and so does task \"%s\", but its reader \"%s\" "
                         "is declared to follow no writer" WITHOUT_INFERENCE,
                         name, sheaf_task_id(edges->flow, producer),
                         sheaf_task_id(edges->flow, task));
    if (producer == task)
        return sheaf_task_fail(edges->ctx, edges->flow, task,
                               "has \"%s\" as both input and output" WITHOUT_INFERENCE, name);
    return producer == SHEAF_NONE ? 0 : sheaf_edge_add(edges->flow, producer, task);
}

int file_edges_infer(struct file_edges *edges)
{
    struct sharing sharing = {.edges = edges};
    const struct links *rewrites = &edges->rewrites;
    int result = rewrites->count > 0 ? sharing_open(&sharing) : 0;
    for (size_t read = 0; result == 0 && read < edges->reads.count; read++)
        result = add_edge_for(&sharing, read);
    if (result == 0 && rewrites->count > 0)
        sheaf_warn(edges->ctx,
                   "%s: several tasks write \"%s\", such as \"%s\" and \"%s\"; for such files only "
                   "the declared edges count",
                   sheaf_workflow_source(edges->flow),
                   sheaf_names_text(edges->files, *rewrites->to),
                   sheaf_task_id(edges->flow, edges->producer[*rewrites->to]),
                   sheaf_task_id(edges->flow, *rewrites->from));
    free(sharing.second);
    free(sharing.seen);
    free(sharing.stack);
    sheaf_groups_free(&sharing.parents);
    sheaf_groups_free(&sharing.rewrites);
    return result;
}

void file_edges_free(struct file_edges *edges)
{
    const struct links *all[] = {&edges->reads, &edges->rewrites, &edges->declared};
    for (size_t i = 0; i < SHEAF_COUNT_OF(all); i++) {
        free(all[i]->from);
        free(all[i]->to);
    }
    sheaf_names_free(edges->files);
    free(edges->producer);
    *edges = (struct file_edges){0};
}

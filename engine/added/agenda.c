/* A task that is not ready is parked on one parent, and looked at again when that has ended. */
#include "engine/added/agenda.h"
#include "engine/resources/offer.h"
#include <math.h>

struct agenda_row {
    uint32_t parents_done;        /* so many of the first need no second look */
    uint32_t parked, next_parked; /* 1 + the first task that is parked on it, and its neighbour */
    bool is_listed;               /* among the candidates, or parked */
    bool is_doomed;               /* its end is in a record that may yet take effect */
};

static int propose(struct agenda *self, uint32_t task)
{
    const struct added_task *added = docket_task(self->docket, task);
    if (self->rows[task].is_listed || added->result.state != SHEAF_PENDING)
        return 0;
    self->rows[task].is_listed = true;
    int64_t depth = docket_addition(self->docket, task)->addition.caller.depth;
    return sheaf_heap_push(self->docket->ctx, &self->candidates, -depth, task);
}

static int take_new_tasks(struct agenda *self)
{
    uint32_t count = self->docket->tally.tasks;
    if (SHEAF_RESERVE(self->docket->ctx, self->rows, self->capacity, count) < 0)
        return -1;
    for (; self->count < count; self->count++) {
        self->rows[self->count] = (struct agenda_row){0};
        if (propose(self, (uint32_t)self->count) < 0)
            return -1;
    }
    return 0;
}

int agenda_init(struct agenda *agenda, struct docket *docket)
{
    *agenda = (struct agenda){.docket = docket};
    return take_new_tasks(agenda);
}

void agenda_free(struct agenda *agenda)
{
    free(agenda->candidates.entries);
    free(agenda->rows);
}

static int wake_children(struct agenda *self, uint32_t parent)
{
    while (self->rows[parent].parked) {
        uint32_t child = self->rows[parent].parked - 1;
        self->rows[parent].parked = self->rows[child].next_parked;
        self->rows[child].is_listed = false;
        if (propose(self, child) < 0)
            return -1;
    }
    return 0;
}

int agenda_hear(struct agenda *agenda, const struct entry *entry)
{
    if (entry->type == ENTRY_ADD)
        return take_new_tasks(agenda);
    if (entry->task >= agenda->count)
        return 0;
    struct agenda_row *row = &agenda->rows[entry->task];
    if (entry->type == ENTRY_END) {
        row->is_doomed = false;
        row->parents_done = 0;
        return wake_children(agenda, entry->task);
    }
    bool is_free = entry->type == ENTRY_RELEASE || entry->type == ENTRY_RESET ||
                   entry->type == ENTRY_OPEN_GATE;
    return is_free ? propose(agenda, entry->task) : 0;
}

/* Goes through a task's parents: those of its whole addition, and then those within it. */
struct parents {
    struct coder outside;
    struct sheaf_span inside;
    uint32_t first;
};

static int parents_open(struct docket *docket, uint32_t task, uint32_t skipped,
                        struct parents *parents)
{
    const struct addition *addition = &docket_addition(docket, task)->addition;
    *parents = (struct parents){.outside.in = addition->after, .first = addition->first};
    if (addition->count == 1)
        return 0;
    uint32_t place;
    const struct sheaf_workflow *flow = docket_flow(docket, task, &place);
    if (!flow)
        return -1;
    struct sheaf_span all = sheaf_task_parents(flow, place);
    if (skipped < all.count)
        parents->inside = (struct sheaf_span){all.at + skipped, all.count - skipped};
    return 0;
}

/* SHEAF_NONE after the last. */
static uint32_t parents_next(struct parents *parents)
{
    uint32_t parent = 0;
    if (parents->outside.in.length > 0) {
        CODE(&parents->outside, parent);
        return parent < parents->first && !parents->outside.failed ? parent : SHEAF_NONE;
    }
    if (parents->inside.count == 0)
        return SHEAF_NONE;
    parents->inside.count--;
    return parents->first + *parents->inside.at++;
}

/* Returns SHEAF_DONE if all its parents are, SHEAF_BLOCKED, or SHEAF_PENDING once it is parked. */
static int look_at_parents(struct agenda *self, uint32_t task)
{
    struct agenda_row *row = &self->rows[task];
    struct parents parents;
    if (parents_open(self->docket, task, row->parents_done, &parents) < 0)
        return -1;
    for (uint32_t parent; (parent = parents_next(&parents)) != SHEAF_NONE;) {
        const struct added_task *added = docket_task(self->docket, parent);
        if (added->result.state == SHEAF_DONE) {
            row->parents_done += parent >= parents.first;
            continue;
        }
        if (task_has_ended(added) || self->rows[parent].is_doomed)
            return SHEAF_BLOCKED;
        row->is_listed = true;
        row->next_parked = self->rows[parent].parked;
        self->rows[parent].parked = task + 1;
        return SHEAF_PENDING;
    }
    return SHEAF_DONE;
}

int agenda_next(struct agenda *agenda, struct sheaf_text *record, uint32_t *task)
{
    while (agenda->candidates.count > 0) {
        *task = sheaf_heap_pop(&agenda->candidates).item;
        agenda->rows[*task].is_listed = false;
        const struct added_task *added = docket_task(agenda->docket, *task);
        int parents =
            added->result.state == SHEAF_PENDING ? look_at_parents(agenda, *task) : SHEAF_PENDING;
        if (parents < 0 || (parents == SHEAF_DONE && !added->is_gated))
            return parents < 0 ? -1 : 1;
        if (parents != SHEAF_BLOCKED)
            continue;
        agenda->rows[*task].is_doomed = true;
        record_end_unrun(record, agenda->docket, *task, SHEAF_BLOCKED, SHEAF_ENDING_NONE);
        if (wake_children(agenda, *task) < 0)
            return -1;
    }
    return 0;
}

int agenda_undo(struct agenda *agenda, struct bytes record)
{
    struct coder coder = {.in = record};
    for (struct entry entry; record_next(&coder, &entry);) {
        if (entry.type != ENTRY_END && entry.type != ENTRY_CLAIM)
            continue;
        agenda->rows[entry.task].is_doomed = false;
        if (propose(agenda, entry.task) < 0)
            return -1;
    }
    return 0;
}

int task_basis(struct docket *docket, uint32_t task, uint32_t *basis)
{
    struct parents parents;
    if (parents_open(docket, task, 0, &parents) < 0)
        return -1;
    *basis = docket_task(docket, task)->gate_basis;
    for (uint32_t parent; (parent = parents_next(&parents)) != SHEAF_NONE;)
        *basis += completion_hash(&docket_task(docket, parent)->result);
    return 0;
}

static double bounded(const struct sheaf_workflow *flow, uint32_t task,
                      enum sheaf_number_field field, double most)
{
    return fmin(ceil(sheaf_task_number(flow, task, field, 0)), most);
}

struct shape shape_of(const struct sites *sites, const struct sheaf_workflow *flow, uint32_t task)
{
    return (struct shape){.cores =
                              (uint32_t)fmax(1, bounded(flow, task, SHEAF_TASK_CORES, INT32_MAX)),
                          .gpus = (uint32_t)bounded(flow, task, SHEAF_TASK_GPUS, INT32_MAX),
                          .site = sites ? site_of(sites, flow, task) : 0,
                          .memory = (int64_t)bounded(flow, task, SHEAF_TASK_MEMORY, MOST_BYTES)};
}

int task_shape(struct docket *docket, const struct sites *sites, uint32_t task, struct shape *shape)
{
    uint32_t place;
    const struct sheaf_workflow *flow = docket_flow(docket, task, &place);
    if (flow)
        *shape = shape_of(sites, flow, place);
    return flow ? 0 : -1;
}

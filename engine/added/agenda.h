/* Which added tasks can run next. Those that deeper tasks added come first, so that few wait at
 * once; and then the oldest. */
#ifndef ENGINE_ADDED_AGENDA_H
#define ENGINE_ADDED_AGENDA_H

#include "engine/added/docket.h"
#include "engine/resources/sites.h"

struct agenda {
    struct docket *docket;
    struct sheaf_heap candidates;
    struct agenda_row *rows; /* by task */
    size_t count, capacity;
};

/* The docket must know every task. Call agenda_free() even if this fails. */
int agenda_init(struct agenda *agenda, struct docket *docket);
void agenda_free(struct agenda *agenda);
/* Tell it each entry that takes effect from then on. */
int agenda_hear(struct agenda *agenda, const struct entry *entry);

/* Takes a pending task whose parents are done, and returns 1; or 0 if there is none. On the way it
 * adds to `record` the end of each that is below a failure. */
int agenda_next(struct agenda *agenda, struct sheaf_text *record, uint32_t *task);
/* Call if that record has not taken effect, with the tasks that it would have ended or claimed. */
int agenda_undo(struct agenda *agenda, struct bytes record);

/* Of a task whose parents are done. */
int task_basis(struct docket *docket, uint32_t task, uint32_t *basis);
/* `sites` may be NULL. */
struct shape shape_of(const struct sites *sites, const struct sheaf_workflow *flow, uint32_t task);
int task_shape(struct docket *docket, const struct sites *sites, uint32_t task,
               struct shape *shape);

#endif

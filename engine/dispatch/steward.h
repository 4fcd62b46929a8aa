/* Tending a campaign: finding the claims of dead workers, submitting the workers that are missing
 * and cancelling those that are not needed. Workers and a waiting `sheaf run` all do it, in turns,
 * and the first submission is no different from the rest. */
#ifndef ENGINE_DISPATCH_STEWARD_H
#define ENGINE_DISPATCH_STEWARD_H

#include "engine/dispatch/census.h"
#include "engine/dispatch/turn.h"

struct steward {
    struct campaign *campaign;
    struct board board;
    struct needs needs;
    struct turn turn;
    const struct ticket *self; /* NULL outside a worker */

    /* From the last turn. */
    struct census census;
    uint32_t submitted, deferred; /* workers that the scheduler took, and had no room for */
};

/* Call steward_free() even if this fails. */
int steward_init(struct steward *steward, struct campaign *campaign, const struct sheaf_plan *plan);
void steward_free(struct steward *steward);

/* After these two, a failure is recorded. */
enum tending {
    TEND_FAILED = -1,
    TEND_UNANSWERED, /* the scheduler could not be asked, which may pass */
    TEND_BUSY,       /* it is another's turn */
    TEND_DONE,
};
/* Takes the turn after the one last seen by turn_look(). */
enum tending steward_tend(struct steward *steward);

#endif

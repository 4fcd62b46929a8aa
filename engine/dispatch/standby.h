/* Standbys: a short chain of jobs that wait until a campaign's other jobs have ended. So some
 * process is always left to reconcile, and to do the work if it may not submit. */
#ifndef ENGINE_DISPATCH_STANDBY_H
#define ENGINE_DISPATCH_STANDBY_H

#include "engine/dispatch/reconcile.h"
#include "engine/dispatch/shortfall.h"

/* How long a whole chain is; 0 if this executor has none. */
uint32_t standbys_per_chain(const struct campaign *campaign);

/* These are for the holder of the lease, after it has listed the workers. */

/* Call after submitting workers from the number `first` on, or failing to. Submits a chain if they
 * need one, and adds the standbys that are no longer wanted to the surplus. A refusal is no
 * failure. */
int standbys_update(struct reconciler *reconciler, struct shortfall *shortfall, uint32_t first,
                    enum patience patience);
int standbys_dismiss(const struct workers *workers, struct shortfall *shortfall,
                     struct sheaf_ctx *ctx);
/* Returns 1 if a person has removed a worker that was alive at the last update. It does what it can
 * with an empty list. */
int standby_is_unwanted(struct campaign *campaign, const struct workers *workers);

/* A worker's word that it was told to end, in case the scheduler has forgotten by then. */
int ticket_mark_removed(struct campaign *campaign, const struct ticket *ticket);

/* What a standby does when it starts. Returns 1 if it must do the work itself, else 0. */
int standby_wake(struct campaign *campaign, const struct job_table *table);

#endif

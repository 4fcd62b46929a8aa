/* Reconciling a campaign's workers with its work: finding the claims of dead workers, submitting
 * the workers that are missing and cancelling those that are not needed. Workers and a waiting
 * `sheaf run` all do it, under a lease, and the first submission is no different from the rest. */
#ifndef ENGINE_DISPATCH_RECONCILE_H
#define ENGINE_DISPATCH_RECONCILE_H

#include "engine/dispatch/lease.h"
#include "engine/dispatch/outlook.h"

struct reconciler {
    struct campaign *campaign;
    struct claims claims;
    struct requests requests;
    struct lease lease;
    struct pace pace;          /* for the caller to keep up to date */
    const struct ticket *self; /* NULL outside a worker */
    bool self_was_listed, self_is_gone;
    bool is_waking, is_unwanted; /* of a standby; the latter if a person has removed the workers */
    bool was_refused;            /* its last submission was */

    /* From the last reconciling. */
    struct workers workers;
    uint32_t submitted, deferred; /* workers that the scheduler took, and had no room for */
    uint32_t standbys_submitted;
    bool withholds; /* jobs are ready, but more workers would not be worth starting */
};

/* The campaign must be joined. Call reconciler_free() even if this fails. */
int reconciler_init(struct reconciler *reconciler, struct campaign *campaign,
                    const struct job_table *table);
void reconciler_free(struct reconciler *reconciler);

/* After the first two, a failure is recorded. */
enum reconciled {
    RECONCILE_FAILED = -1,
    RECONCILE_UNANSWERED, /* the scheduler could not be asked, which may pass */
    RECONCILE_BUSY,       /* another has the lease */
    RECONCILE_DONE,
};
/* Takes the lease after the one last seen by lease_look(). */
enum reconciled reconcile(struct reconciler *reconciler, enum patience patience);
enum reconciled look_and_reconcile(struct reconciler *reconciler, enum patience patience);

#endif

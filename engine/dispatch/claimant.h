/* Taking a job on: learning from other workers' journals what has happened before, and claiming. */
#ifndef ENGINE_DISPATCH_CLAIMANT_H
#define ENGINE_DISPATCH_CLAIMANT_H

#include "engine/dispatch/claims.h"
#include "engine/rundir/journal.h"

struct claimant {
    struct run *run;
    struct journal *journal;
    struct claims *claims;
    struct ticket ticket; /* as last written */
};

/* Claims a ready job. Returns 1, or 0 if another was first or its history cannot be seen yet.
 * If too many rounds in a row have finished nothing, the tasks that were in the way fail. */
int claimant_take(struct claimant *claimant, uint32_t job);

#endif

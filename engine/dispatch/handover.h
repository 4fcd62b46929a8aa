/* Taking a job on: learning from other workers' journals what has happened before, and claiming. */
#ifndef ENGINE_DISPATCH_HANDOVER_H
#define ENGINE_DISPATCH_HANDOVER_H

#include "engine/dispatch/board.h"
#include "engine/rundir/journal.h"

struct claimant {
    struct run *run;
    struct journal *journal;
    struct board *board;
    struct ticket ticket; /* as last written */
};

/* Claims a ready job. Returns 1, or 0 if another was first or its history cannot be seen yet.
 * If too many rounds in a row have finished nothing, the tasks that were in the way fail. */
int take_job(struct claimant *claimant, uint32_t job);

#endif

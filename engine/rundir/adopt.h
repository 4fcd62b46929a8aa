/* Carrying a run's results over to the input as it is now. None of it changes the directory.
 * `keys` are those that workflow_keys() gives. */
#ifndef ENGINE_RUNDIR_ADOPT_H
#define ENGINE_RUNDIR_ADOPT_H

#include "engine/rundir/run.h"

/* Returns 1 if these are the run's tasks, in its order, else 0. It may change `keys`. */
int run_has_tasks(struct run *run, const struct sheaf_workflow *flow, struct key *keys);
/* Makes `flow` the run's workflow, taking it and its `keys` even on failure. Results follow their
 * tasks, and failed tasks become pending. Returns 0 if the stored plan is whole and has the same
 * tasks, ids and values, else 1. */
int run_adopt(struct run *run, struct sheaf_workflow *flow, struct key *keys);
/* Makes a done task pending. Its descendants follow when the run is settled. */
void run_redo(struct run *run, uint32_t task);

/* Loads the stored workflow and plan, unless they are lost. */
int run_load_old_plan(struct run *run);

#endif

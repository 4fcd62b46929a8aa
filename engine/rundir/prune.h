/* Removing what a run no longer needs. A runner's files are touched only once it is folded. */
#ifndef ENGINE_RUNDIR_PRUNE_H
#define ENGINE_RUNDIR_PRUNE_H

#include "engine/rundir/run.h"

/* Before a snapshot: gives up the output of all but each task's latest attempts, and adds all that
 * has been given up to its runner's `dropped`. */
int tally_dropped_output(struct run *run);
/* Once every snapshot that is kept is of this state. What will not go does no harm, and stays. */
int prune(struct run *run);
/* Notes which files there are, so that pruning removes them. */
int discard_runner_files(struct run *run);

/* For a full disk, on which no snapshot fits: each step gives up more, and frees its room at once.
 */
enum sacrifice { LARGE_UNFINISHED_OUTPUT, LARGE_RETIRED_OUTPUT, SACRIFICES };
int make_room(struct run *run, enum sacrifice sacrifice);

#endif

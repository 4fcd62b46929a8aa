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

/* For a full disk. The second frees dead output without needing room to copy, if `in_place`. */
int prune_snapshots(const struct run *run);
int prune_outputs(const struct run *run, bool in_place);
/* The rows of the attempts that have output, by runner. */
int gather_attempts(const struct run *run, struct sheaf_groups *attempts);

#endif

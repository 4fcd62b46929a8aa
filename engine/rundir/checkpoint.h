/* What the owner does to a run directory: recover it, give it a plan, and write snapshots. All of
 * it assumes that no runner is alive. */
#ifndef ENGINE_RUNDIR_CHECKPOINT_H
#define ENGINE_RUNDIR_CHECKPOINT_H

#include "engine/rundir/journal.h"
#include "engine/rundir/survivors.h"

/* The newest whole snapshot and the journals after it, without the plan; an empty run if there is
 * none. Ends any task that survived its runner on this host. Damage is a warning. */
struct run *run_recover(struct sheaf_ctx *ctx, const char *path);
/* Reads the rest of every journal into an open run, and closes every runner. */
int run_fold_journals(struct run *run);
/* An empty run, for --fresh. What earlier runs left stays until its first checkpoint. */
struct run *run_start_over(struct sheaf_ctx *ctx, const char *path);

/* Whether no snapshot has been written since the one that it was loaded from. */
bool run_is_latest(const struct run *run);
bool run_has_unfolded_journals(const struct run *run);
/* Takes a plan of the same tasks, even on failure, stores it with its workflow, and writes a
 * snapshot. */
int run_set_plan(struct run *run, struct sheaf_plan *plan);
/* A major checkpoint: writes the next epoch's snapshot, then prunes what it replaces. `needed` may
 * be NULL. */
int run_checkpoint(struct run *run, struct byte_range *needed);

#endif

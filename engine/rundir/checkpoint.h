/* What the owner does to a run directory: recover it, give it a plan, and write snapshots. Two
 * snapshots are kept, and nothing is removed until both can do without it. */
#ifndef ENGINE_RUNDIR_CHECKPOINT_H
#define ENGINE_RUNDIR_CHECKPOINT_H

#include "engine/rundir/journal.h"
#include "engine/rundir/survivors.h"
#include <sheaf/cost.h>

/* The newest whole snapshot and the journals after it, without the plan; an empty run if there is
 * none. Ends any task that survived its runner on this host. Damage is a warning, but a journal
 * that cannot be opened is a failure. No runner may be alive. */
struct run *run_recover(struct sheaf_ctx *ctx, const char *path);
/* An empty run, for --fresh. What earlier runs left stays until its plan is confirmed. */
struct run *run_start_over(struct sheaf_ctx *ctx, const char *path);

/* Whether no snapshot has been written since the one that it was loaded from. */
bool run_is_latest(const struct run *run);

/* Takes a plan of the same tasks, even on failure, and stores it with its workflow and a snapshot.
 * Unless the disk is full it removes nothing. One of the next two follows. */
int run_set_plan(struct run *run, struct sheaf_plan *plan);
/* Removes what the plan replaces. */
int run_confirm_plan(struct run *run);
/* Returns 1 after going back to the plan before; or 0 if there was none, or a runner has started.
 */
int run_withdraw_plan(struct run *run);

/* A major checkpoint, when no runner is alive: writes snapshots, then prunes what they replace.
 * `needed` may be NULL. */
int run_checkpoint(struct run *run, struct byte_range *needed);

/* Writes a snapshot while runners are alive, which spares readers their journals so far. The
 * journals stay, so a failure is only a warning. Returns when the next is due, on steady_clock().
 */
int64_t run_save_progress(struct run *run);
enum { SHORTEST_SAVE_PERIOD = 10 * SHEAF_SECOND };

#endif

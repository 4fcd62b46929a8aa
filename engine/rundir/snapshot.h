/* The two stored files of a run. */
#ifndef ENGINE_RUNDIR_SNAPSHOT_H
#define ENGINE_RUNDIR_SNAPSHOT_H

#include "engine/rundir/run.h"
#include "engine/rundir/store/stored.h"

/* The writers return the file's size, or -1. The readers fill in a run that is otherwise empty, or
 * that has only its snapshot. */

/* Every task's key and result, the earlier attempts, the retired tasks and the runners. */
int64_t snapshot_write(const struct run *run, uint64_t epoch);
enum stored_result snapshot_read(struct run *run, uint64_t epoch);

/* The workflow and the plan, as of run->plan_epoch. */
int64_t plan_file_write(const struct run *run);
enum stored_result plan_file_read(struct run *run);
/* A hash of that file, which is the plan's id. Returns 1, or 0 if there is no file. */
int plan_file_identify(const struct run *run, uint64_t *id);

#endif

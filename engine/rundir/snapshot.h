/* The two stored files of a run. */
#ifndef ENGINE_RUNDIR_SNAPSHOT_H
#define ENGINE_RUNDIR_SNAPSHOT_H

#include "engine/rundir/run.h"
#include "engine/rundir/store/stored.h"

/* Every task's key and result, the earlier attempts, the retired tasks and the runners. Raises
 * run->epoch to the new snapshot's, and keeps the `keep` newest; all for 0. */
int snapshot_write(struct run *run, uint32_t keep);
/* The newest whole snapshot, else an empty run. Sets *newest to the highest epoch there is. */
struct run *snapshot_restore(struct sheaf_ctx *ctx, const char *path, int64_t *newest);

/* The workflow and the plan. Raises run->plan_epoch to the new file's, and keeps earlier ones. */
int plan_file_write(struct run *run);
/* All but the first leave a failure recorded. */
enum plan_file_state {
    PLAN_FILE_READ,
    PLAN_FILE_LOST,   /* missing or damaged */
    PLAN_FILE_FAILED, /* too new, invalid, in need of a plugin, or a fault of the system */
};
/* Fills in a run that has only its snapshot, from the file of run->plan_epoch. */
enum plan_file_state plan_file_read(struct run *run);
/* A hash of that file, which is the plan's id. Returns 1, or 0 if there is no file. */
int plan_file_identify(const struct run *run, uint64_t *id);

/* snapshot_stamps.c */
int stamps_store(const struct run *run, struct sheaf_writer *writer);
int stamps_load(struct run *run, struct sheaf_reader *reader);

#endif

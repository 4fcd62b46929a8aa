/* The names in a run directory. */
#ifndef ENGINE_RUNDIR_LAYOUT_H
#define ENGINE_RUNDIR_LAYOUT_H

#include "core/kinds/checkpoint/stored.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/shared_fs.h"
#include <sheaf/collections.h>

/* Where runs are kept by default, and the file that names the one last started. */
#define RUNS ".sheaf"
#define LATEST RUNS "/latest"

/* The types of the two series of checkpoints. */
#define PLAN_TYPE "plan"
#define SNAPSHOT_TYPE "snapshot"
/* Each of these is followed by a number. */
#define OWNER_PREFIX "owner."
#define CANCEL_PREFIX "cancel."
#define PLAN_PREFIX PLAN_TYPE "."
#define SNAPSHOT_PREFIX SNAPSHOT_TYPE "."
/* These two hold a file for each runner. */
#define JOURNALS "journals"
#define OUTPUTS "outputs"
#define PRINTED "printed"

/* The names that a directory now holds; none if it does not exist. */
struct sheaf_names *list_directory(struct sheaf_ctx *ctx, const char *path);
/* The highest number_in_name() below `limit`; 0 if there is none, -1 on failure. */
int64_t highest_numbered(struct sheaf_ctx *ctx, const char *path, const char *prefix,
                         uint64_t limit);
/* Whether a file's content proves that sheaf wrote it. A name never does, since -d may be any
 * directory. */
typedef bool is_ours_fn(const char *path);
/* Removes our files of a series, and what unfinished writes left of them, except number `kept` and
 * those from `limit` up. One that will not go does no harm, and stays. */
int remove_numbered(struct sheaf_ctx *ctx, const char *path, const char *prefix, uint64_t kept,
                    uint64_t limit, is_ours_fn *is_ours);
bool starts_with_runner_name(const char *name);
bool is_runner_name(const char *name);
/* Whether a path names a file that sheaf keeps under RUNS, or has since removed from there. */
bool is_file_of_default_run(const char *path);

#endif

/* Listing a run directory, and its numbered series of files. */
#ifndef ENGINE_RUNDIR_LAYOUT_H
#define ENGINE_RUNDIR_LAYOUT_H

#include "core/kinds/checkpoint/stored.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/shared_fs.h"
#include "engine/settings/run_names.h"
#include <sheaf/collections.h>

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

#endif

/* All that sheaf assumes of a file system that several hosts share.
 *
 * These hold everywhere that sheaf runs:
 * - Of those who create one name with O_EXCL, one succeeds.
 * - A rename within a directory replaces a file whole.
 * - What was synced or closed is seen by whoever opens the file afterwards.
 * A campaign also needs link(), within one directory. Nothing needs locks, appending to another's
 * file, or clocks that agree.
 *
 * These do not hold, since an NFS client answers from its cache:
 * - An open file may keep the size and the bytes that it had. To see more, open it again.
 * - Writes to two files may arrive in either order, and unsynced ones in part.
 * - A name may still seem absent, or still lead to a file that has been replaced.
 * - A listing may lack names. Where times are coarse, waiting does not cure that.
 *
 * So what another host may have written is looked at through these functions. A path is relative to
 * `at`, as for openat(). They set errno and record no failure. */
#ifndef ENGINE_RUNDIR_SHARED_FS_H
#define ENGINE_RUNDIR_SHARED_FS_H

#include "core/base/system.h"
#include <dirent.h>
#include <fcntl.h>

/* Opens a file to read it as it now is. ENOENT means that it really is absent. */
int fresh_open(int at, const char *path);
/* The same, at more cost, for a name that may have been removed or given to another file. */
int fresh_open_latest(int at, const char *path);
/* Appends all of a small file to `text`, even one that another host has just replaced. */
int fresh_read(int at, const char *path, struct sheaf_text *text);
/* Returns 1, 0 if there is no such file, or -1 if that cannot be told. */
int fresh_exists(int at, const char *path);
/* Opens a directory to list the names that it now holds. */
DIR *fresh_listing(int at, const char *path);
/* Whether `path` surely no longer leads to the directory that `fd` holds. */
bool is_displaced(int fd, const char *path);

/* Makes this host notice what others have changed in one directory, for the sake of code that
 * does not use the functions above. It costs one call to the server. */
int refresh_directory(int at, const char *path);
/* The same for each directory from the start of `path` down to its end. */
void refresh_path(const char *path);

/* Creates a file with this content, synced, and returns it open for writing. Fails with EEXIST if
 * another was first. It needs no hard link, so a reader may find the file still empty. */
int create_once(int at, const char *path, const void *bytes, size_t length);
/* Replaces a file whole, and synced. */
int replace_file(int at, const char *path, const void *bytes, size_t length, mode_t mode);

#endif

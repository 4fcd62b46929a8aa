/* Whole files and directories. These set errno and record no failure. */
#ifndef ENGINE_RUNDIR_DISK_H
#define ENGINE_RUNDIR_DISK_H

#include "core/base/system.h"

/* Returns fewer than `length` only at the end of the file. */
ssize_t read_at(int fd, void *buffer, size_t length, uint64_t offset);
/* Appends a small file, such as one under /proc, to `text`. */
int read_file(const char *path, struct sheaf_text *text);
/* Whether this is a regular file, not a link to one, that begins with these bytes. */
bool file_begins_with(const char *path, const char *text);
/* Makes the names in a directory durable. */
int sync_directory(const char *path);
/* As mkdir -p. */
int make_directories(const char *path);
/* Removes a directory and all in it, following no link. A missing one is fine. */
int remove_tree(const char *path);

#endif

/* Whole files and directories. These set errno and record no failure. */
#ifndef ENGINE_RUNDIR_DISK_H
#define ENGINE_RUNDIR_DISK_H

#include "core/base/system.h"

/* Appends a small file, such as one under /proc, to `text`. */
int read_file(const char *path, struct sheaf_text *text);
/* The same from an open file. */
int read_rest(int fd, struct sheaf_text *text);
/* One that exists is fine. */
int make_directory(const char *path);
/* As mkdir -p. */
int make_directories(const char *path);
/* Removes a directory and all in it, following no link. A missing one is fine. */
int remove_tree(const char *path);
/* Whether an errno says that the disk or a quota is full. */
bool is_lack_of_room(int error);

#endif

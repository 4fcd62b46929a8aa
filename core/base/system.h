/* System calls without their loops. These set errno and record no failure. */
#ifndef CORE_BASE_SYSTEM_H
#define CORE_BASE_SYSTEM_H

#include <sheaf/cost.h>
#include <sheaf/text.h>
#include <sys/types.h>

int write_all(int fd, const void *bytes, size_t length);
/* Returns fewer than `length` only at the end of the file. */
ssize_t read_at(int fd, void *buffer, size_t length, uint64_t offset);
/* Whether this is a regular file, not a link to one, that begins with these bytes. */
bool file_begins_with(const char *path, const char *text);
/* Makes the names in a directory durable. */
int sync_directory(const char *path);

/* Microseconds since 1970, and since an arbitrary moment on a clock that never steps. */
int64_t wall_clock(void);
int64_t steady_clock(void);
/* Differs between calls, processes and hosts. */
uint64_t unique_number(void);

/* `AUTOCLOSE_FD int fd = ...;` is closed when it goes out of scope, unless it is negative. */
#define AUTOCLOSE_FD __attribute__((cleanup(close_fd)))
/* Closes *fd if it is open, and sets it to -1. Keeps errno. */
void close_fd(int *fd);

#endif

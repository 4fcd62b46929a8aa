/* Telling a gzip file, which is neither cut nor fed as it is. */
#ifndef PLUGINS_SPLIT_COMMON_GZIP_H
#define PLUGINS_SPLIT_COMMON_GZIP_H

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static inline bool is_gzip(int fd)
{
    char magic[3];
    return pread(fd, magic, sizeof magic, 0) == sizeof magic &&
           memcmp(magic, "\x1f\x8b\x08", sizeof magic) == 0;
}

#endif

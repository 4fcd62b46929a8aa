#include "engine/rundir/disk.h"
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

ssize_t read_at(int fd, void *buffer, size_t length, uint64_t offset)
{
    size_t done = 0;
    for (ssize_t got = 1; got > 0 && done < length; done += (size_t)got) {
        got = TEMP_FAILURE_RETRY(
            pread(fd, (char *)buffer + done, length - done, (off_t)(offset + done)));
        if (got < 0)
            return -1;
    }
    return (ssize_t)done;
}

int read_file(const char *path, struct sheaf_text *text)
{
    AUTOCLOSE_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    char buffer[4096];
    for (ssize_t got = 1; got > 0;) {
        if (fd < 0 || (got = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof buffer))) < 0)
            return -1;
        sheaf_text_add_bytes(text, buffer, (size_t)got);
        if (text->failed) {
            errno = ENOMEM;
            return -1;
        }
    }
    return 0;
}

bool file_begins_with(const char *path, const char *text)
{
    char head[64];
    size_t length = strlen(text);
    AUTOCLOSE_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    return fd >= 0 && length <= sizeof head && read_at(fd, head, length, 0) == (ssize_t)length &&
           memcmp(head, text, length) == 0;
}

int sync_directory(const char *path)
{
    AUTOCLOSE_FD int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some file systems cannot sync a directory, and need not. */
    return fd < 0 || (fsync(fd) < 0 && errno != EINVAL && errno != EBADF) ? -1 : 0;
}

int make_directories(const char *path)
{
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof partial) {
        errno = length ? ENAMETOOLONG : ENOENT;
        return -1;
    }
    for (size_t end = 1; end <= length; end++) {
        if (path[end] && path[end] != '/')
            continue;
        memcpy(partial, path, end);
        partial[end] = '\0';
        if (access(partial, F_OK) < 0 && mkdir(partial, 0777) < 0 && errno != EEXIST)
            return -1;
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path) < 0 && errno != ENOENT ? -1 : 0;
}

int remove_tree(const char *path)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT ? -1 : 0;
}

#include "engine/rundir/disk.h"
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int read_rest(int fd, struct sheaf_text *text)
{
    char buffer[4096];
    for (ssize_t got = 1; got > 0;) {
        if ((got = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof buffer))) < 0)
            return -1;
        sheaf_text_add_bytes(text, buffer, (size_t)got);
        if (text->failed) {
            errno = ENOMEM;
            return -1;
        }
    }
    return 0;
}

int read_file(const char *path, struct sheaf_text *text)
{
    AUTOCLOSE_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? -1 : read_rest(fd, text);
}

int make_directory(const char *path)
{
    return access(path, F_OK) < 0 && mkdir(path, 0777) < 0 && errno != EEXIST ? -1 : 0;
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
        if (make_directory(partial) < 0)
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

bool is_lack_of_room(int error)
{
    return error == ENOSPC || error == EDQUOT;
}

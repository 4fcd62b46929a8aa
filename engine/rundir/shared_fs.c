/* Linux's NFS client asks the server about a file or a directory when it is opened, and otherwise
 * trusts its cache. It forgets a directory's names when it learns that the directory has changed.
 */
#include "engine/rundir/shared_fs.h"
#include "engine/rundir/disk.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TRIES = 5 };

/* ESTALE: it was removed on another host, after this one had looked up its name. */
static bool seems_absent(int error)
{
    return error == ENOENT || error == ESTALE;
}

/* The length of the directory that leads `path`, with its slash; 0 if there is none. */
static int parent_length(const char *path)
{
    size_t length = strnlen(path, PATH_MAX - 1);
    while (length > 0 && path[length - 1] == '/')
        length--;
    while (length > 0 && path[length - 1] != '/')
        length--;
    return (int)length;
}

/* A change within the tick of the last one leaves the directory's time as it was, so the cached
 * listing is dropped whatever that time says. */
static int open_directory(int at, const char *path, int length)
{
    char name[PATH_MAX] = ".";
    if (length > 0)
        snprintf(name, sizeof name, "%.*s", length, path);
    int fd = openat(at, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0)
        posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    return fd;
}

/* Takes `fd`, even on failure. */
static DIR *stream_of(int fd)
{
    DIR *stream = fd >= 0 ? fdopendir(fd) : NULL;
    if (!stream)
        close_fd(&fd);
    return stream;
}

/* Reading a listing corrects what is cached of the names in it. Only its first few hundred are
 * read: that is all of a directory that is quiet enough for its time to stand still. Returns false
 * if the directory itself seems absent. */
static bool relearn_names(int at, const char *path, int length)
{
    DIR *stream = stream_of(open_directory(at, path, length));
    if (!stream)
        return !seems_absent(errno);
    (void)!readdir(stream);
    closedir(stream);
    return true;
}

/* From the nearest directory that can be seen, down to the one that should hold `path`. */
static void relearn_parents(int at, const char *path)
{
    int last = parent_length(path), length = last;
    while (!relearn_names(at, path, length) && length > 0) {
        for (length--; length > 0 && path[length - 1] != '/';)
            length--;
    }
    while (++length <= last)
        if (path[length - 1] == '/' && !relearn_names(at, path, length))
            return;
}

/* Not blocking, in case it is a pipe. */
static int open_to_read(int at, const char *path)
{
    return openat(at, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int fresh_open_latest(int at, const char *path)
{
    relearn_parents(at, path);
    return open_to_read(at, path);
}

int fresh_open(int at, const char *path)
{
    int fd = open_to_read(at, path);
    return fd < 0 && seems_absent(errno) ? fresh_open_latest(at, path) : fd;
}

bool is_displaced(int fd, const char *path)
{
    refresh_path(path);
    AUTOCLOSE_FD int now = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat there, held;
    if (now < 0 || fstat(now, &there) < 0 || fstat(fd, &held) < 0)
        return seems_absent(errno) || errno == ENOTDIR;
    return there.st_dev != held.st_dev || there.st_ino != held.st_ino;
}

int fresh_read(int at, const char *path, struct sheaf_text *text)
{
    size_t start = text->length;
    for (int tries = 1;; tries++) {
        AUTOCLOSE_FD int fd = fresh_open_latest(at, path);
        if (fd >= 0 && read_rest(fd, text) == 0)
            return 0;
        /* Stale if it was replaced between the look-up and the reading. */
        if (errno != ESTALE || tries == MOST_TRIES)
            return -1;
        if (text->data)
            text->data[text->length = start] = '\0';
    }
}

int fresh_exists(int at, const char *path)
{
    AUTOCLOSE_FD int fd = fresh_open_latest(at, path);
    if (fd >= 0)
        return 1;
    if (errno == EACCES) /* another user's, perhaps */
        return faccessat(at, path, F_OK, 0) == 0 ? 1 : -1;
    return seems_absent(errno) ? 0 : -1;
}

DIR *fresh_listing(int at, const char *path)
{
    int length = (int)strlen(path), fd = open_directory(at, path, length);
    if (fd < 0 && seems_absent(errno)) {
        relearn_parents(at, path);
        fd = open_directory(at, path, length);
    }
    return stream_of(fd);
}

int refresh_directory(int at, const char *path)
{
    AUTOCLOSE_FD int fd = open_directory(at, path, (int)strlen(path));
    return fd < 0 ? -1 : 0;
}

void refresh_path(const char *path)
{
    int last = (int)strlen(path);
    for (int length = *path == '/'; length <= last; length++) {
        if (length > 0 && length < last && path[length - 1] != '/')
            continue;
        int fd = open_directory(AT_FDCWD, path, length);
        close_fd(&fd);
    }
}

static int create_whole(int at, const char *path, const void *bytes, size_t length, mode_t mode)
{
    int fd = openat(at, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0 || (write_all(fd, bytes, length) == 0 && fsync(fd) == 0))
        return fd;
    int error = errno;
    close(fd);
    unlinkat(at, path, 0);
    errno = error;
    return -1;
}

int create_once(int at, const char *path, const void *bytes, size_t length)
{
    return create_whole(at, path, bytes, length, 0666);
}

/* Closed before it is renamed, or an NFS client would keep it as .nfsXXXX if that fails. */
int replace_file(int at, const char *path, const void *bytes, size_t length, mode_t mode)
{
    char temporary[PATH_MAX + 32];
    snprintf(temporary, sizeof temporary, "%.*snew-%016" PRIx64, parent_length(path), path,
             unique_number());
    int fd = create_whole(at, temporary, bytes, length, mode);
    if (fd < 0)
        return -1;
    if (close(fd) == 0 && renameat(at, temporary, at, path) == 0)
        return 0;
    int error = errno;
    unlinkat(at, temporary, 0);
    errno = error;
    return -1;
}

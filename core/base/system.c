#include "core/base/system.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/random.h>
#include <sheaf/collections.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, length - done));
        if (written < 0)
            return -1;
        done += (size_t)written;
    }
    return 0;
}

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

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * SHEAF_SECOND + now.tv_nsec / 1000;
}

int64_t wall_clock(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t steady_clock(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t unique_number(void)
{
    uint64_t seed = 0;
    syscall(SYS_getrandom, &seed, sizeof seed, GRND_NONBLOCK);
    seed ^= (uint64_t)wall_clock() ^ (uint64_t)getpid() << 42;
    return sheaf_random(&seed);
}

void close_fd(int *fd)
{
    int error = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = error;
}

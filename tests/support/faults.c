/* Preloaded into sheaf to make one call fail.
 *
 * FAULT is "CALL N ERRNO MARK". The Nth such call fails with that error, and MARK is created to say
 * so. A disk that is full (ENOSPC) stays full, and the first write to it is cut short. With an
 * ERRNO of 0 the process is killed instead. Tasks are not affected. */
#define _GNU_SOURCE 1 /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static char failing_call[16], mark[4096];
static long failing_number, failing_error;
static atomic_long calls;

__attribute__((constructor)) static void arm(void)
{
    char *at = getenv("FAULT");
    if (!at)
        return;
    size_t length = strcspn(at, " ");
    memcpy(failing_call, at, length);
    failing_number = strtol(at + length, &at, 10);
    failing_error = strtol(at, &at, 10);
    snprintf(mark, sizeof mark, "%s", at + 1);
    unsetenv("LD_PRELOAD");
}

static bool fails(const char *call)
{
    if (!failing_number || strcmp(call, failing_call) != 0)
        return false;
    long number = ++calls;
    if (number < failing_number || (number > failing_number && failing_error != ENOSPC))
        return false;
    close(open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (failing_error == 0)
        raise(SIGKILL);
    errno = (int)failing_error;
    return true;
}

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

ssize_t write(int fd, const void *bytes, size_t length)
{
    struct stat file;
    if (fd <= STDERR_FILENO || fstat(fd, &file) < 0 || !S_ISREG(file.st_mode) || !fails("write"))
        return NEXT(write)(fd, bytes, length);
    bool cut_short = failing_error == ENOSPC && calls == failing_number && length > 1;
    return cut_short ? NEXT(write)(fd, bytes, length / 2) : -1;
}

int fsync(int fd)
{
    return fails("sync") ? -1 : NEXT(fsync)(fd);
}

int fdatasync(int fd)
{
    return fails("sync") ? -1 : NEXT(fdatasync)(fd);
}

int rename(const char *from, const char *to)
{
    return !strstr(to, "latest") && fails("rename") ? -1 : NEXT(rename)(from, to);
}

int unlink(const char *path)
{
    return fails("unlink") ? -1 : NEXT(unlink)(path);
}

/* As on a file system without locks. Any use of one is marked. */
int flock(int fd, int operation)
{
    return fails("lock") ? -1 : NEXT(flock)(fd, operation);
}

int fcntl(int fd, int command, ...)
{
    __builtin_va_list arguments;
    __builtin_va_start(arguments, command);
    void *argument = __builtin_va_arg(arguments, void *);
    __builtin_va_end(arguments);
    bool locks = command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
                 command == F_OFD_SETLKW;
    return locks && fails("lock") ? -1 : NEXT(fcntl)(fd, command, argument);
}

#ifdef FAIL_ALLOCATIONS
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

void *malloc(size_t size)
{
    return fails("alloc") ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails("alloc") ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return fails("alloc") ? NULL : __libc_realloc(memory, size);
}
#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Preloaded into sheaf, this refuses links as some file systems do. With LINKS=near it allows hard
 * links within a directory, like BeeGFS. Otherwise it allows none of any kind, like exFAT. */
#define _GNU_SOURCE 1 /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static int refuse(void)
{
    errno = EPERM;
    return -1;
}

static size_t directory_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

int linkat(int from_at, const char *from, int to_at, const char *to, int flags)
{
    size_t length = directory_length(from);
    bool near = from_at == to_at && length == directory_length(to) && memcmp(from, to, length) == 0;
    if (!near || !getenv("LINKS"))
        return refuse();
    return ((__typeof__(&linkat))dlsym(RTLD_NEXT, "linkat"))(from_at, from, to_at, to, flags);
}

int link(const char *from, const char *to)
{
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int symlinkat(const char *target, int at, const char *path)
{
    return refuse();
}

int symlink(const char *target, const char *path)
{
    return refuse();
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Preloaded into workers, this hides claims at random, as a stale directory cache would. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* It is built for the worker's C library, which need not be that of what the worker starts. */
__attribute__((constructor)) static void stay_here(void)
{
    unsetenv("LD_PRELOAD");
}

static int is_hidden(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_nsec / 7 % 3 == 0;
}

static int lists_claims(DIR *stream)
{
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", dirfd(stream));
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/claims");
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc has its own. */
struct dirent *readdir(DIR *stream)
{
    struct dirent *(*real)(DIR *) = dlsym(RTLD_NEXT, "readdir"), *entry;
    while ((entry = real(stream)) && is_hidden() && lists_claims(stream))
        continue;
    return entry;
}

int faccessat(int fd, const char *file, int type, int flag)
{
    int (*real)(int, const char *, int, int) = dlsym(RTLD_NEXT, "faccessat");
    if (!strstr(file, "claims/") || !is_hidden())
        return real(fd, file, type, flag);
    errno = ENOENT;
    return -1;
}

/* Keeping what comes from a pipe as a file of its run. It is named by its content, so that the same
 * bytes again find their tasks done. */
#include "engine/run/catalog.h"
#include "engine/run/state.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { BLOCK = 1 << 16 };

/* Writes to `copy` too, unless that is -1. Returns 0, or -1 with errno. */
static int hash_stream(int fd, int copy, uint64_t *hash)
{
    XXH3_state_t *state = XXH3_createState();
    char block[BLOCK];
    ssize_t got = -1;
    errno = ENOMEM;
    if (state)
        XXH3_64bits_reset(state);
    while (state && (got = read(fd, block, sizeof block)) > 0 &&
           (copy < 0 || write_all(copy, block, (size_t)got) == 0))
        XXH3_64bits_update(state, block, (size_t)got);
    *hash = state ? XXH3_64bits_digest(state) : 0;
    XXH3_freeState(state);
    return got == 0 ? 0 : -1;
}

bool is_piped_file(const char *path)
{
    const char *digits = strrchr(path, '.') + 1;
    uint64_t hash;
    AUTOCLOSE_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    return is_runner_name(digits) && hash_stream(fd, -1, &hash) == 0 &&
           hash == strtoull(digits, NULL, 16);
}

static int copy_to(struct sheaf_ctx *ctx, const char *input, const char *temporary, uint64_t *hash)
{
    bool is_stdin = strcmp(input, "-") == 0;
    AUTOCLOSE_FD int from = is_stdin ? dup(STDIN_FILENO) : open(input, O_RDONLY | O_CLOEXEC);
    AUTOCLOSE_FD int to = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (from >= 0 && to >= 0 && hash_stream(from, to, hash) == 0 && fsync(to) == 0)
        return 0;
    return sheaf_fail_system(ctx, errno, "cannot copy %s to %s", is_stdin ? "stdin" : input,
                             temporary);
}

/* An earlier copy stays, since its tasks go by its time. */
static char *put_in_place(struct sheaf_ctx *ctx, const char *temporary, const char *directory,
                          uint64_t hash)
{
    char *path = sheaf_asprintf(ctx, "%s/" PIPED_PREFIX "%016" PRIx64, directory, hash);
    if (!path || access(path, F_OK) == 0 ||
        (make_directories(directory) == 0 && rename(temporary, path) == 0))
        return path;
    sheaf_fail_system(ctx, errno, "cannot write %s", path);
    free(path);
    return NULL;
}

char *sheaf_run_keep_input(struct sheaf_ctx *ctx, const char *input, const char *command,
                           const char *directory)
{
    const char *folder = directory ? directory : RUNS;
    SHEAF_AUTOFREE char *temporary =
        sheaf_asprintf(ctx, "%s/" PIPED_PREFIX "%016" PRIx64 ".tmp", folder, unique_number());
    if (make_directories(folder) < 0)
        sheaf_fail_system(ctx, errno, "cannot make %s", folder);
    if (!temporary || sheaf_fault(ctx))
        return NULL;
    uint64_t hash = 0;
    char *path = NULL;
    if (copy_to(ctx, input, temporary, &hash) == 0) {
        uint64_t identity = XXH3_64bits_withSeed(command, command ? strlen(command) : 0, hash);
        SHEAF_AUTOFREE char *own = sheaf_asprintf(ctx, RUNS "/stdin-%016" PRIx64, identity);
        path = own ? put_in_place(ctx, temporary, directory ? directory : own, hash) : NULL;
    }
    unlink(temporary);
    return path;
}

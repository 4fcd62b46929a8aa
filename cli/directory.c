#include "cli/directory.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/owner.h"
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define RUNS ".sheaf"
#define LATEST RUNS "/latest"

/* A file below the current directory is known by its relative path, so that copying the two
 * together keeps the run. `real` has PATH_MAX bytes. */
static const char *stable_name(const char *input, char *real)
{
    char here[PATH_MAX];
    if (!realpath(input, real) || !getcwd(here, sizeof here))
        return input;
    size_t length = strlen(here);
    return strncmp(real, here, length) == 0 && real[length] == '/' ? real + length + 1 : real;
}

/* Names are how stored runs are found again, so this must never change. */
char *directory_for_input(struct sheaf_ctx *ctx, const struct call *call, const struct key *keys,
                          uint32_t count)
{
    const char *input = call->operands[0], *template = flag_value(call, "command");
    if (flag_value(call, "directory"))
        return sheaf_strdup(ctx, flag_value(call, "directory"));
    struct stat file;
    char real[PATH_MAX], label[32] = "stdin";
    uint64_t identity = 0;
    if (strcmp(input, "-") == 0 || (stat(input, &file) == 0 && S_ISFIFO(file.st_mode))) {
        /* A pipe has no name to go by, only its tasks. */
        for (uint32_t task = 0; task < count; task++)
            identity += keys[task].low;
    } else {
        const char *name = stable_name(input, real);
        identity = XXH3_64bits(name, strlen(name));
        if (template)
            identity = XXH3_64bits_withSeed(template, strlen(template), identity);
        snprintf(label, sizeof label, "%.31s", basename(name));
    }
    for (char *at = label; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == label || !strchr(".-", *at)))
            *at = '_';
    return sheaf_asprintf(ctx, RUNS "/%s-%016" PRIx64, label, identity);
}

/* Only a convenience, so a failure is no reason to stop. A file, since copies follow links. */
void directory_remember(const struct call *call, const char *path)
{
    char temporary[64], real[PATH_MAX];
    const char *target = flag_value(call, "directory") ? realpath(path, real) : path;
    snprintf(temporary, sizeof temporary, LATEST ".%" PRIx64, unique_number());
    bool within_task = getenv("SHEAF_TOKEN") && access(LATEST, F_OK) == 0;
    /* A run with -d makes no .sheaf/, and is remembered only where there is one. */
    FILE *file = target && !within_task ? fopen(temporary, "wxe") : NULL;
    if (!file)
        return;
    fprintf(file, "%s\n", target);
    if (fclose(file) != 0 || rename(temporary, LATEST) < 0)
        unlink(temporary);
}

char *directory_of_call(struct sheaf_ctx *ctx, const struct call *call)
{
    SHEAF_AUTOTEXT struct sheaf_text latest = {0};
    if (flag_value(call, "directory"))
        return sheaf_strdup(ctx, flag_value(call, "directory"));
    if (read_file(LATEST, &latest) == 0 && latest.length > 1)
        return sheaf_asprintf(ctx, "%.*s", (int)latest.length - 1, latest.data);
    sheaf_fail(ctx, "there is no run under " RUNS "/ here; name its directory with -d");
    return NULL;
}

struct run *inspect_run(struct sheaf_ctx *ctx, const char *path, struct tally *tally)
{
    struct overview overview = {0};
    struct run *run = inspect_run_and_workers(ctx, path, tally, &overview);
    overview_free(&overview);
    return run;
}

struct run *inspect_run_and_workers(struct sheaf_ctx *ctx, const char *path, struct tally *tally,
                                    struct overview *overview)
{
    struct run *run = run_open(ctx, path, RUN_PLAN | RUN_JOURNALS);
    struct owner owner;
    if (!run || owner_find(ctx, path, &owner) < 0 || overview_take(overview, run) < 0) {
        run_free(run);
        return NULL;
    }
    /* A local runner is the owner. */
    for (uint32_t runner = 0; runner < run->runner_count; runner++)
        if (!*run->runners[runner].job && owner.state == OWNER_NONE)
            run_close_runner(run, runner);
    struct tally counted = run_settle(run);
    if (tally)
        *tally = counted;
    return run;
}

/* The names of runs under .sheaf/. They are how stored runs are found again, so must never change.
 */
#include "engine/run/state.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/survivors.h"
#include "engine/rundir/traits.h"
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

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

static bool is_pipe(const struct sheaf_workflow *flow)
{
    struct stat file;
    return flow->input && (strcmp(flow->input, "-") == 0 ||
                           (stat(flow->input, &file) == 0 && S_ISFIFO(file.st_mode)));
}

bool input_is_named_by_content(const struct sheaf_workflow *flow)
{
    return is_pipe(flow) || (flow->input && access(flow->input, F_OK) < 0);
}

static bool is_one_liner(const char *input)
{
    return input && strcmp(input, NO_INPUT) == 0;
}

uint64_t origin_of(const char *input)
{
    char real[PATH_MAX];
    const char *name = stable_name(input, real);
    return XXH3_64bits(name, strlen(name));
}

uint64_t input_origin(const struct sheaf_workflow *flow)
{
    if (!flow->input)
        return XXH3_64bits(flow->source, strlen(flow->source));
    if (!is_pipe(flow) && !is_one_liner(flow->input))
        return origin_of(flow->input);
    uint64_t origin = 0;
    for (uint32_t task = 0; flow->template && task < flow->count; task++)
        origin += task_form(flow, task);
    return origin;
}

static char *labelled(struct sheaf_ctx *ctx, const char *name, uint64_t identity)
{
    char label[32];
    snprintf(label, sizeof label, "%.31s", name);
    for (char *at = label; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == label || !strchr(".-", *at)))
            *at = '_';
    return sheaf_asprintf(ctx, RUNS "/%s-%016" PRIx64, label, identity);
}

static char *directory_named(struct sheaf_ctx *ctx, const char *name, const char *template)
{
    uint64_t identity = XXH3_64bits(name, strlen(name));
    if (template)
        identity = XXH3_64bits_withSeed(template, strlen(template), identity);
    char program[32];
    if (!is_one_liner(name) || !template || sscanf(template, "%31s", program) != 1)
        return labelled(ctx, basename(name), identity);
    return labelled(ctx, basename(program), identity);
}

char *directory_for(struct sheaf_ctx *ctx, const char *input, const char *template)
{
    char real[PATH_MAX];
    return directory_named(ctx, stable_name(input, real), template);
}

char *default_directory(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                        const struct key *keys)
{
    if (!flow->input)
        return directory_named(ctx, flow->source, flow->template);
    if (!is_pipe(flow))
        return directory_for(ctx, flow->input, flow->template);
    /* A pipe has no name to go by, only its tasks. */
    uint64_t identity = 0;
    for (uint32_t task = 0; task < flow->count; task++)
        identity += keys[task].low;
    return labelled(ctx, "stdin", identity);
}

/* Only a convenience, so a failure is no reason to stop. A file, since copies follow links. */
void remember_directory(const char *path, bool is_default)
{
    char temporary[64], real[PATH_MAX];
    const char *target = is_default ? path : realpath(path, real);
    snprintf(temporary, sizeof temporary, LATEST ".%" PRIx64, unique_number());
    bool within_task = getenv(TOKEN_VARIABLE) && access(LATEST, F_OK) == 0;
    /* A run with -d makes no .sheaf/, and is remembered only where there is one. */
    FILE *file = target && !within_task ? fopen(temporary, "wxe") : NULL;
    if (!file)
        return;
    fprintf(file, "%s\n", target);
    if (fclose(file) != 0 || rename(temporary, LATEST) < 0)
        unlink(temporary);
}

char *sheaf_run_latest(struct sheaf_ctx *ctx)
{
    SHEAF_AUTOTEXT struct sheaf_text latest = {0};
    if (read_file(LATEST, &latest) == 0 && latest.length > 1)
        return sheaf_asprintf(ctx, "%.*s", (int)latest.length - 1, latest.data);
    sheaf_fail(ctx, "there is no run under " RUNS "/ here; name its directory with -d");
    return NULL;
}

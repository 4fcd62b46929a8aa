/* Saying so where the way that default directories are named would surprise. */
#include "core/base/context.h"
#include "engine/run/state.h"
#include "engine/rundir/adopt.h"
#include "engine/rundir/keys.h"
#include "engine/rundir/layout.h"
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

/* A hint is not worth a wait, so only the latest few runs are opened, and none far larger than this
 * one. */
enum { MOST_SIBLINGS = 16, BYTES_PER_TASK = 1 << 10, BYTES_ANYWAY = 1 << 20, LONGEST_SHOWN = 200 };

struct search {
    const struct sheaf_run *handle;
    struct isolated quiet; /* another run's faults are no concern of this one */
    uint64_t best;         /* the highest score so far, which goes with the two below */
    char *path, *template;
};

/* A score of 0 is no reason for a hint. */
typedef uint64_t score_fn(const struct sheaf_run *handle, struct run *sibling);

static bool is_small_enough(struct search *self, const char *path)
{
    struct sheaf_ctx *ctx = &self->quiet.ctx;
    int64_t epoch = highest_numbered(ctx, path, SNAPSHOT_PREFIX, UINT64_MAX);
    SHEAF_AUTOFREE char *file = sheaf_asprintf(ctx, "%s/" SNAPSHOT_PREFIX "%" PRId64, path, epoch);
    struct stat status;
    return file && stat(file, &status) == 0 &&
           status.st_size <= BYTES_ANYWAY + (off_t)self->handle->run->count * BYTES_PER_TASK;
}

static void consider(struct search *self, const char *name, score_fn *score_of)
{
    struct sheaf_ctx *ctx = &self->quiet.ctx;
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, RUNS "/%s", name);
    struct run *sibling =
        path && is_small_enough(self, path) ? run_open(ctx, path, RUN_JOURNALS) : NULL;
    uint64_t score = sibling ? score_of(self->handle, sibling) : 0;
    if (score > self->best) {
        free(self->path);
        free(self->template);
        self->best = score;
        self->path = sheaf_strdup(ctx, path);
        self->template = sibling->template ? sheaf_strdup(ctx, sibling->template) : NULL;
    }
    run_free(sibling);
    sheaf_recover(ctx);
}

/* Whether two runs' names could be of one input, or of two ranges. */
static bool are_alike(const char *name, const char *other, bool any_range)
{
    const char *hash = strrchr(name, '-'), *other_hash = strrchr(other, '-');
    if (!hash || !other_hash || strcmp(name, other) == 0)
        return false;
    if (any_range && name + strspn(name, "0123456789_-") > hash)
        return other + strspn(other, "0123456789_-") > other_hash;
    return hash - name == other_hash - other && strncmp(name, other, (size_t)(hash - name)) == 0;
}

static void search_siblings(struct search *self, bool any_range, score_fn *score_of)
{
    struct sheaf_ctx *ctx = context_isolate(&self->quiet, self->handle->ctx);
    self->quiet.diagnostics.listener = NULL;
    struct sheaf_names *names = list_directory(ctx, RUNS);
    struct sheaf_heap latest = {0};
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i);
        if (!are_alike(self->handle->path + strlen(RUNS "/"), name, any_range))
            continue;
        SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, RUNS "/%s", name);
        struct stat status;
        if (path && stat(path, &status) == 0)
            sheaf_heap_push(ctx, &latest,
                            -(status.st_mtim.tv_sec * SHEAF_SECOND + status.st_mtim.tv_nsec / 1000),
                            i);
    }
    for (int opened = 0; opened < MOST_SIBLINGS && latest.count > 0; opened++)
        consider(self, sheaf_names_text(names, sheaf_heap_pop(&latest).item), score_of);
    free(latest.entries);
    sheaf_names_free(names);
}

/* How many of the input's tasks it has done, if it has no others. */
static uint64_t tasks_done_in(const struct sheaf_run *handle, struct run *sibling)
{
    const struct run *own = handle->run;
    struct key_index index = {0};
    bool is_part = key_index_build(sibling->ctx, &index, own->keys, own->count) == 0;
    for (uint32_t task = 0; is_part && task < sibling->count; task++)
        is_part = key_index_find(&index, sibling->keys[task]) != SHEAF_NONE;
    free(index.slots);
    struct key *keys = is_part ? workflow_keys(sibling->ctx, handle->input) : NULL;
    if (!keys || run_adopt(sibling, workflow_keep(handle->input), keys) < 0)
        return 0;
    return run_settle(sibling).done;
}

void hint_at_shorter_run(const struct sheaf_run *handle)
{
    if (!input_is_named_by_content(handle->input))
        return;
    struct search search = {.handle = handle};
    search_siblings(&search, true, tasks_done_in);
    if (search.path)
        sheaf_note(handle->ctx,
                   "this is a new run, but %s of its tasks %s done in another; to continue that "
                   "one instead, add -d %s",
                   sheaf_show_count(search.best).text, search.best == 1 ? "is" : "are",
                   search.path);
    free(search.path);
    free(search.template);
}

static uint64_t latest_start(const struct run *run)
{
    int64_t latest = 0;
    for (size_t row = 0; row < run_attempt_count(run); row++)
        latest = MAX(latest, run_row(run, row)->start);
    return (uint64_t)latest;
}

static uint64_t start_of_other_command(const struct sheaf_run *handle, struct run *sibling)
{
    const char *own = handle->input->template, *other = sibling->template;
    bool differs = other && (!own || strcmp(own, other) != 0);
    return differs && sibling->origin == handle->run->origin ? latest_start(sibling) : 0;
}

void hint_at_later_command(const struct sheaf_run *handle)
{
    struct search search = {.handle = handle, .best = latest_start(handle->run)};
    search_siblings(&search, false, start_of_other_command);
    if (search.template)
        sheaf_note(handle->ctx,
                   "--command '%.*s%s' has run on this input since; if it wrote the same files, "
                   "add --fresh",
                   LONGEST_SHOWN, search.template,
                   strlen(search.template) > LONGEST_SHOWN ? "..." : "");
    free(search.path);
    free(search.template);
}

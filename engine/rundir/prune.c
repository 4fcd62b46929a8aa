#include "engine/rundir/prune.h"
#include "engine/rundir/compact.h"
#include "engine/rundir/frame.h"
#include "engine/rundir/layout.h"
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file is copied once a quarter of it is dead. */
enum { ATTEMPTS_KEPT = 3, DEAD_SHARE = 4 };

int gather_attempts(const struct run *run, struct sheaf_groups *attempts)
{
    size_t count = run_attempt_count(run);
    SHEAF_AUTOFREE uint32_t *runner = sheaf_alloc(run->ctx, count, sizeof *runner);
    if (!runner)
        return -1;
    for (size_t i = 0; i < count; i++)
        runner[i] = run_row(run, i)->output ? run_row(run, i)->runner : SHEAF_NONE;
    return sheaf_groups_build(run->ctx, attempts, runner, count, (uint32_t)run->runner_count);
}

static int compare_runners(const void *left, const void *right)
{
    const struct result *a = left, *b = right;
    return (a->runner > b->runner) - (a->runner < b->runner);
}

static int tally(struct run *run, const struct sheaf_groups *attempts)
{
    AUTOCLOSE_OUTPUT struct output_file file = {0};
    qsort(run->dropped, run->dropped_count, sizeof *run->dropped, compare_runners);
    int opened = 0;
    for (size_t i = 0; i < run->dropped_count; i++) {
        const struct result *result = &run->dropped[i];
        /* A file with nothing left in it goes whole. */
        if (sheaf_groups_get(attempts, result->runner).count == 0)
            continue;
        if (i == 0 || result[-1].runner != result->runner)
            opened = output_file_open(&file, run, result->runner);
        uint64_t *dropped = &run->runners[result->runner].dropped;
        if (opened < 0 || (opened > 0 && chunks_measure(&file, result->output, dropped) < 0))
            return -1;
    }
    run->dropped_count = 0;
    return 0;
}

int tally_dropped_output(struct run *run)
{
    for (struct attempt *old = run->earlier; old < run->earlier + run->earlier_count; old++)
        if (old->result.attempt + ATTEMPTS_KEPT <= run->results[old->task].attempt &&
            run_drop_output(run, &old->result) < 0)
            return -1;
    if (run->dropped_count == 0)
        return 0;
    struct sheaf_groups attempts = {0};
    int result = gather_attempts(run, &attempts) < 0 ? -1 : tally(run, &attempts);
    sheaf_groups_free(&attempts);
    return result;
}

static int compact(const struct run *run, uint32_t runner, struct sheaf_span attempts,
                   bool in_place)
{
    AUTOCLOSE_OUTPUT struct output_file file = {0};
    uint64_t dropped = run->runners[runner].dropped;
    int found = in_place || dropped ? output_file_open(&file, run, runner) : 0;
    if (found <= 0 || (!in_place && dropped < file.dropped + file.size / DEAD_SHARE))
        return found;
    struct stretches live = {0};
    for (uint32_t i = 0; found > 0 && i < attempts.count; i++)
        found = stretches_add(&live, &file, run_row(run, attempts.at[i])->output);
    if (found > 0)
        found =
            in_place ? compact_in_place(&file, &live) : compact_by_copying(&file, &live, dropped);
    free(live.at);
    return found;
}

static bool is_journal(const char *path)
{
    return file_begins_with(path, JOURNAL_MAGIC);
}

static void remove_file(const struct run *run, const char *folder, const char *name,
                        is_ours_fn *is_ours)
{
    SHEAF_AUTOFREE char *path = run_path(run, "%s/%s", folder, name);
    if (path && is_ours(path))
        unlink(path);
}

static struct sheaf_names *list_folder(const struct run *run, const char *folder)
{
    SHEAF_AUTOFREE char *path = run_path(run, "%s", folder);
    return path ? list_directory(run->ctx, path) : NULL;
}

static bool is_discarded(const struct run *run, const char *name)
{
    return run->discarded && sheaf_names_find(run->discarded, name, strlen(name)) != SHEAF_NONE;
}

/* SHEAF_NONE unless the name is that of a folded runner. */
static uint32_t folded_runner(const struct run *run, const char *name)
{
    uint32_t runner = run_find_runner(run, name);
    return runner != SHEAF_NONE && run->runners[runner].folded ? runner : SHEAF_NONE;
}

static int prune_journals(const struct run *run)
{
    struct sheaf_names *names = list_folder(run, JOURNALS);
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i);
        if (folded_runner(run, name) != SHEAF_NONE || is_discarded(run, name))
            remove_file(run, JOURNALS, name, is_journal);
    }
    sheaf_names_free(names);
    return sheaf_fault(run->ctx) ? -1 : 0;
}

static bool is_regular(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Those that killed shepherds left. A runner's name is proof enough that one is ours. */
static int prune_lists(const struct run *run)
{
    struct sheaf_names *names = list_folder(run, UNFINISHED);
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i);
        char runner[RUNNER_NAME_SIZE];
        if (sscanf(name, LIST_PREFIX "%16[0-9a-f]", runner) == 1 &&
            (folded_runner(run, runner) != SHEAF_NONE || is_discarded(run, runner)))
            remove_file(run, UNFINISHED, name, is_regular);
    }
    sheaf_names_free(names);
    return sheaf_fault(run->ctx) ? -1 : 0;
}

static void prune_output(const struct run *run, const char *name,
                         const struct sheaf_groups *attempts, bool in_place)
{
    uint32_t runner = folded_runner(run, name);
    if (runner == SHEAF_NONE && !is_discarded(run, name) && !is_compacting_name(name))
        return;
    if (runner == SHEAF_NONE || sheaf_groups_get(attempts, runner).count == 0) {
        remove_file(run, OUTPUTS, name, is_output_file);
    } else if (compact(run, runner, sheaf_groups_get(attempts, runner), in_place) < 0) {
        sheaf_warn(run->ctx, "%s; it stays as it is", sheaf_error(run->ctx));
        sheaf_recover(run->ctx);
    }
}

int prune_outputs(const struct run *run, bool in_place)
{
    struct sheaf_groups attempts = {0};
    struct sheaf_names *names = list_folder(run, OUTPUTS);
    for (uint32_t i = 0; i < sheaf_names_count(names) && !sheaf_fault(run->ctx); i++) {
        const char *name = sheaf_names_text(names, i);
        if (starts_with_runner_name(name) &&
            (attempts.start || gather_attempts(run, &attempts) == 0))
            prune_output(run, name, &attempts, in_place);
    }
    sheaf_names_free(names);
    sheaf_groups_free(&attempts);
    return sheaf_fault(run->ctx) ? -1 : 0;
}

static bool is_plan_file(const char *path)
{
    return is_stored_file(path, PLAN_TYPE);
}

int prune(struct run *run)
{
    if (remove_numbered(run->ctx, run->path, PLAN_PREFIX, run->plan_epoch, UINT64_MAX,
                        is_plan_file) < 0 ||
        prune_lists(run) < 0 || prune_journals(run) < 0)
        return -1;
    return prune_outputs(run, false);
}

static bool is_snapshot(const char *path)
{
    return is_stored_file(path, SNAPSHOT_TYPE);
}

int prune_snapshots(const struct run *run)
{
    return remove_numbered(run->ctx, run->path, SNAPSHOT_PREFIX, 0, UINT64_MAX, is_snapshot);
}

int discard_runner_files(struct run *run)
{
    static const char *const folders[] = {JOURNALS, OUTPUTS};
    run->discarded = sheaf_names_new(run->ctx);
    for (size_t folder = 0; run->discarded && folder < SHEAF_COUNT_OF(folders); folder++) {
        struct sheaf_names *names = list_folder(run, folders[folder]);
        for (uint32_t i = 0; i < sheaf_names_count(names); i++)
            if (is_runner_name(sheaf_names_text(names, i)))
                sheaf_names_add(run->discarded, sheaf_names_text(names, i), RUNNER_NAME_SIZE - 1);
        sheaf_names_free(names);
    }
    return sheaf_fault(run->ctx) ? -1 : 0;
}

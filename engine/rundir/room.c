#include "engine/rundir/room.h"
#include "core/base/printable.h"
#include "engine/rundir/compact.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/prune.h"
#include <sys/statvfs.h>

enum { LITTLE_ROOM = 256 << 10, ROOM_PER_TASK = 64, LARGE_OUTPUT = 64 << 10 };

/* Output, by how soon it is given up. */
enum worth { REPLACED, UNNEEDED, NEEDED };

bool has_little_room(const struct run *run)
{
    struct statvfs disk;
    return statvfs(run->path, &disk) == 0 && disk.f_blocks > 0 &&
           (uint64_t)disk.f_bavail * disk.f_frsize < LITTLE_ROOM;
}

static enum worth worth_of(const struct run *run, size_t row, uint64_t bytes)
{
    enum sheaf_task_state state = run_row(run, row)->state;
    if (row >= run->count + run->retired_count || state == SHEAF_PENDING ||
        (state == SHEAF_FAILED && bytes > LARGE_OUTPUT))
        return REPLACED;
    if (row >= run->count)
        return run->retired[row - run->count].was_edited ? REPLACED : UNNEEDED;
    return state == SHEAF_DONE ? NEEDED : UNNEEDED;
}

/* Fills in the bytes of each attempt of a folded runner. */
static int measure_all(const struct run *run, uint64_t *bytes)
{
    AUTOCLOSE_OUTPUT struct output_file file = {0};
    struct sheaf_groups attempts = {0};
    int opened = gather_attempts(run, &attempts);
    for (uint32_t runner = 0; opened >= 0 && runner < run->runner_count; runner++) {
        struct sheaf_span rows = sheaf_groups_get(&attempts, runner);
        opened =
            rows.count && run->runners[runner].folded ? output_file_open(&file, run, runner) : 0;
        for (uint32_t i = 0; opened > 0 && i < rows.count; i++)
            if (chunks_measure(&file, run_row(run, rows.at[i])->output, &bytes[rows.at[i]]) < 0)
                opened = -1;
    }
    sheaf_groups_free(&attempts);
    return opened < 0 ? -1 : 0;
}

static void give_up(struct run *run, const uint64_t *bytes, enum worth most)
{
    uint64_t count = 0;
    for (size_t row = 0; row < run_attempt_count(run); row++) {
        struct result *result = run_row(run, row);
        if (bytes[row] == 0 || worth_of(run, row, bytes[row]) > most)
            continue;
        run->runners[result->runner].dropped += bytes[row];
        result->output = 0;
        count++;
    }
    sheaf_note(run->ctx,
               "%s has run out of room; dropped the stored output of %s attempt%s that %s",
               run->path, sheaf_show_count(count).text, plural(count),
               most == REPLACED ? "failed or had been replaced" : "failed or had left the input");
}

/* The snapshots go first, so that no task is left done without its output. */
static int forget_earlier_runs(struct run *run)
{
    if (prune_snapshots(run) < 0 || prune(run) < 0)
        return -1;
    sheaf_names_free(run->discarded);
    run->discarded = NULL;
    run->replaces_plan = false;
    return 1;
}

int make_room(struct run *run)
{
    if (run->discarded && run->replaces_plan)
        return forget_earlier_runs(run);
    SHEAF_AUTOFREE uint64_t *bytes = sheaf_alloc(run->ctx, run_attempt_count(run), sizeof *bytes);
    if (!bytes || measure_all(run, bytes) < 0)
        return -1;
    uint64_t total[NEEDED + 1] = {0}, freed = 0;
    for (size_t row = 0; row < run_attempt_count(run); row++)
        total[worth_of(run, row, bytes[row])] += bytes[row];
    for (enum worth most = REPLACED; most < NEEDED; most++) {
        freed += total[most];
        if (freed < LITTLE_ROOM + (uint64_t)run->count * ROOM_PER_TASK)
            continue;
        give_up(run, bytes, most);
        return prune_outputs(run, true) < 0 ? -1 : 1;
    }
    return 0;
}

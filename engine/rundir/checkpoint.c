/* Major checkpoints, and removing what they replace. */
#include "engine/rundir/checkpoint.h"
#include "core/base/system.h"
#include "engine/rundir/chunk.h"
#include "engine/rundir/frame.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/snapshot.h"
#include <errno.h>
#include <unistd.h>

typedef int runner_file_fn(const struct run *run, const char *folder, const char *name);

static int each_runner_file(const struct run *run, const char *folder, runner_file_fn *visit)
{
    SHEAF_AUTOFREE char *directory = run_path(run, "%s", folder);
    struct sheaf_names *names = directory ? list_directory(run->ctx, directory) : NULL;
    int result = names ? 0 : -1;
    for (uint32_t i = 0; result == 0 && i < sheaf_names_count(names); i++)
        if (is_runner_name(sheaf_names_text(names, i)))
            result = visit(run, folder, sheaf_names_text(names, i));
    sheaf_names_free(names);
    return result;
}

static int remove_file(const struct run *run, const char *folder, const char *name,
                       const char *magic)
{
    SHEAF_AUTOFREE char *path = run_path(run, "%s/%s", folder, name);
    if (path && file_begins_with(path, magic))
        unlink(path);
    return path ? 0 : -1;
}

static int remove_journal(const struct run *run, const char *folder, const char *name)
{
    return remove_file(run, folder, name, JOURNAL_MAGIC);
}

static int remove_if_unknown(const struct run *run, const char *folder, const char *name)
{
    if (run_find_runner(run, name) != SHEAF_NONE)
        return 0;
    return sheaf_fault(run->ctx) ? -1 : remove_file(run, folder, name, OUTPUT_MAGIC);
}

static bool is_plan_file(const char *path)
{
    return is_stored_file(path, PLAN_TYPE);
}

static int prune(const struct run *run)
{
    if (remove_numbered(run->ctx, run->path, PLAN_PREFIX, run->plan_epoch, UINT64_MAX,
                        is_plan_file) < 0 ||
        each_runner_file(run, JOURNALS, remove_journal) < 0)
        return -1;
    return each_runner_file(run, OUTPUTS, remove_if_unknown);
}

int run_checkpoint(struct run *run, struct byte_range *needed)
{
    run_settle(run);
    for (size_t i = 0; i < run->runner_count; i++)
        run->runners[i].folded = run->runners[i].closed = true;
    int64_t size = snapshot_write(run, 1);
    if (size < 0)
        return -1;
    if (needed)
        *needed = (struct byte_range){0, (uint64_t)size};
    return prune(run);
}

bool run_is_latest(const struct run *run)
{
    return highest_numbered(run->ctx, run->path, SNAPSHOT_PREFIX, UINT64_MAX) ==
           (int64_t)run->epoch;
}

bool run_has_unfolded_journals(const struct run *run)
{
    for (size_t i = 0; i < run->runner_count; i++)
        if (!run->runners[i].folded)
            return true;
    return false;
}

static int make_folder(const struct run *run, const char *folder)
{
    SHEAF_AUTOFREE char *path = run_path(run, "%s", folder);
    if (path && make_directories(path) < 0)
        return sheaf_fail_system(run->ctx, errno, "cannot make %s", path);
    return path ? 0 : -1;
}

int run_set_plan(struct run *run, struct sheaf_plan *plan)
{
    run_forget_plan(run);
    run->first_runner = (uint32_t)run->runner_count;
    run->plan = plan;
    run->flow = workflow_keep(plan->flow);
    run->planned_at = wall_clock();
    /* Made now, so that storing the plan syncs their names too. */
    if (make_folder(run, JOURNALS) < 0 || make_folder(run, OUTPUTS) < 0 ||
        plan_file_write(run) < 0 || plan_file_identify(run, &run->plan_id) < 0)
        return -1;
    return run_checkpoint(run, NULL);
}

#include "engine/rundir/checkpoint.h"
#include "core/base/context.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/prune.h"
#include "engine/rundir/room.h"
#include "engine/rundir/snapshot.h"
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    SNAPSHOTS_KEPT = 2,
    SAVE_PERIOD_PER_COST = 100, /* so that saving takes a hundredth of a run at most */
};

bool run_is_latest(const struct run *run)
{
    return highest_numbered(run->ctx, run->path, SNAPSHOT_PREFIX, UINT64_MAX) ==
           (int64_t)run->epoch;
}

static int make_folder(const struct run *run, const char *folder)
{
    SHEAF_AUTOFREE char *path = run_path(run, "%s", folder);
    if (path && make_directory(path) < 0)
        return sheaf_fail_system(run->ctx, errno, "cannot make %s", path);
    return path ? 0 : -1;
}

static int store_plan(struct run *run)
{
    /* Made now, so that storing the plan syncs their names too. */
    if (make_folder(run, JOURNALS) < 0 || make_folder(run, OUTPUTS) < 0 ||
        plan_file_write(run) < 0 || plan_file_identify(run, &run->plan_id) < 0)
        return -1;
    return snapshot_write(run, 0);
}

static int store_snapshot(struct run *run)
{
    return snapshot_write(run, SNAPSHOTS_KEPT);
}

static int store_or_make_room(struct run *run, int (*store)(struct run *run))
{
    while (store(run) < 0) {
        if (!is_lack_of_room(run->ctx->diagnostics->error_number))
            return -1;
        struct isolated full;
        context_adopt_failure(context_isolate(&full, run->ctx), run->ctx);
        if (make_room(run) <= 0)
            return context_adopt_failure(run->ctx, &full.ctx);
    }
    return 0;
}

int run_set_plan(struct run *run, struct sheaf_plan *plan)
{
    run_forget_plan(run);
    run->plan = plan;
    run->flow = workflow_keep(plan->flow);
    run->planned_at = wall_clock();
    run->first_runner = (uint32_t)run->runner_count;
    run->replaces_plan = run->epoch > 0;
    run_settle(run);
    return tally_dropped_output(run) < 0 ? -1 : store_or_make_room(run, store_plan);
}

static int store_and_prune(struct run *run)
{
    return store_or_make_room(run, store_snapshot) < 0 ? -1 : prune(run);
}

int run_confirm_plan(struct run *run)
{
    if (store_and_prune(run) < 0)
        return -1;
    run->replaces_plan = false;
    /* A plan might just fit, and leave its tasks no room. */
    int made = has_little_room(run) ? make_room(run) : 0;
    return made > 0 ? store_snapshot(run) : made;
}

static int remove_epoch(const struct run *run, const char *prefix, uint64_t epoch)
{
    SHEAF_AUTOFREE char *path = run_path(run, "%s%" PRIu64, prefix, epoch);
    if (path && unlink(path) < 0)
        return sheaf_fail_system(run->ctx, errno, "cannot remove %s", path);
    return path ? 0 : -1;
}

int run_withdraw_plan(struct run *run)
{
    if (run_read_journals(run) < 0)
        return -1;
    if (!run->replaces_plan || run->runner_count > run->first_runner)
        return 0;
    if (remove_epoch(run, SNAPSHOT_PREFIX, run->epoch) < 0)
        return -1;
    return remove_epoch(run, PLAN_PREFIX, run->plan_epoch) < 0 ? -1 : 1;
}

int run_checkpoint(struct run *run, struct byte_range *needed)
{
    run_settle(run);
    if (tally_dropped_output(run) < 0 || store_or_make_room(run, store_snapshot) < 0 ||
        store_and_prune(run) < 0)
        return -1;
    if (needed)
        *needed = (struct byte_range){0, run->snapshot_size};
    return 0;
}

int64_t run_save_progress(struct run *run)
{
    int64_t began = steady_clock();
    if (store_snapshot(run) < 0) {
        sheaf_warn(run->ctx, "%s; going on with the journals alone", sheaf_error(run->ctx));
        sheaf_recover(run->ctx);
        return INT64_MAX;
    }
    int64_t now = steady_clock();
    return now + MAX(SHORTEST_SAVE_PERIOD, SAVE_PERIOD_PER_COST * (now - began));
}

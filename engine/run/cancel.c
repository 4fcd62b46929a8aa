/* Ending whatever works on a run: to cancel it, or to plan it anew. */
#include "core/base/system.h"
#include "engine/run/added/added.h"
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/shared_fs.h"
#include <unistd.h>

enum { OWNER_PATIENCE = 20 * SHEAF_SECOND, PAUSE = SHEAF_SECOND / 20 };

/* Returns 1 if there was an owner, and it has gone. */
static int stop_owner(struct sheaf_ctx *ctx, const char *path)
{
    struct owner first, now;
    if (owner_find(ctx, path, &first) < 0)
        return -1;
    if (first.latest == 0)
        return sheaf_fail(ctx, "%s holds no run", path);
    if (first.state == OWNER_NONE)
        return 0;
    if (owner_ask_to_stop(ctx, path, &first) < 0)
        return -1;
    for (int64_t deadline = steady_clock() + OWNER_PATIENCE; steady_clock() < deadline;
         usleep(PAUSE)) {
        if (owner_find(ctx, path, &now) < 0)
            return -1;
        if (now.state == OWNER_NONE || now.generation != first.generation)
            return 1;
    }
    return sheaf_fail_system(ctx, 0, "pid %ld on host %s was asked to stop, but has not yet",
                             first.pid, first.host);
}

/* What a killed runner left. Owning the directory ensures that no new runner's tasks are hit. */
static int end_leftovers(struct sheaf_ctx *ctx, const char *path)
{
    struct ownership *ownership = owner_claim_patiently(ctx, path);
    struct run *empty = ownership ? run_new(ctx, path) : NULL;
    int result = empty ? end_all_survivors(empty) : -1;
    run_free(empty);
    owner_release(ownership);
    return result;
}

/* Returns 1 if it had workers. They are counted first, since a waiting process that sees the
 * campaign stopped may remove them before this one does. */
static int retire(struct campaign *campaign)
{
    if (campaign_visit(campaign) < 0)
        return -1;
    struct workers workers = {0};
    workers_list(campaign, &workers, HURRIED);
    bool had_workers = workers_live(&workers) > 0;
    workers_free(&workers);
    sheaf_recover(campaign->ctx); /* if it did not answer, retiring asks again, with patience */
    int removed = campaign_retire(campaign, STOP_CANCELLED, "it was cancelled", PATIENT);
    return removed < 0 ? -1 : had_workers || removed > 0;
}

/* Workers may outlast the plan, to run added tasks. */
static bool has_guests(const struct campaign *campaign, const char *path)
{
    return !campaign->copied && added_has_guests(campaign->ctx, path);
}

/* Returns 1 if there were any. */
static int stop_workers(struct sheaf_ctx *ctx, const char *path)
{
    struct campaign *campaign;
    int found = campaign_find(ctx, path, &campaign);
    if (found <= 0)
        return found;
    int result = campaign_closed(campaign) && !has_guests(campaign, path) ? 0 : retire(campaign);
    campaign_free(campaign);
    return result;
}

int sheaf_run_cancel_at(struct sheaf_ctx *ctx, const char *directory)
{
    refresh_path(directory);
    int had_members = added_cancel(ctx, directory);
    int had_owner = had_members < 0 ? -1 : stop_owner(ctx, directory);
    int workers = had_owner < 0 ? -1 : stop_workers(ctx, directory);
    if (workers < 0 || end_leftovers(ctx, directory) < 0 ||
        added_finish_cancelling(ctx, directory, had_owner || workers) < 0)
        return -1;
    return had_members || had_owner || workers;
}

int sheaf_run_cancel(struct sheaf_run *run)
{
    if (run->input && run->run->count == 0) /* so it has no directory */
        return 0;
    bool was_going = run->backend.state;
    sheaf_run_stop(run);
    handle_run_out(run);
    int stopped = run->failed ? -1 : sheaf_run_cancel_at(run->ctx, run->path);
    if (stopped < 0 || (!was_going && !stopped))
        return stopped;
    run->outcome = SHEAF_RUN_CANCELLED;
    if (run_finish_journals(run->run, false) < 0)
        return -1;
    run_settle(run->run);
    return 1;
}

/* Returns 1 if it has workers, and something for them to do. */
static int check_for_life(struct campaign *campaign, const char *path)
{
    int stopped = campaign_stopped(campaign, NULL);
    if (stopped != STOP_NONE)
        return stopped < 0 ? -1 : 0;
    struct workers workers = {0};
    int result = workers_list(campaign, &workers, PATIENT);
    uint32_t live = workers_live(&workers);
    workers_free(&workers);
    if (result < 0 || live == 0)
        return result;
    if (has_guests(campaign, path))
        return 1;
    struct run *run = run_open(campaign->ctx, path, RUN_PLAN | RUN_JOURNALS);
    if (!run)
        return -1;
    struct sheaf_counts counts = run_settle(run);
    run_free(run);
    return counts.pending + counts.running > 0;
}

/* Workers on their way out could get stuck once their files are gone. The scheduler may be out of
 * reach, as on a laptop, and that is no reason to stop. */
static void sweep(struct campaign *campaign)
{
    if (!campaign->copied &&
        (campaign_visit(campaign) < 0 || campaign_cancel(campaign, HURRIED) < 0))
        sheaf_recover(campaign->ctx);
}

/* Returns 1 if the campaign is live, or 0 once it is closed. */
static int retire_unless_live(struct campaign *campaign, const char *path, bool take_over)
{
    struct sheaf_ctx *ctx = campaign->ctx;
    int live = campaign_visit(campaign) < 0 ? -1 : check_for_life(campaign, path);
    if (live > 0)
        return 1;
    if (live == 0 && campaign_retire(campaign, STOP_CANCELLED, "it was planned anew", PATIENT) >= 0)
        return 0;
    if (!take_over)
        return sheaf_fail_within(
            ctx, "cannot tell whether the %s jobs of %s have gone (if they have, add --take-over)",
            campaign->executor_name, path);
    sheaf_warn(ctx, "taking this run's jobs to have gone: %s", sheaf_error(ctx));
    sheaf_recover(ctx);
    return campaign_close(campaign);
}

int find_live_campaign(struct sheaf_ctx *ctx, const char *path, bool take_over,
                       struct campaign **live)
{
    int found = campaign_find(ctx, path, live);
    if (found <= 0)
        return found;
    int result = 0;
    if (campaign_closed(*live) && !has_guests(*live, path))
        sweep(*live);
    else
        result = retire_unless_live(*live, path, take_over);
    if (result <= 0)
        campaign_free(*live);
    return result;
}

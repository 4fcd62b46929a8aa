#include "cli/submit.h"
#include "cli/signals.h"
#include "core/base/printable.h"
#include "engine/dispatch/batch.h"
#include "engine/rundir/checkpoint.h"
#include "engine/settings/settings.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FULL_QUEUE_SECONDS = 10 };

/* Returns 1 if it has workers, and something for them to do. */
static int is_live(struct campaign *campaign, const char *path)
{
    struct census census = {0};
    int stopped = campaign_stopped(campaign, NULL);
    if (stopped != STOP_NONE)
        return stopped < 0 ? -1 : 0;
    int live = census_take(campaign, &census) < 0 ? -1 : census_live(&census) > 0;
    census_free(&census);
    struct run *run = live > 0 ? run_open(campaign->ctx, path, RUN_PLAN | RUN_JOURNALS) : NULL;
    if (!run)
        return live > 0 ? -1 : live;
    struct tally tally = run_settle(run);
    run_free(run);
    return tally.pending + tally.running > 0;
}

/* Jobs on their way out could get stuck once their files are gone. The scheduler may be out of
 * reach, as on a laptop, and that is no reason to stop. */
static void sweep(struct campaign *campaign)
{
    campaign->view.hurried = true;
    if (!campaign->copied &&
        (campaign_visit(campaign) < 0 || campaign_cancel(campaign, NULL, 0) < 0))
        sheaf_recover(campaign->ctx);
}

int find_live_campaign(struct sheaf_ctx *ctx, const char *path, bool take_over,
                       struct campaign **live)
{
    struct campaign *campaign;
    int result = campaign_find(ctx, path, &campaign);
    if (result <= 0 || campaign_closed(campaign)) {
        if (result > 0)
            sweep(campaign);
        campaign_free(campaign);
        return result < 0 ? -1 : 0;
    }
    result = campaign_visit(campaign) < 0 ? -1 : is_live(campaign, path);
    if (result > 0) {
        *live = campaign;
        return 1;
    }
    if (result == 0 && campaign_retire(campaign, STOP_CANCELLED, "it was planned anew") < 0)
        result = -1;
    if (result < 0 && take_over) {
        sheaf_warn(ctx, "taking this run's jobs to have gone: %s", sheaf_error(ctx));
        sheaf_recover(ctx);
        result = campaign_close(campaign);
    } else if (result < 0) {
        sheaf_fail_within(ctx,
                          "cannot tell whether the %s jobs of %s have gone (if they have, add "
                          "--take-over)",
                          campaign->executor_name, path);
    }
    campaign_free(campaign);
    return result;
}

struct run *attach_to_campaign(struct campaign *campaign, const char *path, const struct key *keys,
                               uint32_t count)
{
    struct sheaf_ctx *ctx = campaign->ctx;
    /* Joining would run their setup line and load their plugins. */
    struct stat status;
    if (fstat(campaign->fd, &status) < 0 || status.st_uid != geteuid()) {
        sheaf_fail_system(ctx, 0, "%s is being run by another user", path);
        return NULL;
    }
    struct run *run = run_open(ctx, path, RUN_PLAN);
    if (run && !run_has_keys(run, keys, count))
        sheaf_fail_system(ctx, 0,
                          "the input has changed, but %s still has jobs on %s; wait for "
                          "them, or stop them with sheaf cancel",
                          path, campaign->executor_name);
    else if (run && campaign_join(campaign) == 0) {
        say("attached to this run's jobs on %s, which keep the settings that they were given",
            campaign->executor_name);
        return run;
    }
    run_free(run);
    return NULL;
}

/* As a flag takes it. */
static struct file_name as_flag(double seconds)
{
    return seconds >= 3600 && fmod(seconds, 3600) == 0 ? file_name("%gh", seconds / 3600)
           : seconds >= 10                             ? file_name("%.0fs", seconds)
                                                       : file_name("%.2gs", seconds);
}

void announce_goal(const struct planner *planner)
{
    const struct sheaf_ctx *run = settings(planner->ctx, SECTION_RUN);
    const struct sheaf_goal *goal = &planner->goal;
    SHEAF_AUTOTEXT struct sheaf_text chosen = {0};
    if (!sheaf_option_given(run, "slots"))
        sheaf_text_printf(&chosen, " -j %u", goal->slots);
    if (!sheaf_option_given(run, "job_cores") && goal->job_cores > 1)
        sheaf_text_printf(&chosen, " --job-cores %u", goal->job_cores);
    if (!sheaf_option_given(run, "overhead"))
        sheaf_text_printf(&chosen, " --overhead %s", as_flag(goal->overhead).text);
    if (!sheaf_option_given(run, "job_time") && goal->job_time > 0)
        sheaf_text_printf(&chosen, " --job-time %s", as_flag(goal->job_time).text);
    if (chosen.length > 0 && !chosen.failed)
        say("chose%s", chosen.data);
    if (planner->site.time_limit > 0 && goal->job_time > planner->site.time_limit)
        say("warning: --job-time is above the limit of %s that %s gives",
            sheaf_show_duration(planner->site.time_limit).text, sheaf_name(planner->executor));
}

static void report_submission(const struct steward *steward)
{
    const struct sheaf_plan *plan = steward->board.plan;
    const struct sheaf_prediction *prediction = sheaf_plan_prediction(plan);
    say("submitted %s worker%s to %s for %s bundle%s, with %s dispatch%s%s",
        sheaf_show_count(steward->submitted).text, plural(steward->submitted),
        steward->campaign->executor_name, sheaf_show_count(steward->board.count).text,
        plural(steward->board.count), plan->goal.dispatch == SHEAF_DISPATCH_PULL ? "pull" : "fixed",
        prediction ? "; predicted " : "",
        prediction ? sheaf_show_duration(prediction->makespan).text : "");
    if (steward->deferred > 0)
        say("the queue has no room for %s more; workers will submit them as it drains",
            sheaf_show_count(steward->deferred).text);
}

/* Nobody else would submit, so it waits until the queue takes at least one worker. */
static int submit_first(struct steward *steward)
{
    for (bool told = false; !stop_signal(); told = true, sleep(FULL_QUEUE_SECONDS)) {
        if (turn_look(&steward->turn) < 0 || steward_tend(steward) <= TEND_UNANSWERED)
            return -1;
        if (steward->submitted > 0 || steward->deferred == 0) {
            report_submission(steward);
            return 0;
        }
        if (!told)
            say("the queue is full; waiting for room");
    }
    return 0;
}

/* Leaves no part of a plan in the queue. The first failure stays on record. */
static void withdraw(struct campaign *campaign)
{
    char reason[MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "%s", sheaf_error(campaign->ctx));
    campaign->view.hurried = true;
    if (file_exists(campaign, "roster"))
        campaign_retire(campaign, STOP_FAULT, reason);
    else
        campaign_close(campaign);
}

struct campaign *submit_plan(const struct run *run, const struct planner *planner)
{
    struct campaign *campaign = campaign_create(run->ctx, run->path, sheaf_name(planner->executor),
                                                planner->site.allocation);
    if (!campaign)
        return NULL;
    struct steward steward;
    if (steward_init(&steward, campaign, run->plan) < 0 || submit_first(&steward) < 0) {
        withdraw(campaign);
        campaign_free(campaign);
        campaign = NULL;
    }
    steward_free(&steward);
    return campaign;
}

static void write_lines(struct sheaf_output *out, char *text)
{
    for (const char *line; (line = strsep(&text, "\n")) && (text || *line);) {
        write_printable(out, line);
        sheaf_output_text(out, "\n");
    }
}

static int write_submission(struct sheaf_output *out, const struct planner *planner,
                            const struct sheaf_plan *plan, const char *path)
{
    struct preview preview = {0};
    int result = batch_preview(planner->executor, planner->site.allocation, plan, path, &preview);
    const struct sheaf_prediction *prediction = sheaf_plan_prediction(plan);
    if (result == 0) {
        write_lines(out, preview.text.data);
        sheaf_output_printf(out, "\n# %s worker%s at first, for %s bundle%s",
                            sheaf_show_count(preview.workers).text, plural(preview.workers),
                            sheaf_show_count(sheaf_job_count(plan)).text,
                            plural(sheaf_job_count(plan)));
        if (preview.core_seconds > 0)
            sheaf_output_printf(out, "; %.2f core-hours requested", preview.core_seconds / 3600);
        if (prediction)
            sheaf_output_printf(out, "; %.2f core-hours predicted, ending in %s",
                                prediction->core_seconds / 3600,
                                sheaf_show_duration(prediction->makespan).text);
        sheaf_output_text(out, "\n");
    }
    sheaf_text_free(&preview.text);
    return result;
}

static void write_commands(struct sheaf_output *out, const struct sheaf_plan *plan)
{
    struct sheaf_span jobs = sheaf_plan_order(plan);
    for (uint32_t j = 0; j < jobs.count; j++) {
        struct sheaf_span tasks = sheaf_job_tasks(plan, jobs.at[j]);
        for (uint32_t i = 0; i < tasks.count; i++) {
            write_printable(out, sheaf_task_text(plan->flow, tasks.at[i], SHEAF_TASK_COMMAND));
            sheaf_output_text(out, "\n");
        }
    }
}

int show_dry_run(const struct planner *planner, const struct sheaf_plan *plan, const char *path)
{
    struct sheaf_output *out = sheaf_output_open(planner->ctx, "-");
    if (out && !planner->remote)
        write_commands(out, plan);
    if (out && (!planner->remote || write_submission(out, planner, plan, path) == 0))
        return sheaf_output_close(out);
    sheaf_output_discard(out);
    return -1;
}

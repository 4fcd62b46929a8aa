#include "cli/follow.h"
#include "cli/signals.h"
#include "core/base/system.h"
#include "engine/dispatch/steward.h"
#include "engine/rundir/checkpoint.h"
#include "engine/settings/settings.h"
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>

/* Seconds. Both kinds of look grow rarer as the wait grows longer. */
#define FIRST_READING 0.05
#define LONGEST_READING 2.0
#define READING_PER_WORKER 0.01
#define FIRST_QUESTION 2.0

struct follower {
    struct steward steward;
    struct run *run;
    struct watch *watch;
    const struct ownership *ownership;
    struct roster roster;     /* only its totals */
    struct sheaf_names *said; /* each thing is said once */
    int stop_fd;
    int64_t began;
    double ask_at;
    uint32_t departures; /* at the last question */
};

static double elapsed(const struct follower *self)
{
    return (double)(steady_clock() - self->began) / MICROSECONDS;
}

/* Returns 1 the first time that it is given this text. */
static int is_news(struct follower *self, const char *text)
{
    uint32_t known = sheaf_names_count(self->said);
    uint32_t code = sheaf_names_add(self->said, text, strlen(text));
    return code == SHEAF_NONE ? -1 : code == known;
}

static int report_holds(struct follower *self)
{
    const struct census *census = &self->steward.census;
    for (size_t i = 0; i < census->count; i++) {
        const struct sheaf_worker *worker = &census->workers[i];
        int news = worker->state == SHEAF_WORKER_HELD ? is_news(self, worker->reason) : 0;
        if (news < 0)
            return -1;
        if (news)
            say("warning: job %s is held: %s; waiting, until it starts or sheaf cancel",
                *worker->id ? worker->id : "to come", worker->reason);
    }
    return 0;
}

static int ask_scheduler(struct follower *self)
{
    struct campaign *campaign = self->steward.campaign;
    struct sheaf_ctx *ctx = campaign->ctx;
    enum tending result =
        turn_look(&self->steward.turn) < 0 ? TEND_FAILED : steward_tend(&self->steward);
    if (result == TEND_BUSY)
        return 0;
    double longest = sheaf_option_real(settings(ctx, SECTION_DISPATCH), "poll");
    self->ask_at = elapsed(self) + fmin(longest, FIRST_QUESTION + elapsed(self) / 2);
    self->departures = self->roster.departures;
    if (result == TEND_DONE)
        return report_holds(self);

    SHEAF_AUTOFREE char *error = sheaf_strdup(ctx, sheaf_error(ctx));
    if (!error)
        return -1;
    if (result == TEND_FAILED && census_live(&self->steward.census) == 0) {
        campaign_retire(campaign, STOP_FAULT, error);
        return -1;
    }
    /* The scheduler may come back, and the workers that there are may be enough. */
    sheaf_recover(ctx);
    int news = is_news(self, error);
    if (news > 0)
        say("warning: %s; still waiting", error);
    return news < 0 ? -1 : 0;
}

static int read_progress(struct follower *self)
{
    if (board_refresh(&self->steward.board) < 0 ||
        roster_call(self->steward.campaign, &self->roster) < 0 || run_read_journals(self->run) < 0)
        return -1;
    const struct census *census = &self->steward.census;
    uint32_t working = self->steward.board.held;
    struct file_name note = file_name("%u bundle%s running", working, working == 1 ? "" : "s");
    if (working == 0 && census->queued + census->held > 0)
        note = file_name("%u job%s queued%s", census->queued + census->held,
                         census->queued + census->held == 1 ? "" : "s",
                         census->held ? " or held" : "");
    watch_tick(self->watch, note.text);
    return 0;
}

static void rest(const struct follower *self)
{
    double seconds = fmin(FIRST_READING + elapsed(self) / 100, LONGEST_READING) +
                     READING_PER_WORKER * (self->roster.arrivals -
                                           fmin(self->roster.departures, self->roster.arrivals));
    poll(&(struct pollfd){self->stop_fd, POLLIN, 0}, 1, (int)(seconds * 1000));
}

static int conclude_finished(struct follower *self)
{
    struct sheaf_ctx *ctx = self->run->ctx;
    /* The results are all there, whatever the scheduler says. */
    if (campaign_wind_up(self->steward.campaign) < 0) {
        say("warning: %s", sheaf_error(ctx));
        sheaf_recover(ctx);
    }
    return run_fold_journals(self->run) < 0 || run_catch_up(self->run) < 0 ? -1 : RUNNER_FINISHED;
}

static int conclude_stopped(struct follower *self, enum stop_cause cause, const char *reason)
{
    struct campaign *campaign = self->steward.campaign;
    campaign->view.hurried = false;
    if (campaign_retire(campaign, cause, reason) < 0 || run_fold_journals(self->run) < 0)
        return -1;
    if (cause == STOP_FAULT)
        return sheaf_fail_system(campaign->ctx, 0, "%s", reason);
    if (cause == STOP_TASK_FAILED)
        return RUNNER_FAILED_FAST;
    stop_as_if(SIGTERM);
    return RUNNER_STOPPED;
}

static int wait_for_end(struct follower *self)
{
    struct campaign *campaign = self->steward.campaign;
    const struct board *board = &self->steward.board;
    for (; !stop_signal(); rest(self)) {
        SHEAF_AUTOTEXT struct sheaf_text reason = {0};
        int stopped = read_progress(self) < 0 ? -1 : campaign_stopped(campaign, &reason);
        if (stopped < 0 || !sheaf_text_get(campaign->ctx, &reason))
            return -1;
        if (board->done == board->count)
            return conclude_finished(self);
        if (stopped)
            return conclude_stopped(self, (enum stop_cause)stopped,
                                    sheaf_text_get(campaign->ctx, &reason));
        if (self->ownership && owner_must_stop(self->ownership))
            stop_as_if(SIGTERM);
        bool deserted = self->roster.departures == self->roster.arrivals &&
                        self->roster.departures != self->departures;
        if ((deserted || elapsed(self) >= self->ask_at) && ask_scheduler(self) < 0)
            return -1;
    }
    say("the jobs go on without this process; see sheaf status, or stop them with sheaf cancel");
    return RUNNER_STOPPED;
}

int follow_campaign(struct campaign *campaign, struct run *run, struct watch *watch,
                    const struct ownership *ownership)
{
    struct follower self = {
        .run = run,
        .watch = watch,
        .ownership = ownership,
        .said = sheaf_names_new(run->ctx),
        .stop_fd = stop_signals_catch(run->ctx),
        .began = steady_clock(),
        .ask_at = FIRST_QUESTION,
    };
    campaign->view.hurried = true;
    bool ready =
        self.said && self.stop_fd >= 0 && steward_init(&self.steward, campaign, run->plan) == 0;
    int end = ready ? wait_for_end(&self) : -1;
    steward_free(&self.steward);
    sheaf_names_free(self.said);
    return end;
}

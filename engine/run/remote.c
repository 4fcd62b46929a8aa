/* The back end that hands a plan to a scheduler, and follows its workers. They do not need it,
 * though it shares the reconciling with them. */
#include "core/base/printable.h"
#include "core/base/system.h"
#include "engine/dispatch/finale.h"
#include "engine/dispatch/reconcile.h"
#include "engine/dispatch/segment_file.h"
#include "engine/resources/need.h"
#include "engine/run/added/added.h"
#include "engine/run/queue_text.h"
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/measures.h"
#include "engine/rundir/store/stored.h"
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* Seconds. Both kinds of look grow rarer as the wait grows longer. */
#define FIRST_READING 0.05
#define LONGEST_READING 2.0
#define READING_PER_WORKER 0.01
#define FIRST_QUESTION 2.0
#define FULL_QUEUE_PAUSE 10.0

struct remote {
    struct sheaf_run *handle;
    char *executor, *allocation; /* of a campaign that is still to be made */
    struct offers offers;        /* likewise */
    struct misfits misfits;      /* that are still to be refused */
    struct campaign *campaign;
    struct job_table *table;
    struct reconciler reconciler;
    bool submitted;
    bool has_asked; /* the scheduler, since all of the plan was done */

    struct requested requested; /* only its totals */
    struct sheaf_names *said;   /* each thing is said once */
    int64_t began, due;         /* on steady_clock() */
    double ask_at;              /* seconds after it began */
    uint32_t departures;        /* at the last question */
    int64_t save_at;
    size_t growths_reported;
    bool starvation_reported;

    /* On attaching: the plan's tasks that had ended by the snapshot, until they are reported. */
    struct attempt *withheld;
    size_t withheld_count, withheld_capacity;
};

static double elapsed(const struct remote *self)
{
    return (double)(steady_clock() - self->began) / SHEAF_SECOND;
}

static int rest(struct remote *self, double seconds)
{
    self->due = steady_clock() + sheaf_microseconds(seconds);
    return SHEAF_RUN_GOING;
}

/* Returns 1 the first time that it is given this text. */
static int add_to_said(struct remote *self, const char *text)
{
    uint32_t known = sheaf_names_count(self->said);
    uint32_t code = sheaf_names_add(self->said, text, strlen(text));
    return code == SHEAF_NONE ? -1 : code == known;
}

/* Submitting. */

static void report_submission(const struct reconciler *reconciler)
{
    struct sheaf_ctx *ctx = reconciler->campaign->ctx;
    const struct job_table *table = reconciler->claims.table;
    bool is_predicted = table->makespan >= 0;
    uint32_t jobs = table->count;
    sheaf_note(ctx, "submitted %s worker%s to %s for %s bundle%s, with %s dispatch%s%s",
               sheaf_show_count(reconciler->submitted).text, plural(reconciler->submitted),
               reconciler->campaign->executor_name, sheaf_show_count(jobs).text, plural(jobs),
               table->goal.dispatch == SHEAF_DISPATCH_PULL ? "pull" : "fixed",
               is_predicted ? "; predicted " : "",
               is_predicted ? sheaf_show_duration(table->makespan).text : "");
    if (reconciler->standbys_submitted > 0)
        sheaf_note(ctx, "also submitted %u standby job%s, to start only if those leave work undone",
                   reconciler->standbys_submitted, plural(reconciler->standbys_submitted));
    if (reconciler->deferred > 0)
        sheaf_note(ctx,
                   "the queue has no room for %s more; workers will submit them as it drains, "
                   "or a waiting sheaf run if nodes may not submit",
                   sheaf_show_count(reconciler->deferred).text);
}

/* They are submitted whether or not the scheduler says more. */
static void report_worker_ids(struct campaign *campaign)
{
    struct workers workers = {0};
    SHEAF_AUTOTEXT struct sheaf_text ids = {0};
    if (workers_list(campaign, &workers, HURRIED) == 0)
        describe_worker_ids(&workers.listed, &ids);
    sheaf_recover(campaign->ctx);
    if (ids.length > 0 && !ids.failed)
        sheaf_note(campaign->ctx, "%s", ids.data);
    workers_free(&workers);
}

/* After a failure, which stays on record: leaves no part of the plan in the queue. If no worker was
 * ever accepted, the run is put back as it was. */
static int withdraw(struct remote *self)
{
    struct sheaf_run *handle = self->handle;
    struct campaign *campaign = self->campaign;
    struct isolated cause;
    context_adopt_failure(context_isolate(&cause, handle->ctx), handle->ctx);
    int retired = file_exists(campaign, "roster")
                      ? campaign_retire(campaign, STOP_FAULT, sheaf_error(&cause.ctx), HURRIED)
                      : campaign_close(campaign);
    if (retired >= 0 && !self->submitted && run_withdraw_plan(handle->run) > 0) {
        campaign_erase(handle->ctx, handle->path);
        charter_put_back(handle->ctx, handle->path, &handle->old_charter);
        forget_printed(handle);
    }
    sheaf_recover(handle->ctx);
    return context_adopt_failure(handle->ctx, &cause.ctx);
}

/* Workers need no owner, and another process may want to attach. But a sample's owner has the rest
 * to plan. */
static int start_following(struct remote *self)
{
    struct sheaf_run *handle = self->handle;
    self->submitted = true;
    self->began = steady_clock();
    self->ask_at = FIRST_QUESTION;
    self->save_at = self->began + SHORTEST_SAVE_PERIOD;
    if (!handle->sampling)
        handle_release(handle, true);
    return describe_workers(handle, self->campaign, &self->reconciler.workers);
}

static int store_jobs(struct remote *self)
{
    const struct run *run = self->handle->run;
    if (!(self->table = job_table_make(self->campaign, run->plan, &self->offers)) ||
        campaign_store_plan(self->campaign, run, self->table) < 0)
        return -1;
    return reconciler_init(&self->reconciler, self->campaign, self->table);
}

static int end_without_jobs(struct remote *self)
{
    struct run *run = self->handle->run;
    if (run_confirm_plan(run) < 0 || misfits_refuse(&self->misfits, run) < 0 ||
        run_checkpoint(run, NULL) < 0)
        return -1;
    return SHEAF_RUN_ENDED;
}

/* Nobody else would submit, so this is tried until the queue takes at least one worker. */
static int submit_first(struct remote *self)
{
    struct sheaf_run *handle = self->handle;
    bool first = !self->campaign;
    if (sheaf_job_count(handle->run->plan) == 0)
        return end_without_jobs(self);
    if (first) {
        self->campaign =
            campaign_create(handle->ctx, handle->path, self->executor, self->allocation);
        if (!self->campaign)
            return -1;
        if (store_jobs(self) < 0 || (!handle->sampling && finale_arrange(self->campaign) < 0))
            return withdraw(self);
    }
    if (look_and_reconcile(&self->reconciler, PATIENT) <= RECONCILE_UNANSWERED)
        return withdraw(self);
    if (self->reconciler.submitted == 0 && self->reconciler.deferred > 0) {
        if (first)
            sheaf_note(handle->ctx, "the queue is full; waiting for room");
        return rest(self, FULL_QUEUE_PAUSE);
    }
    if (misfits_refuse(&self->misfits, handle->run) < 0 || run_confirm_plan(handle->run) < 0)
        return withdraw(self);
    report_submission(&self->reconciler);
    report_worker_ids(self->campaign);
    return start_following(self) < 0 ? -1 : SHEAF_RUN_GOING;
}

/* Following. */

static int report_waits(struct remote *self)
{
    const struct worker_list *listed = &self->reconciler.workers.listed;
    for (const struct sheaf_worker *worker = listed->at; worker < listed->at + listed->count;
         worker++) {
        const char *what = unusual_wait(worker);
        int is_new = what ? add_to_said(self, worker->reason) : 0;
        if (is_new < 0)
            return -1;
        if (is_new)
            sheaf_warn(self->handle->ctx, "job %s %s: %s; waiting, until it starts or sheaf cancel",
                       id_to_show(worker), what, worker->reason);
    }
    return 0;
}

/* An attempt may also go on as a mere retry, with no more memory than before. */
static int64_t grown_after(const struct remote *self, const struct attempt *attempt)
{
    const struct run *run = self->handle->run;
    uint32_t job = sheaf_job_of(run->plan, attempt->task);
    struct kill kill = {.starved = attempt->result.peak_kib * INT64_C(1024), .count = 1};
    for (const struct attempt *other = run->starved; other < attempt; other++) {
        if (other->task != attempt->task)
            continue;
        kill.count++;
        kill.most_before = MAX(kill.most_before, other->result.peak_kib * INT64_C(1024));
    }
    if (job == SHEAF_NONE || !self->table->is_stored)
        return 0;
    struct need_settings settings = need_settings(self->campaign->ctx);
    return grown_memory(&settings, &self->table->offers.at[self->table->jobs[job].site], run->flow,
                        attempt->task, kill);
}

static void report_growth(struct remote *self)
{
    const struct run *run = self->handle->run;
    if (self->reconciler.claims.any_starved && !self->starvation_reported)
        sheaf_note(run->ctx, "a job was killed for memory; its tasks are run apart to find why");
    self->starvation_reported = self->reconciler.claims.any_starved;
    while (self->growths_reported < run->starved_count) {
        const struct attempt *kill = &run->starved[self->growths_reported++];
        SHEAF_AUTOTEXT struct sheaf_text text = {0};
        explain_growth(kill->result.peak_kib * INT64_C(1024), grown_after(self, kill), &text);
        if (!text.failed)
            sheaf_note(run->ctx, "task %s was %s%s", sheaf_task_id(run->flow, kill->task),
                       text.data,
                       self->growths_reported == MOST_STARVED ? "; sheaf logs shows any more" : "");
    }
}

static int ask_scheduler(struct remote *self)
{
    struct campaign *campaign = self->campaign;
    struct sheaf_ctx *ctx = campaign->ctx;
    const struct run *run = self->handle->run;
    struct pace *pace = &self->reconciler.pace;
    pace->task = task_pace(run, wall_clock()) / self->table->goal.job_cores;
    jobs_pace(run, wall_clock(), &pace->spent, &pace->expected);
    if ((pace->overhead = overhead_seen(run, NULL)) < 0)
        return -1;
    enum reconciled result = look_and_reconcile(&self->reconciler, HURRIED);
    if (result == RECONCILE_BUSY)
        return 0;
    self->ask_at =
        elapsed(self) + fmin(campaign->settings.poll, FIRST_QUESTION + elapsed(self) / 2);
    self->departures = self->requested.departures;
    if (result == RECONCILE_DONE) {
        self->has_asked = self->reconciler.claims.done == self->reconciler.claims.count;
        if (describe_workers(self->handle, campaign, &self->reconciler.workers) < 0)
            return -1;
        return report_waits(self);
    }
    if (result == RECONCILE_FAILED && workers_live(&self->reconciler.workers) == 0)
        return withdraw(self);

    /* The scheduler may come back, and the workers that there are may be enough. */
    char error[MESSAGE_SIZE];
    snprintf(error, sizeof error, "%s", sheaf_error(ctx));
    sheaf_recover(ctx);
    int is_new = add_to_said(self, error);
    if (is_new > 0)
        sheaf_warn(ctx, "%s; still waiting", error);
    return is_new < 0 ? -1 : 0;
}

/* Folds the journals into a snapshot. If another process has the directory, or has had it since,
 * or anything else is in the way, the next start does it. */
static void try_checkpoint(struct sheaf_run *handle)
{
    struct run *run = handle->run;
    struct ownership *ownership = owner_claim_briefly(handle->ctx, handle->path);
    if (ownership && run_is_latest(run) && end_all_survivors(run) == 0)
        run_checkpoint(run, NULL);
    owner_release(ownership);
    sheaf_recover(handle->ctx);
}

/* Workers of an older release could not read the snapshot. Of several followers, the first to save
 * goes on doing so. */
static void try_saving(struct remote *self)
{
    struct sheaf_run *handle = self->handle;
    struct run *run = handle->run;
    self->save_at = steady_clock() + SHORTEST_SAVE_PERIOD;
    if (run->version != STORED_VERSION || !run->has_news)
        return;
    struct ownership *brief = handle->ownership ? NULL : owner_claim_briefly(run->ctx, run->path);
    if ((brief || handle->ownership) && run_is_latest(run))
        self->save_at = run_save_progress(run);
    owner_release(brief);
    sheaf_recover(run->ctx);
}

/* An attached process reports all that the plan's tasks have done, as if it had been there. */
static int withhold_results(struct remote *self)
{
    struct run *run = self->handle->run;
    for (uint32_t task = 0; task < run->count; task++) {
        struct result *result = &run->results[task];
        if (!result_is_final(result) || result->runner < run->first_runner)
            continue;
        if (SHEAF_RESERVE(run->ctx, self->withheld, self->withheld_capacity,
                          self->withheld_count + 1) < 0)
            return -1;
        self->withheld[self->withheld_count++] = (struct attempt){task, *result};
        result->state = SHEAF_RUNNING;
    }
    return 0;
}

static int report_withheld(struct remote *self)
{
    for (size_t i = 0; i < self->withheld_count; i++)
        if (run_apply(self->handle->run, self->withheld[i].task, &self->withheld[i].result) < 0)
            return -1;
    self->withheld_count = 0;
    return 0;
}

static int conclude_ended(struct remote *self)
{
    struct sheaf_run *handle = self->handle;
    /* The results are all there, whatever the scheduler says. */
    if (campaign_close(self->campaign) < 0 || finale_see_out(self->campaign, handle->stop_fd) < 0 ||
        campaign_wind_up(self->campaign) < 0 || claims_sweep(&self->reconciler.claims) < 0) {
        sheaf_warn(handle->ctx, "%s", sheaf_error(handle->ctx));
        sheaf_recover(handle->ctx);
    }
    if (run_finish_journals(handle->run, false) < 0 || run_catch_up(handle->run) < 0)
        return -1;
    if (!handle->sampling && campaign_closed(self->campaign))
        try_checkpoint(handle);
    return SHEAF_RUN_ENDED;
}

static int conclude_stopped(struct remote *self, enum stop_cause cause, const char *reason)
{
    if (finale_see_out(self->campaign, self->handle->stop_fd) < 0 ||
        campaign_retire(self->campaign, cause, reason, PATIENT) < 0 ||
        run_finish_journals(self->handle->run, false) < 0)
        return -1;
    if (cause == STOP_FAULT)
        return sheaf_fail_system(self->handle->ctx, 0, "%s", reason);
    return cause == STOP_TASK_FAILED ? SHEAF_RUN_FAILED_FAST : SHEAF_RUN_CANCELLED;
}

static int follow(struct remote *self)
{
    struct sheaf_run *handle = self->handle;
    struct claims *claims = &self->reconciler.claims;
    const struct requested *requested = &self->requested;
    if (report_withheld(self) < 0 || claims_refresh(claims) < 0 ||
        requested_count_arrivals(self->campaign, &self->requested) < 0 ||
        run_read_journals(handle->run) < 0)
        return -1;
    handle->workers.jobs_running = claims->held;
    report_growth(self);
    /* Ending the campaign would end the added tasks that its workers are running. */
    if (claims->done == claims->count &&
        (!added_has_guests(handle->ctx, handle->path) ||
         (self->has_asked && self->reconciler.workers.running == 0)))
        return conclude_ended(self);

    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    int stopped = campaign_stopped(self->campaign, &text);
    const char *reason = sheaf_text_get(handle->ctx, &text);
    if (stopped < 0 || !reason)
        return -1;
    if (stopped)
        return conclude_stopped(self, (enum stop_cause)stopped, reason);

    if (steady_clock() >= self->save_at)
        try_saving(self);
    bool all_have_left =
        requested->departures == requested->arrivals && requested->departures != self->departures;
    if ((all_have_left || elapsed(self) >= self->ask_at) && ask_scheduler(self) < 0)
        return -1;
    uint32_t present = requested->arrivals - MIN(requested->departures, requested->arrivals);
    return rest(self, fmin(FIRST_READING + elapsed(self) / 100, LONGEST_READING) +
                          READING_PER_WORKER * present);
}

static int step_remote(void *state, int64_t until)
{
    struct remote *self = state;
    struct sheaf_run *handle = self->handle;
    if (self->submitted && handle->detach && !handle->sampling)
        return SHEAF_RUN_DETACHED;
    int64_t wait = MIN(until, self->due) - steady_clock();
    if (wait > 0)
        poll(&(struct pollfd){handle->stop_fd, POLLIN, 0}, 1, (int)((wait + 999) / 1000));
    if (handle->stop_asked)
        return SHEAF_RUN_STOPPED;
    if (steady_clock() < self->due)
        return SHEAF_RUN_GOING;
    if (handle->ownership && owner_must_stop(handle->ownership))
        return SHEAF_RUN_CANCELLED;
    return self->submitted ? follow(self) : submit_first(self);
}

static void close_remote(void *state)
{
    struct remote *self = state;
    reconciler_free(&self->reconciler);
    job_table_free(self->table);
    campaign_free(self->campaign);
    offers_free(&self->offers);
    misfits_free(&self->misfits);
    sheaf_names_free(self->said);
    free(self->withheld);
    free(self->executor);
    free(self->allocation);
    free(self);
}

static struct remote *remote_new(struct sheaf_run *handle)
{
    struct remote *self = sheaf_alloc(handle->ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    handle->backend = (struct backend){
        .step = step_remote, .close = close_remote, .state = self, .descriptor = handle->stop_fd};
    self->handle = handle;
    self->said = sheaf_names_new(handle->ctx);
    return self->said ? self : NULL;
}

int remote_open(struct sheaf_run *handle, const struct planner *planner, struct misfits *misfits)
{
    struct remote *self = remote_new(handle);
    if (!self)
        return -1;
    self->misfits = *misfits;
    *misfits = (struct misfits){0};
    offers_copy(handle->ctx, &self->offers, &planner->offers);
    self->executor = sheaf_strdup(handle->ctx, sheaf_name(planner->executor));
    if (planner->site.allocation)
        self->allocation = sheaf_strdup(handle->ctx, planner->site.allocation);
    return sheaf_fault(handle->ctx) ? -1 : 0;
}

int remote_attach(struct sheaf_run *handle, struct campaign *campaign)
{
    struct remote *self = remote_new(handle);
    if (!self) {
        campaign_free(campaign);
        return -1;
    }
    self->campaign = campaign;
    if (job_table_read(campaign, &self->table) == 0)
        self->table = job_table_make(campaign, handle->run->plan, NULL);
    if (!self->table || reconciler_init(&self->reconciler, campaign, self->table) < 0 ||
        withhold_results(self) < 0)
        return -1;
    return start_following(self);
}

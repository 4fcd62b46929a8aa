#include "engine/dispatch/worker.h"
#include "core/base/system.h"
#include "engine/dispatch/source.h"
#include <errno.h>
#include <math.h>
#include <sheaf/cost.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    ROSTER_SECONDS = 70, /* longer than an NFS client trusts its cache */
    TURN_PAUSE = 20000,
    PAUSE_PER_COLLEAGUE = 5000,
    LONGEST_PAUSE = 3 * MICROSECONDS,
};

struct worker {
    struct campaign *campaign;
    struct sheaf_self self;
    struct recruit recruit;
    int64_t born; /* on steady_clock() */
    bool ends_with_allocation;
    struct run *run;
    struct claims claims;
};

static int find_self(struct worker *worker, uint32_t number)
{
    struct campaign *campaign = worker->campaign;
    int result = campaign->ops->identify(campaign->executor, &campaign->view, &worker->self);
    if (plugin_result(campaign->executor, result) < 0)
        return -1;
    if (!worker->self.id || !*worker->self.id || strchr(worker->self.id, ' '))
        return plugin_invalid(campaign->executor, "a worker's id must be one word");

    struct roster roster = {0};
    for (int waited = 0; (result = roster_read(campaign, &roster)) == 0 && number >= roster.count &&
                         waited < ROSTER_SECONDS;
         waited++)
        sleep(1);
    if (result == 0 && number >= roster.count)
        result = sheaf_fail(campaign->ctx, "%s has no worker %u", campaign->path, number);
    if (result == 0)
        worker->recruit = roster.workers[number];
    free(roster.workers);
    return result;
}

/* A scheduler may drop variables on the way. What it or the site's setup has set, stays. */
static int restore_environment(const struct campaign *campaign)
{
    for (char **variable = campaign->environment; *variable; variable++) {
        size_t length = strcspn(*variable, "=");
        SHEAF_AUTOFREE char *name = sheaf_asprintf(campaign->ctx, "%.*s", (int)length, *variable);
        if (!name)
            return -1;
        if (length > 0 && (*variable)[length] && setenv(name, *variable + length + 1, false) < 0)
            return sheaf_fail_system(campaign->ctx, errno, "cannot set %s", name);
    }
    return 0;
}

/* Early enough to end the tasks and submit successors before the scheduler steps in. */
static int64_t choose_deadline(struct worker *worker)
{
    double granted = worker->self.time_left;
    if (granted <= 0 && !worker->campaign->view.allocation)
        granted = worker->recruit.shape.time;
    double seconds = granted > 0 ? granted - fmin(granted / 20, 60) : INFINITY;
    double limit = worker->run->plan->goal.job_time;
    if (limit > 0 && limit < seconds)
        seconds = limit;
    else
        worker->ends_with_allocation = worker->campaign->view.allocation;
    return isfinite(seconds) ? worker->born + sheaf_microseconds(seconds) : 0;
}

static uint32_t cores_of(const struct worker *worker)
{
    return worker->self.cores ? worker->self.cores : worker->recruit.shape.cores;
}

static int arrive(struct worker *worker, uint32_t number)
{
    struct claims *claims = &worker->claims;
    const struct sheaf_plan *plan = worker->run->plan;
    const char *host = worker->self.host ? worker->self.host : "";
    struct runner_record who = {.cores = cores_of(worker),
                                .queued = worker->self.attempt ? 0 : worker->recruit.queued};
    snprintf(who.host, sizeof who.host, "%s", host);
    snprintf(who.job, sizeof who.job, "%s", worker->self.id);
    if (steward_init(&claims->steward, worker->campaign, plan) < 0)
        return -1;
    claims->deadline = choose_deadline(worker);
    claims->picker = (struct picker){
        .board = &claims->steward.board,
        .needs = &claims->steward.needs,
        .self = worker->recruit,
        .host =
            plan->host_names ? sheaf_names_find(plan->host_names, host, strlen(host)) : SHEAF_NONE,
    };
    claims->claimant = (struct claimant){
        .run = worker->run,
        .journal = journal_create(worker->run, &who),
        .board = &claims->steward.board,
        .ticket = {.worker = number, .attempt = worker->self.attempt},
    };
    if (!claims->claimant.journal)
        return -1;
    struct ticket *ticket = &claims->claimant.ticket;
    snprintf(ticket->runner, sizeof ticket->runner, "%s", journal_name(claims->claimant.journal));
    snprintf(ticket->id, sizeof ticket->id, "%s", worker->self.id);
    claims->steward.self = ticket;
    return ticket_write(worker->campaign, ticket);
}

static int run_jobs(struct worker *worker, int stop_fd)
{
    const struct shape *asked = &worker->recruit.shape;
    bool allocated = worker->campaign->view.allocation;
    /* Where GPUs go unnamed, the job sees only its own, numbered from 0. */
    SHEAF_AUTOTEXT struct sheaf_text gpus = {0};
    for (uint32_t i = 0; i < asked->gpus; i++)
        sheaf_text_printf(&gpus, "%s%u", i ? "," : "", i);
    struct runner_setup setup = {
        .run = worker->run,
        .journal = worker->claims.claimant.journal,
        .source = claims_source(&worker->claims),
        .cores = cores_of(worker),
        .job_cores = cores_of(worker) > asked->cores || allocated
                         ? cores_of(worker)
                         : worker->run->plan->goal.job_cores,
        .memory =
            allocated || worker->self.memory > asked->memory ? worker->self.memory : asked->memory,
        .gpus = worker->self.gpus ? worker->self.gpus : sheaf_text_get(worker->run->ctx, &gpus),
        .deadline = worker->claims.deadline,
        .stop_fd = stop_fd,
        .tick = claims_tick,
        .tick_data = &worker->claims,
    };
    return setup.gpus ? runner_run(&setup) : -1;
}

/* A round counts against its job only if more time could not have been given. */
static enum claim_state verdict(const struct worker *worker, enum runner_end end)
{
    double limit = worker->run->plan->goal.job_time, had = worker->recruit.shape.time;
    bool could_have_more = had > 0 && (limit == 0 || had < limit);
    return worker->claims.finished > 0 || (end == RUNNER_OUT_OF_TIME && could_have_more)
               ? CLAIM_LEFT
               : CLAIM_LOST;
}

/* Waits for a turn that begins after this worker's departure. Whoever has it sees the campaign
 * without this worker, so of those that leave together at least one finds what is missing. */
static int see_to_successors(struct worker *worker, bool time_is_short)
{
    struct steward *steward = &worker->claims.steward;
    if (turn_look(&steward->turn) < 0)
        return -1;
    /* While many are still at work, one turn can serve several who leave. */
    useconds_t pause =
        (useconds_t)fmin((double)steward->board.held * PAUSE_PER_COLLEAGUE, LONGEST_PAUSE);
    for (;; pause = (useconds_t)fmin(pause * 1.5 + TURN_PAUSE, LONGEST_PAUSE)) {
        usleep(pause);
        int another_has = turn_look(&steward->turn);
        if (another_has != 0)
            return another_has < 0 ? -1 : 0;
        /* It cannot wait out the long turn of a submitter that may be dead. */
        if (time_is_short && steward->turn.phase == TURN_SUBMITTING)
            steward->turn.phase = TURN_ASKING;
        enum tending result = steward_tend(steward);
        if (result == TEND_DONE && steward->submitted == 0 && steward->deferred > 0 &&
            census_live(&steward->census) == 0)
            return sheaf_fail_system(worker->campaign->ctx, 0, "the queue is full");
        if (result != TEND_BUSY)
            return result == TEND_DONE ? 0 : -1;
    }
}

static int halt_campaign(struct campaign *campaign, enum stop_cause cause, const char *reason)
{
    return campaign_stop(campaign, cause, reason) < 0 ? -1 : campaign_cancel(campaign, NULL, 0);
}

static int depart(struct worker *worker, enum runner_end end)
{
    struct campaign *campaign = worker->campaign;
    struct claims *claims = &worker->claims;
    if (end == RUNNER_FAILED_FAST)
        return halt_campaign(campaign, STOP_TASK_FAILED, "a task failed");
    if (end == RUNNER_OUT_OF_TIME && worker->ends_with_allocation)
        return campaign_stop(campaign, STOP_FAULT,
                             "the allocation's time is up; run the same command again to go on");
    if (claims_release(claims, verdict(worker, end)) < 0 ||
        roster_depart(campaign, &claims->claimant.ticket) < 0)
        return -1;
    if (end == RUNNER_STOPPED &&
        !(campaign->ops->needs_successor && campaign->ops->needs_successor(campaign->executor)))
        return 0;
    if (see_to_successors(worker, end != RUNNER_FINISHED) == 0)
        return 0;
    sheaf_warn(campaign->ctx, "cannot see to successors: %s", sheaf_error(campaign->ctx));
    sheaf_recover(campaign->ctx);
    /* Having worked, it is worth starting again; and that cannot go on for ever. */
    const struct board *board = &claims->steward.board;
    bool work_remains = board->held + board->done < board->count;
    return claims->taken > 0 && work_remains && !campaign->view.allocation ? SHEAF_EXIT_AGAIN : 0;
}

/* Results that cannot be recorded are of no use, so such a fault ends the whole campaign. */
static int report_fault(struct worker *worker)
{
    struct sheaf_ctx *ctx = worker->campaign->ctx;
    char reason[MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "job %s: %.2000s", worker->self.id, sheaf_error(ctx));
    sheaf_warn(ctx, "stopping the run: %s", sheaf_error(ctx));
    halt_campaign(worker->campaign, STOP_FAULT, reason);
    return -1;
}

static int serve(struct worker *worker, uint32_t number, int stop_fd)
{
    struct campaign *campaign = worker->campaign;
    SHEAF_AUTOFREE char *run_path = sheaf_strdup(campaign->ctx, campaign->path);
    if (!run_path)
        return -1;
    for (int levels = 0; levels < 2 && strrchr(run_path, '/') > run_path; levels++)
        *strrchr(run_path, '/') = '\0';
    if (!(worker->run = run_open(campaign->ctx, run_path, RUN_PLAN)) ||
        find_self(worker, number) < 0)
        return -1;
    /* Only now: a campaign is over before its plan is replaced, so the one we have read is ours. */
    int stopped = campaign_stopped(campaign, NULL);
    if (stopped != STOP_NONE || campaign_closed(campaign) || !file_exists(campaign, "about"))
        return stopped < 0 ? -1 : 0;

    int end = restore_environment(campaign) < 0 || arrive(worker, number) < 0
                  ? -1
                  : run_jobs(worker, stop_fd);
    if (journal_close(worker->claims.claimant.journal) < 0 || end < 0)
        return report_fault(worker);
    return depart(worker, end);
}

int campaign_work(struct campaign *campaign, uint32_t number, int stop_fd)
{
    struct worker worker = {.campaign = campaign, .born = steady_clock()};
    campaign->view.hurried = true;
    int result = campaign_join(campaign) < 0 ? -1 : serve(&worker, number, stop_fd);
    claims_free(&worker.claims);
    run_free(worker.run);
    return result;
}

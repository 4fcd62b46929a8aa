#include "engine/dispatch/worker.h"
#include "core/base/system.h"
#include "engine/added/server.h"
#include "engine/dispatch/fault.h"
#include "engine/dispatch/finale.h"
#include "engine/dispatch/standby.h"
#include "engine/dispatch/worker_source.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    RECORD_SECONDS = 70, /* longer than an NFS client trusts its cache */
    LEASE_PAUSE = 20000,
    PAUSE_PER_COLLEAGUE = 5000,
    LONGEST_PAUSE = 3 * SHEAF_SECOND,
};

struct worker {
    struct campaign *campaign;
    struct arrival arrival;
    int64_t born; /* on steady_clock() */
    bool ends_with_allocation;
    bool has_arrived, has_strays; /* the latter: tasks that it could not end */
    struct job_table *table;
    struct segment_file *segments;
    struct ledger ledger;
    struct journal *journal;
    struct worker_source source;
    struct server *server;
    bool was_dismissed;
};

struct worker *worker_open(struct sheaf_ctx *ctx, const char *path, uint32_t number)
{
    struct worker *worker = sheaf_alloc(ctx, 1, sizeof *worker);
    if (!worker)
        return NULL;
    worker->born = steady_clock();
    worker->arrival.number = number;
    struct campaign *campaign = worker->campaign = campaign_open(ctx, path);
    if (campaign && campaign_join(campaign) == 0 &&
        campaign_identify(campaign, &worker->arrival.self) == 0)
        return worker;
    worker_free(worker);
    return NULL;
}

const struct sheaf_self *worker_self(const struct worker *worker)
{
    return &worker->arrival.self;
}

bool worker_was_dismissed(const struct worker *worker)
{
    return worker->was_dismissed;
}

void worker_free(struct worker *worker)
{
    if (!worker)
        return;
    worker_source_free(&worker->source);
    ledger_free(&worker->ledger);
    segment_file_close(worker->segments);
    job_table_free(worker->table);
    campaign_free(worker->campaign);
    free(worker);
}

static int read_own_request(struct worker *worker)
{
    struct campaign *campaign = worker->campaign;
    uint32_t number = worker->arrival.number;
    struct requested requested = {0};
    int result = requested_read(campaign, &requested);
    for (int waited = 0; result == 0 && number >= requested.count && waited < RECORD_SECONDS;
         waited++) {
        sleep(1);
        result = requested_read(campaign, &requested);
    }
    if (result == 0 &&
        (number >= requested.count || requested.at[number].size.site >= campaign->sites.count))
        result = sheaf_fail(campaign->ctx, "%s has no worker %u", campaign->path, number);
    if (result == 0)
        worker->arrival.requested = requested.at[number];
    free(requested.at);
    return result;
}

/* Early enough to end the tasks and submit successors before the scheduler steps in. */
static void choose_deadline(struct worker *worker)
{
    double granted = worker->arrival.self.time_left;
    if (granted <= 0 && !worker->campaign->allocation)
        granted = worker->arrival.requested.size.time;
    double seconds = granted > 0 ? usable_time(granted) : INFINITY;
    double limit = time_limit_at(worker->table, worker->arrival.requested.size.site);
    if (limit > 0 && limit < seconds)
        seconds = limit;
    else
        worker->ends_with_allocation = worker->campaign->allocation;
    worker->arrival.deadline = isfinite(seconds) ? worker->born + sheaf_microseconds(seconds) : 0;
}

static uint32_t cores_of(const struct arrival *arrival)
{
    return arrival->self.cores ? arrival->self.cores : arrival->requested.size.cores;
}

static const struct offer *offer_of(const struct worker *worker)
{
    return &worker->table->offers.at[worker->arrival.requested.size.site];
}

/* As far as the scheduler or the request says; 0 if neither does. */
static int64_t memory_of(const struct worker *worker)
{
    const struct arrival *arrival = &worker->arrival;
    if (arrival->self.memory > 0 || worker->campaign->allocation)
        return arrival->self.memory;
    return arrival->requested.size.memory;
}

/* It takes added tasks too. */
static int become_guest(struct worker *worker, const struct runner_record *who)
{
    const struct campaign *campaign = worker->campaign;
    const struct arrival *arrival = &worker->arrival;
    const struct worker_size *asked = &arrival->requested.size;
    struct server_setup setup = {
        .run_path = journal_run_path(worker->journal),
        .member = {.is_worker = true,
                   .is_guest = true,
                   .takes_any = campaign->allocation,
                   .shape = {who->cores, asked->gpus, asked->site, arrival->memory},
                   .number = arrival->number,
                   .attempt = arrival->self.attempt},
        .who = *who,
        .environment = campaign->environment,
        .sites = &campaign->sites,
        .program = campaign->program};
    snprintf(setup.member.id, sizeof setup.member.id, "%s", arrival->self.id);
    snprintf(setup.member.campaign, sizeof setup.member.campaign, "%s",
             campaign_view(campaign, HURRIED).name);
    if (!(worker->server = server_new(campaign->ctx, &setup)))
        return -1;
    server_set_plan(worker->server, worker->table->plan_id, journal_name(worker->journal));
    return 0;
}

static int arrive(struct worker *worker)
{
    struct arrival *arrival = &worker->arrival;
    const struct worker_size *asked = &arrival->requested.size;
    arrival->memory = memory_of(worker)
                          ? memory_of(worker)
                          : default_memory(offer_of(worker), asked->cores, asked->gpus);
    struct runner_record who = {.cores = cores_of(arrival),
                                .queued = arrival->self.attempt ? 0 : arrival->requested.queued};
    snprintf(who.host, sizeof who.host, "%s", arrival->self.host ? arrival->self.host : "");
    snprintf(who.worker_id, sizeof who.worker_id, "%s", arrival->self.id);
    choose_deadline(worker);
    if (campaign_restore_environment(worker->campaign) < 0 ||
        ledger_init(&worker->ledger, worker->campaign, worker->table) < 0 ||
        !(worker->journal = journal_create(worker->ledger.run, &who)) ||
        become_guest(worker, &who) < 0)
        return -1;
    struct workplace place = {worker->campaign, worker->table, worker->segments, &worker->ledger,
                              worker->journal};
    return worker_source_init(&worker->source, &place, arrival);
}

/* Returns a runner_state or -1. */
static int run_to_end(struct worker *worker, const struct runner_setup *setup)
{
    struct runner *runner = runner_new(setup);
    int state = runner ? RUNNER_BUSY : -1;
    while (state == RUNNER_BUSY) {
        state = runner_step(runner, INT64_MAX);
        int must_stop = state == RUNNER_BUSY ? worker_source_tick(&worker->source) : 0;
        if (must_stop < 0)
            state = -1;
        else if (must_stop)
            runner_stop(runner);
    }
    worker->has_strays = runner_close(runner) < 0;
    return worker->has_strays ? -1 : state;
}

static uint32_t planned_tasks(const struct job_table *table)
{
    return table->count ? table->jobs[table->count - 1].first + table->jobs[table->count - 1].tasks
                        : 0;
}

static int run_bundles(struct worker *worker, int stop_fd)
{
    struct sheaf_ctx *ctx = worker->campaign->ctx;
    const struct sheaf_self *self = &worker->arrival.self;
    const struct worker_size *asked = &worker->arrival.requested.size;
    bool in_allocation = worker->campaign->allocation;
    uint32_t cores = cores_of(&worker->arrival);
    bool has_spare_cores = cores > asked->cores || in_allocation ||
                           whole_node_for(offer_of(worker), asked->cores, asked->gpus, 0);
    /* Where GPUs go unnamed, the worker sees only its own, numbered from 0. */
    SHEAF_AUTOTEXT struct sheaf_text gpus = {0};
    for (uint32_t i = 0; i < asked->gpus; i++)
        sheaf_text_printf(&gpus, "%s%u", i ? "," : "", i);
    struct exec_settings settings = exec_settings(ctx);
    struct runner_setup setup = {
        .ctx = ctx,
        .settings = settings,
        .journal = worker->journal,
        .source = worker_source_for_runner(&worker->source),
        .added = server_source(worker->server),
        .environment = executor_prepare(worker->campaign->executor),
        .core_variables = self->core_variables,
        .most_tasks = worker->table->task_count,
        .failure_limit = failure_limit(&settings, planned_tasks(worker->table)),
        .cores = cores,
        .job_cores = has_spare_cores ? cores : worker->table->goal.job_cores,
        .memory = memory_of(worker),
        .grows = worker->table->is_stored,
        .offer = *offer_of(worker),
        .raised = &worker->source.reconciler.claims.raised,
        .may_leave = worker->table->is_stored && !in_allocation,
        .asked_memory = asked->memory,
        .gpus = self->gpus ? self->gpus : sheaf_text_get(ctx, &gpus),
        .deadline = worker->arrival.deadline,
        .stop_fd = stop_fd,
        .shares_signals = true,
        .warning_signal = self->warning_signal,
    };
    /* Tasks that state no memory share what there is, even if that is less than usual. */
    if (setup.memory > 0)
        setup.offer.core_memory = MIN(setup.offer.core_memory, setup.memory / cores);
    return setup.gpus && setup.environment ? run_to_end(worker, &setup) : -1;
}

/* A round counts against its job only if more time could not have been given. */
static enum claim_state verdict(const struct worker *worker, enum runner_state end)
{
    const struct worker_size *asked = &worker->arrival.requested.size;
    double limit = time_limit_at(worker->table, asked->site), had = asked->time;
    bool could_have_more = had > 0 && (limit == 0 || had < limit);
    if (worker->source.finished > 0 || (end == RUNNER_OUT_OF_TIME && could_have_more))
        return CLAIM_LEFT;
    bool preempted = end == RUNNER_STOPPED && executor_was_preempted(worker->campaign->executor);
    return preempted ? CLAIM_LEFT : CLAIM_LOST;
}

/* Waits for a lease that begins after this worker's departure. Whoever has it sees the campaign
 * without this worker, so of those that leave together at least one finds what is missing. */
static int see_to_successors(struct worker *worker)
{
    struct reconciler *reconciler = &worker->source.reconciler;
    background_free(worker->source.background);
    worker->source.background = NULL;
    worker_source_take_pace(&worker->source);
    if (lease_look(&reconciler->lease) < 0)
        return -1;
    /* While many are still at work, one lease can serve several who leave. */
    useconds_t pause =
        (useconds_t)fmin((double)reconciler->claims.held * PAUSE_PER_COLLEAGUE, LONGEST_PAUSE);
    for (;; pause = (useconds_t)fmin(pause * 1.5 + LEASE_PAUSE, LONGEST_PAUSE)) {
        usleep(pause);
        int another_has = lease_look(&reconciler->lease);
        if (another_has != 0)
            return another_has < 0 ? -1 : 0;
        enum reconciled result = reconcile(reconciler, HURRIED);
        if (result == RECONCILE_DONE && reconciler->submitted == 0 && reconciler->deferred > 0 &&
            workers_live(&reconciler->workers) == 0)
            return sheaf_fail_system(worker->campaign->ctx, 0, "the queue is full");
        if (result != RECONCILE_BUSY)
            return result == RECONCILE_DONE ? 0 : -1;
    }
}

static int halt_campaign(struct campaign *campaign, enum stop_cause cause, const char *reason)
{
    if (campaign_stop(campaign, cause, reason) < 0 || finale_perform(campaign) < 0)
        return -1;
    /* Otherwise it falls to the one that is performing it. */
    return finale_is_awaited(campaign) ? 0 : campaign_cancel(campaign, HURRIED);
}

static int depart(struct worker *worker, enum runner_state end)
{
    struct campaign *campaign = worker->campaign;
    if (end == RUNNER_FAILED_FAST)
        return halt_campaign(campaign, STOP_TASK_FAILED, "a task failed");
    if (end == RUNNER_OUT_OF_TIME && worker->ends_with_allocation)
        return campaign_stop(campaign, STOP_FAULT,
                             "the allocation's time is up; run the same command again to go on");
    if (worker->source.reconciler.self_is_gone) {
        sheaf_warn(campaign->ctx, "stopping, since the scheduler has given up on this job");
        return worker_source_depart(&worker->source, CLAIM_HELD);
    }
    /* Only later will the scheduler say whether it is to start again. */
    if (end == RUNNER_STOPPED && !executor_needs_successor(campaign->executor)) {
        worker->was_dismissed = true;
        if (ticket_mark_removed(campaign, &worker->source.claimant.ticket) < 0)
            return -1;
        return worker_source_depart(&worker->source,
                                    worker->source.finished > 0 ? CLAIM_LEFT : CLAIM_HELD);
    }
    enum claim_state state = verdict(worker, end);
    if (state == CLAIM_LOST && end == RUNNER_OUT_OF_TIME &&
        worker_source_note_late(&worker->source) < 0)
        return -1;
    if (worker_source_depart(&worker->source, state) < 0)
        return -1;
    if (see_to_successors(worker) == 0)
        return finale_perform(campaign);
    sheaf_warn(campaign->ctx, "cannot see to successors: %s", sheaf_error(campaign->ctx));
    sheaf_recover(campaign->ctx);
    /* Having worked, it is worth starting again; and that cannot go on for ever. */
    const struct claims *claims = &worker->source.reconciler.claims;
    bool work_remains = claims->held + claims->done < claims->count;
    return worker->source.taken > 0 && work_remains && !campaign->allocation ? SHEAF_EXIT_AGAIN : 0;
}

/* Hands its jobs back, with no blame on their tasks. Returns a fault_reach or -1. */
static int give_way(struct worker *worker, const char *reason)
{
    enum claim_state state = worker->has_strays ? CLAIM_HELD : CLAIM_LEFT;
    if (worker->has_arrived && worker_source_depart(&worker->source, state) < 0)
        return -1;
    return fault_record(worker->campaign, worker->table, worker->arrival.number, reason);
}

static int report_fault(struct worker *worker)
{
    struct sheaf_ctx *ctx = worker->campaign->ctx;
    const struct sheaf_self *self = &worker->arrival.self;
    char reason[MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "job %s%s%s: %.1500s", self->id, self->host ? " on " : "",
             self->host ? self->host : "", sheaf_error(ctx));
    /* Its successors would go wherever the path now leads. */
    if (campaign_is_displaced(worker->campaign))
        return -1;
    sheaf_recover(ctx);
    int reach = give_way(worker, reason);
    /* If not even that could be written, the disk is full for all, or this changes nothing. */
    if (reach < 0 || reach == FAULT_OF_ALL) {
        sheaf_warn(ctx, "stopping the run: %s", reason);
        halt_campaign(worker->campaign, STOP_FAULT, reason);
    } else if (reach == FAULT_OF_ONE && worker->has_arrived && see_to_successors(worker) < 0) {
        sheaf_warn(ctx, "cannot see to successors: %s", sheaf_error(ctx));
    }
    sheaf_recover(ctx);
    return sheaf_fail_system(ctx, 0, "%s", reason);
}

/* A campaign of release 1 has only the run's own plan. */
static int load_whole_plan(struct worker *worker)
{
    struct campaign *campaign = worker->campaign;
    SHEAF_AUTOFREE char *path = campaign_run_path(campaign);
    struct run *run = path ? run_open(campaign->ctx, path, RUN_PLAN) : NULL;
    if (run && (worker->table = job_table_make(campaign, run->plan, NULL)))
        worker->segments = segment_file_open(campaign, worker->table, run);
    run_free(run);
    return worker->segments ? 0 : -1;
}

static int load_jobs(struct worker *worker)
{
    int found = job_table_read(worker->campaign, &worker->table);
    if (found <= 0)
        return found < 0 ? -1 : load_whole_plan(worker);
    worker->segments = segment_file_open(worker->campaign, worker->table, NULL);
    return worker->segments ? 0 : -1;
}

int worker_serve(struct worker *worker, int stop_fd)
{
    struct campaign *campaign = worker->campaign;
    if (load_jobs(worker) < 0 || read_own_request(worker) < 0)
        return -1;
    /* Only now: a campaign is over before its plan is replaced, so the one we have read is ours. */
    int stopped = campaign_stopped(campaign, NULL);
    if (stopped != STOP_NONE || campaign_closed(campaign) || !file_exists(campaign, "about"))
        return stopped < 0 ? -1 : 0;
    int must_work =
        worker->arrival.requested.is_standby ? standby_wake(campaign, worker->table) : 1;
    if (must_work <= 0)
        return must_work;

    worker->has_arrived = arrive(worker) == 0;
    int end = worker->has_arrived ? run_bundles(worker, stop_fd) : -1;
    if (server_close(worker->server, false) < 0)
        end = -1;
    if (journal_close(worker->journal) < 0 || end < 0)
        return report_fault(worker);
    return depart(worker, end);
}

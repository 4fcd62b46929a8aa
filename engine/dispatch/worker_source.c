#include "engine/dispatch/worker_source.h"
#include "core/base/system.h"
#include "engine/dispatch/census.h"
#include "engine/dispatch/takeover.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define FAILURES "failures"

/* What all the workers together may read by listing the claims unprompted. */
enum { NAMES_PER_SECOND = 100000 };
enum { WATCH_MILLISECONDS = 500 };

int worker_source_init(struct worker_source *source, const struct workplace *place,
                       const struct arrival *arrival)
{
    struct campaign *campaign = place->campaign;
    struct sheaf_names *hosts = place->table->host_names;
    const char *host = arrival->self.host ? arrival->self.host : "";
    *source = (struct worker_source){
        .candidates = {.claims = &source->reconciler.claims,
                       .requests = &source->reconciler.requests,
                       .self = arrival->requested,
                       .host = hosts ? sheaf_names_find(hosts, host, strlen(host)) : SHEAF_NONE},
        .claimant = {.segments = place->segments,
                     .ledger = place->ledger,
                     .journal = place->journal,
                     .claims = &source->reconciler.claims,
                     .ticket = {.worker = arrival->number,
                                .attempt = arrival->self.attempt,
                                .memory = arrival->memory}},
        .deadline = arrival->deadline,
        .keeps_watch = arrival->self.keeps_watch,
    };
    struct ticket *ticket = &source->claimant.ticket;
    snprintf(ticket->runner, sizeof ticket->runner, "%s", journal_name(place->journal));
    snprintf(ticket->id, sizeof ticket->id, "%s", arrival->self.id);
    if (reconciler_init(&source->reconciler, campaign, place->table) < 0)
        return -1;
    source->reconciler.self = ticket;
    if (arrival->requested.queued > 0 && ticket->attempt == 0)
        source->reconciler.pace.overhead =
            (double)(wall_clock() - arrival->requested.queued) / SHEAF_SECOND;
    if (ticket_arrive(campaign, ticket) < 0)
        return -1;
    return ticket->attempt > 0 ? holdings_release_own(&source->reconciler.claims, ticket) : 0;
}

void worker_source_free(struct worker_source *source)
{
    background_free(source->background);
    reconciler_free(&source->reconciler);
    candidates_free(&source->candidates);
    free(source->held);
}

static int64_t overhead(const struct worker_source *source)
{
    return sheaf_microseconds(source->reconciler.claims.table->goal.overhead);
}

static int64_t refresh_period(const struct worker_source *source)
{
    const struct claims *claims = &source->reconciler.claims;
    return sheaf_microseconds((double)claims->table->goal.slots * claims->count * 2 /
                              NAMES_PER_SECOND);
}

static int refresh(struct worker_source *source)
{
    source->refreshed = steady_clock();
    return candidates_refresh(&source->candidates);
}

void worker_source_take_pace(struct worker_source *source)
{
    const struct job_table *table = source->reconciler.claims.table;
    double task = (double)source->busy / (double)MAX(source->tasks_done, 1);
    int64_t spent = source->busy, now = steady_clock();
    for (const struct held_job *held = source->held; held < source->held + source->held_count;
         held++) {
        task = fmax(task, (double)(now - held->since) / table->jobs[held->job].tasks);
        spent += now - held->since;
    }
    struct pace *pace = &source->reconciler.pace;
    pace->task = task / SHEAF_SECOND;
    pace->spent = (double)spent / SHEAF_SECOND;
    pace->expected = source->expected;
}

/* A worker goes on with its tasks even if it cannot reach the scheduler. */
static void try_to_reconcile(struct worker_source *source)
{
    struct sheaf_ctx *ctx = source->reconciler.campaign->ctx;
    worker_source_take_pace(source);
    if (!source->background)
        source->background = background_new(&source->reconciler);
    if (!source->background || background_start(source->background) < 0) {
        sheaf_warn(ctx, "%s", sheaf_error(ctx));
        sheaf_recover(ctx);
    }
    source->done_when_reconciled = source->reconciler.claims.done;
}

/* Returns 1 if it now holds one more job, or 0 if no candidate is left. */
static int claim_next(struct worker_source *source)
{
    struct claims *claims = &source->reconciler.claims;
    if (SHEAF_RESERVE(claims->campaign->ctx, source->held, source->held_capacity,
                      source->held_count + 1) < 0)
        return -1;
    int taken = 0;
    uint32_t job;
    struct blame blame;
    while (taken == 0 && (job = candidates_next(&source->candidates)) != SHEAF_NONE)
        taken = claimant_take(&source->claimant, job, &blame);
    if (taken > 0) {
        source->held[source->held_count++] = (struct held_job){
            .job = job, .round = claims->jobs[job].round, .blame = blame, .since = steady_clock()};
        source->taken++;
        source->expected += fmax(job_runtime(claims->table, job), 0);
    }
    if (taken > 0 && blame.was_starved && !source->has_met_starvation) {
        source->has_met_starvation = true;
        source->done_before_that = source->claimant.ledger->own_done;
    }
    return taken;
}

/* One that keeps watch still makes way for a worker that could take what it cannot. */
static int leave_or_watch(const struct worker_source *source, int *wait_ms)
{
    if (!source->keeps_watch || source->reconciler.claims.held == 0 ||
        source->candidates.lacks_size || source->candidates.lacks_time)
        return BUNDLE_NEVER;
    *wait_ms = (int)MAX(WATCH_MILLISECONDS, refresh_period(source) / 1000);
    return BUNDLE_LATER;
}

static int wait_or_leave(struct worker_source *source, int *wait_ms)
{
    struct idleness *idleness = &source->idleness;
    if (!source->candidates.any_open)
        return source->held_count > 0 ? BUNDLE_LATER : leave_or_watch(source, wait_ms);
    if (source->held_count > 0 || idleness->since == 0)
        idleness->since = steady_clock();
    if (source->held_count == 0 && !background_is_busy(source->background)) {
        int is_over =
            idleness_is_over(idleness, &source->candidates, source->claimant.ticket.worker);
        if (is_over != 0)
            return is_over < 0 ? -1 : leave_or_watch(source, wait_ms);
    }
    *wait_ms =
        (int)(idleness_next_pause(idleness, &source->reconciler.requests, refresh_period(source)) /
              1000);
    return BUNDLE_LATER;
}

/* Tries the candidates at hand, unless they are old, and then fresh ones. */
static int claim_any(struct worker_source *source)
{
    int64_t now = steady_clock();
    /* The first job is taken even if it cannot fit, so that its attempts are counted. */
    bool must_fit = source->taken > 0 && source->deadline;
    source->candidates.time_left =
        must_fit ? (double)(source->deadline - now) / SHEAF_SECOND : INFINITY;
    if (source->refreshed && now - source->refreshed <= MAX(refresh_period(source), SHEAF_SECOND)) {
        int taken = claim_next(source);
        if (taken != 0)
            return taken;
    }
    return refresh(source) < 0 ? -1 : claim_next(source);
}

/* After a kill for memory, and ever more rarely as they mount up. Tasks that finish after a whole
 * job was killed count as well, since their peaks may show that they only crowded each other. */
static int take_census_if_due(struct worker_source *source)
{
    const struct ledger *ledger = source->claimant.ledger;
    uint32_t news = ledger->own_kills;
    if (source->has_met_starvation)
        news += ledger->own_done - source->done_before_that;
    if (source->held_count == 0 || news <= source->news_polled + source->news_polled / 4)
        return 0;
    source->news_polled = news;
    return census_take(&source->claimant, source->held->job, source->held->round);
}

/* Returns a piece_offer or -1. */
static int next_piece(struct worker_source *source, struct bundle **bundle)
{
    int offer = PIECE_NONE;
    for (size_t i = 0; offer == PIECE_NONE && i < source->held_count; i++)
        offer = held_job_next(&source->held[i], &source->claimant, bundle);
    if (offer != PIECE_GIVEN || take_census_if_due(source) == 0)
        return offer;
    bundle_free(*bundle);
    return -1;
}

static int next_bundle(void *state, struct bundle **bundle, int *wait_ms)
{
    struct worker_source *source = state;
    int offer = next_piece(source, bundle);
    int taken = offer == PIECE_NONE ? claim_any(source) : 0;
    if (taken > 0) {
        source->idleness = (struct idleness){0};
        offer = next_piece(source, bundle);
    }
    if (offer < 0 || taken < 0)
        return -1;
    if (offer != PIECE_NONE)
        return offer == PIECE_GIVEN ? BUNDLE_GIVEN : BUNDLE_LATER;
    bool has_own_job = source->candidates.self.job != SHEAF_NONE;
    if (has_own_job && source->candidates.any_open && source->idleness.since == 0 &&
        !background_is_busy(source->background)) {
        /* The scheduler started us because our parents had ended, so one of them may have died. */
        if (lease_look(&source->reconciler.lease) < 0)
            return -1;
        try_to_reconcile(source);
    }
    return wait_or_leave(source, wait_ms);
}

static int bundle_finished(void *state, const struct bundle *bundle)
{
    struct worker_source *source = state;
    uint32_t job = bundle->job;
    size_t at = 0;
    while (source->held[at].job != job)
        at++;
    if (take_census_if_due(source) < 0)
        return -1;
    int is_over = held_job_finish(&source->held[at], &source->claimant, bundle);
    if (is_over <= 0)
        return is_over;
    source->busy += steady_clock() - source->held[at].since;
    source->tasks_done += source->reconciler.claims.table->jobs[job].tasks;
    source->held[at] = source->held[--source->held_count];
    source->finished++;
    source->idleness = (struct idleness){0};
    return candidates_add_children(&source->candidates, job);
}

/* Each runner's count is in the name of one file. */
static void add_failures(void *total, const char *name)
{
    *(int64_t *)total += take_number(&name);
}

static int64_t count_failures(void *state, uint32_t own)
{
    struct worker_source *source = state;
    struct campaign *campaign = source->reconciler.campaign;
    const char *runner = source->claimant.ticket.runner;
    struct file_name name = file_name(FAILURES "/%u.%s", own, runner);
    if (own == 1)
        mkdirat(campaign->fd, FAILURES, 0777);
    if (renameat(campaign->fd, file_name(FAILURES "/%u.%s", own - 1, runner).text, campaign->fd,
                 name.text) < 0 &&
        file_mark(campaign, name.text, "") < 0)
        return -1;
    int64_t total = 0;
    return file_list(campaign, FAILURES, add_failures, &total) < 0 ? -1 : total;
}

struct bundle_source worker_source_for_runner(struct worker_source *source)
{
    return (struct bundle_source){.next = next_bundle,
                                  .finished = bundle_finished,
                                  .count_failures = count_failures,
                                  .state = source};
}

/* Whether jobs that became ready are waiting while slots stand empty. */
static bool graph_has_widened(const struct worker_source *source)
{
    const struct claims *claims = &source->reconciler.claims;
    return claims->table->graph.edges > 0 && claims->done != source->done_when_reconciled &&
           claims->held < claims->table->goal.slots && candidates_remain(&source->candidates);
}

/* A worker of release 1 gives no notice before it takes a job. */
static bool was_given_up_for_dead(const struct worker_source *source)
{
    return source->held_count > 0 &&
           claims_was_lost(&source->reconciler.claims, source->held[0].job, source->held[0].round);
}

static void watch_for_notice(struct worker_source *source)
{
    int64_t now = steady_clock();
    if (source->held_count == 0 || now - source->watched < NOTICE_PERIOD)
        return;
    source->watched = now;
    if (ticket_has_notice(source->reconciler.campaign, &source->claimant.ticket))
        source->reconciler.self_is_gone = true;
}

static bool has_just_outgrown_plan(struct worker_source *source)
{
    const struct job_table *table = source->reconciler.claims.table;
    if (source->has_outgrown_plan || table->ceiling == table->goal.slots)
        return false;
    worker_source_take_pace(source);
    source->has_outgrown_plan = outlook_slots(table, source->reconciler.pace) > table->goal.slots;
    return source->has_outgrown_plan;
}

static int take_turn(struct worker_source *source)
{
    struct campaign *campaign = source->reconciler.campaign;
    int64_t now = steady_clock();
    int64_t interval = sheaf_microseconds(campaign->settings.poll);
    if (graph_has_widened(source))
        interval = MIN(interval, MAX(overhead(source) / 16, SHEAF_SECOND / 4));
    /* The job in hand may show that more workers are worth starting after all. */
    if (source->reconciler.withholds && source->held_count > 0)
        interval = MIN(interval, MAX((now - source->held->since) / 2, SHEAF_SECOND));
    if (has_just_outgrown_plan(source))
        interval = 0;
    if (source->looked != 0 && now - source->looked < interval)
        return 0;

    bool first = source->looked == 0;
    source->looked = now;
    int stopped = campaign_stopped(campaign, NULL);
    if (stopped != STOP_NONE || was_given_up_for_dead(source))
        return stopped < 0 ? -1 : 1;
    if (background_is_busy(source->background))
        return 0;
    int another_has = lease_look(&source->reconciler.lease);
    if (another_has == 0 && !first)
        try_to_reconcile(source);
    return another_has < 0 ? -1 : 0;
}

int worker_source_tick(struct worker_source *source)
{
    if (background_collect(source->background))
        source->refreshed = 0;
    watch_for_notice(source);
    if (take_census_if_due(source) < 0)
        return -1;
    return source->reconciler.self_is_gone ? 1 : take_turn(source);
}

int worker_source_depart(struct worker_source *source, enum claim_state state)
{
    for (; state != CLAIM_HELD && source->held_count > 0; source->held_count--) {
        const struct held_job *held = &source->held[source->held_count - 1];
        if (claims_mark(&source->reconciler.claims, held->job, held->round, state) < 0)
            return -1;
    }
    return ticket_depart(source->reconciler.campaign, &source->claimant.ticket);
}

int worker_source_note_late(struct worker_source *source)
{
    for (const struct held_job *held = source->held; held < source->held + source->held_count;
         held++)
        if (claims_note_cause(&source->reconciler.claims, held->job, held->round, ROUND_LATE) < 0)
            return -1;
    return 0;
}

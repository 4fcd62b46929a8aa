#include "engine/dispatch/claimant.h"
#include "engine/rundir/survivors.h"
#include <string.h>

static bool has_ended(const struct run *run, uint32_t task)
{
    return result_is_final(&run->results[task]);
}

static uint32_t count_unfinished(const struct run *run, uint32_t job)
{
    struct sheaf_span tasks = sheaf_job_tasks(run->plan, job);
    uint32_t count = 0;
    for (uint32_t i = 0; i < tasks.count; i++)
        count += !has_ended(run, tasks.at[i]);
    return count;
}

/* A worker that was killed along with its shepherds may have left tasks running here. */
static int end_survivors_of(const struct run *run, const char *runner_name)
{
    uint32_t runner = run_find_runner(run, runner_name);
    bool closed = runner != SHEAF_NONE && run->runners[runner].closed;
    return closed ? 0 : end_survivors(run, runner_name);
}

/* Reads the journal of each round of a job, and leaves the last one's ticket. A journal is synced
 * before its round is marked, so it is whole. Returns 1, or 0 if something cannot be seen yet. */
static int read_rounds(struct claimant *claimant, uint32_t job, struct ticket *ticket)
{
    uint32_t rounds = claims_next_round(claimant->claims, job);
    int seen = 1;
    for (uint32_t round = 0; seen > 0 && round < rounds; round++) {
        seen = ticket_read(claimant->claims, job, round, ticket);
        if (seen <= 0 || strcmp(ticket->runner, claimant->ticket.runner) == 0)
            continue;
        seen = run_read_journal(claimant->run, ticket->runner);
        if (seen > 0 && claims_is_open(claimant->claims, job) &&
            end_survivors_of(claimant->run, ticket->runner) < 0)
            return -1;
    }
    return seen;
}

static int read_parents(struct claimant *claimant, uint32_t job)
{
    struct sheaf_span parents = sheaf_job_parents(claimant->run->plan, job);
    struct ticket ticket;
    int seen = 1;
    for (uint32_t i = 0; seen > 0 && i < parents.count; i++) {
        struct claim *parent = &claimant->claims->jobs[parents.at[i]];
        /* One journal often answers for many parents. */
        if (!parent->read && count_unfinished(claimant->run, parents.at[i]) > 0)
            seen = read_rounds(claimant, parents.at[i], &ticket);
        parent->read = seen > 0;
    }
    return seen;
}

static bool was_cut_short(const struct run *run, uint32_t task)
{
    const struct result *result = &run->results[task];
    return !has_ended(run, task) && result->attempt > 0 && result->runner >= run->first_runner;
}

static int refuse(struct claimant *claimant, uint32_t task, const char *reason)
{
    return journal_refuse(claimant->journal, task, claimant->run->results[task].attempt + 1,
                          reason);
}

static int give_up(struct claimant *claimant, uint32_t job, uint32_t stalls)
{
    const struct run *run = claimant->run;
    double limit = run->plan->goal.job_time;
    SHEAF_AUTOFREE char *reason = sheaf_asprintf(
        run->ctx,
        "%u scheduler job%s in a row ended before this task did%s%s; if it needs longer raise "
        "--job-time, and if it needs more memory raise --memory",
        stalls, stalls == 1 ? "" : "s", limit > 0 ? ", under a time limit of " : "",
        limit > 0 ? sheaf_show_duration(limit).text : "");
    if (!reason)
        return -1;
    struct sheaf_span tasks = sheaf_job_tasks(run->plan, job);
    bool refused = false;
    for (uint32_t i = 0; i < tasks.count; i++) {
        if (!was_cut_short(run, tasks.at[i]))
            continue;
        if (refuse(claimant, tasks.at[i], reason) < 0)
            return -1;
        refused = true;
    }
    /* Workers that die before a task's start is on record must still run out of attempts. */
    for (uint32_t i = 0; !refused && i < tasks.count; i++)
        if (!has_ended(run, tasks.at[i]) && run_parents_done(run, tasks.at[i]))
            return refuse(claimant, tasks.at[i], reason);
    return 0;
}

int claimant_take(struct claimant *claimant, uint32_t job)
{
    struct claims *claims = claimant->claims;
    struct ticket last = {0}, ticket = claimant->ticket;
    int seen = read_parents(claimant, job);
    if (seen > 0)
        seen = read_rounds(claimant, job, &last);
    if (seen <= 0)
        return seen;

    ticket.unfinished = ticket.stalls = 0;
    if (claims_next_round(claims, job) > 0) {
        bool first = claims->jobs[job].round == 0;
        uint32_t before = first ? sheaf_job_tasks(claims->plan, job).count : last.unfinished;
        ticket.unfinished = count_unfinished(claimant->run, job);
        if (ticket.unfinished >= before)
            ticket.stalls = last.stalls + (claims->jobs[job].state == CLAIM_LOST);
    }
    if (ticket.unfinished != claimant->ticket.unfinished ||
        ticket.stalls != claimant->ticket.stalls) {
        if (ticket_write(claims->campaign, &ticket) < 0)
            return -1;
        claimant->ticket = ticket;
    }
    int claimed = claims_take(claims, job, &ticket);
    uint32_t attempts = claims->campaign->settings.attempts;
    if (claimed > 0 && ticket.stalls >= attempts && give_up(claimant, job, ticket.stalls) < 0)
        return -1;
    return claimed;
}

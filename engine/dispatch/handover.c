#include "engine/dispatch/handover.h"
#include "engine/settings/settings.h"
#include <string.h>

static bool has_ended(const struct run *run, uint32_t task)
{
    return run->results[task].state == TASK_DONE || run->results[task].state == TASK_FAILED;
}

static uint32_t count_unfinished(const struct run *run, uint32_t job)
{
    struct sheaf_span tasks = sheaf_job_tasks(run->plan, job);
    uint32_t count = 0;
    for (uint32_t i = 0; i < tasks.count; i++)
        count += !has_ended(run, tasks.at[i]);
    return count;
}

/* Reads the journal of each round of a job, and leaves the last one's ticket. A journal is synced
 * before its round is marked, so it is whole. Returns 1, or 0 if something cannot be seen yet. */
static int read_rounds(struct claimant *claimant, uint32_t job, struct ticket *ticket)
{
    uint32_t rounds = board_next_round(claimant->board, job);
    int seen = 1;
    for (uint32_t round = 0; seen > 0 && round < rounds; round++) {
        seen = ticket_read(claimant->board, job, round, ticket);
        if (seen > 0 && strcmp(ticket->runner, claimant->ticket.runner) != 0)
            seen = run_read_journal(claimant->run, ticket->runner);
    }
    return seen;
}

static int read_parents(struct claimant *claimant, uint32_t job)
{
    struct sheaf_span parents = sheaf_job_parents(claimant->run->plan, job);
    struct ticket ticket;
    int seen = 1;
    for (uint32_t i = 0; seen > 0 && i < parents.count; i++) {
        struct standing *parent = &claimant->board->jobs[parents.at[i]];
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
    return !has_ended(run, task) && result->attempt > 0 && !run->runners[result->runner].folded;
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
    struct sheaf_span tasks = sheaf_job_tasks(run->plan, job);
    uint32_t refused = 0, next = SHEAF_NONE, basis;
    for (uint32_t i = 0; reason && i < tasks.count; i++) {
        uint32_t task = tasks.at[i];
        if (next == SHEAF_NONE && !has_ended(run, task) && run_parents_done(run, task, &basis))
            next = task;
        if (was_cut_short(run, task) && ++refused &&
            journal_refuse(claimant->journal, task, reason) < 0)
            return -1;
    }
    if (!reason)
        return -1;
    /* Workers that die before a task's start is on record must still run out of attempts. */
    return refused == 0 && next != SHEAF_NONE ? journal_refuse(claimant->journal, next, reason) : 0;
}

int take_job(struct claimant *claimant, uint32_t job)
{
    struct board *board = claimant->board;
    struct ticket last = {0}, ticket = claimant->ticket;
    int seen = read_parents(claimant, job);
    if (seen > 0)
        seen = read_rounds(claimant, job, &last);
    if (seen <= 0)
        return seen;

    ticket.unfinished = ticket.stalls = 0;
    if (board_next_round(board, job) > 0) {
        bool first = board->jobs[job].round == 0;
        uint32_t before = first ? sheaf_job_tasks(board->plan, job).count : last.unfinished;
        ticket.unfinished = count_unfinished(claimant->run, job);
        if (ticket.unfinished >= before)
            ticket.stalls = last.stalls + (board->jobs[job].state == CLAIM_LOST);
    }
    if (ticket.unfinished != claimant->ticket.unfinished ||
        ticket.stalls != claimant->ticket.stalls) {
        if (ticket_write(board->campaign, &ticket) < 0)
            return -1;
        claimant->ticket = ticket;
    }
    int claimed = board_claim(board, job, &ticket);
    int64_t attempts =
        sheaf_option_integer(settings(claimant->run->ctx, SECTION_DISPATCH), "attempts");
    if (claimed > 0 && ticket.stalls >= attempts && give_up(claimant, job, ticket.stalls) < 0)
        return -1;
    return claimed;
}

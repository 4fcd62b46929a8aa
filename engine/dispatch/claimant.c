#include "engine/dispatch/claimant.h"
#include "engine/rundir/survivors.h"
#include <string.h>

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
    struct run *run = claimant->ledger->run;
    uint32_t rounds = claims_next_round(claimant->claims, job);
    int seen = 1;
    for (uint32_t round = 0; seen > 0 && round < rounds; round++) {
        seen = ticket_read(claimant->claims, job, round, ticket);
        if (seen <= 0 || strcmp(ticket->runner, claimant->ticket.runner) == 0)
            continue;
        seen = run_read_journal(run, ticket->runner);
        if (seen > 0 && claims_is_open(claimant->claims, job) &&
            end_survivors_of(run, ticket->runner) < 0)
            return -1;
    }
    return seen;
}

int claimant_learn(struct claimant *claimant, uint32_t job)
{
    struct claim *claim = &claimant->claims->jobs[job];
    int seen = claim->read ? 1 : read_rounds(claimant, job, &(struct ticket){0});
    claim->read = seen > 0;
    return seen;
}

static int find_standing(struct claimant *claimant, uint32_t job, struct standing *standing)
{
    struct piece piece;
    for (uint32_t offset = 0; offset < claimant->claims->table->jobs[job].tasks;
         offset += piece.count) {
        if (piece_read(claimant->segments, job, offset, &piece) < 0)
            return -1;
        for (uint32_t task = piece.first; task < piece.first + piece.count; task++) {
            struct ledger_entry entry = ledger_find(claimant->ledger, piece.segment->number[task]);
            standing->unfinished += !entry_is_final(entry);
            standing->cut_short += entry.is_cut_short;
        }
    }
    return 0;
}

int claimant_take(struct claimant *claimant, uint32_t job, struct blame *blame)
{
    struct claims *claims = claimant->claims;
    struct standing standing = {0};
    *blame = (struct blame){0};
    if (claims_next_round(claims, job) > 0) {
        struct ticket last = {0};
        int seen = read_rounds(claimant, job, &last);
        if (seen <= 0)
            return seen;
        if (find_standing(claimant, job, &standing) < 0)
            return -1;
        *blame = blame_find(claims, claimant->ledger, job, &last, standing);
    }
    struct ticket ticket = claimant->ticket;
    ticket.unfinished = standing.unfinished;
    ticket.stalls = blame->stalls;
    if (ticket.unfinished != claimant->ticket.unfinished ||
        ticket.stalls != claimant->ticket.stalls) {
        if (ticket_write(claims->campaign, &ticket) < 0)
            return -1;
        claimant->ticket = ticket;
    }
    return claims_take(claims, job, &ticket);
}

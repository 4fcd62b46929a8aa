#include "engine/dispatch/census.h"
#include "engine/rundir/layout.h"
#include <string.h>

enum {
    SAMPLE = 100000,  /* tasks */
    LEAST_VOTERS = 5, /* a few hungry tasks may just happen to come first */
};

static int read_sample(struct ledger *sample)
{
    SHEAF_AUTOFREE char *directory = run_path(sample->run, JOURNALS);
    struct sheaf_names *names = directory ? list_directory(sample->run->ctx, directory) : NULL;
    int result = names ? 0 : -1;
    sample->most = SAMPLE;
    for (uint32_t i = 0; result >= 0 && i < sheaf_names_count(names) && sample->count < SAMPLE; i++)
        result = run_read_journal(sample->run, sheaf_names_text(names, i));
    sheaf_names_free(names);
    return result < 0 ? -1 : 0;
}

/* A job's pieces are begun in order, so the first of which nothing is known is the end. */
static int poll_job(struct claimant *claimant, const struct ledger *sample, uint32_t job,
                    struct poll *poll)
{
    struct piece piece;
    bool any_known = true;
    for (uint32_t offset = 0; any_known && offset < claimant->claims->table->jobs[job].tasks;
         offset += piece.count) {
        if (piece_read(claimant->segments, job, offset, &piece) < 0)
            return -1;
        any_known = false;
        for (uint32_t task = piece.first; task < piece.first + piece.count; task++) {
            struct ledger_entry entry = ledger_find(sample, piece.segment->number[task]);
            any_known |= entry.attempt > 0;
            if ((entry.state == SHEAF_DONE || entry.kills > 0) &&
                poll_add(sample->run->ctx, poll, piece.segment->flow, task, entry_evidence(entry)) <
                    0)
                return -1;
        }
    }
    return 0;
}

static int announce(struct claims *claims, const struct poll *poll, uint32_t job, uint32_t round)
{
    for (uint32_t code = 0; code < sheaf_names_count(poll->kinds); code++) {
        const char *name = sheaf_names_text(poll->kinds, code);
        struct raised_kind kind = {kind_hash(name, strlen(name)), poll->most[code]};
        if (kind.most.peak > 0 && poll->voters[code] >= LEAST_VOTERS &&
            claims_note_kind(claims, job, round, kind) < 0)
            return -1;
    }
    return 0;
}

static int poll_sample(struct claimant *claimant, const struct ledger *sample, uint32_t job,
                       uint32_t round)
{
    struct claims *claims = claimant->claims;
    struct poll poll = {0};
    int result = claims_refresh(claims);
    for (uint32_t other = 0; result == 0 && other < claims->count; other++)
        if (claims->jobs[other].state != CLAIM_NONE)
            result = poll_job(claimant, sample, other, &poll);
    if (result == 0 && poll.kinds)
        result = poll_count(sample->run->ctx, &poll) < 0 ? -1 : announce(claims, &poll, job, round);
    poll_free(&poll);
    return result;
}

int census_take(struct claimant *claimant, uint32_t job, uint32_t round)
{
    struct ledger sample;
    int result = ledger_init(&sample, claimant->claims->campaign, claimant->claims->table);
    if (result == 0)
        result = journal_flush(claimant->journal) < 0 ? -1 : read_sample(&sample);
    if (result == 0 && sample.count >= LEAST_VOTERS)
        result = poll_sample(claimant, &sample, job, round);
    ledger_free(&sample);
    return result;
}

#include "engine/dispatch/takeover.h"
#include "core/base/system.h"
#include <string.h>
#include <unistd.h>

enum {
    /* For a worker to see its notice and to end tasks that ignore SIGTERM, with some to spare. */
    TIME_TO_STOP = NOTICE_PERIOD + 4 * SHEAF_SECOND,
    PAUSE = SHEAF_SECOND / 10,
};

int holdings_read(struct claims *claims, struct holdings *holdings)
{
    if (claims_refresh(claims) < 0 ||
        SHEAF_RESERVE(claims->campaign->ctx, holdings->at, holdings->capacity, claims->held) < 0)
        return -1;
    for (uint32_t job = 0; job < claims->count && holdings->count < claims->held; job++) {
        if (claims->jobs[job].state != CLAIM_HELD)
            continue;
        struct holding *holding = &holdings->at[holdings->count];
        *holding = (struct holding){.job = job, .round = claims->jobs[job].round};
        int found = ticket_read(claims, job, holding->round, &holding->ticket);
        if (found < 0)
            return -1;
        holdings->count += (size_t)found;
    }
    return 0;
}

static struct file_name notice_name(const struct ticket *ticket)
{
    return file_name("workers/notice.%s", ticket->runner);
}

bool ticket_has_notice(const struct campaign *campaign, const struct ticket *ticket)
{
    return file_exists(campaign, notice_name(ticket).text);
}

static bool is_current(const struct claims *claims, const struct holding *holding)
{
    const struct claim *claim = &claims->jobs[holding->job];
    return claim->state == CLAIM_HELD && claim->round == holding->round;
}

/* Whether the holder's job has gone, though neither it nor the scheduler vouches for its tasks. */
static bool may_be_stranded(const struct claims *claims, const struct holding *holding,
                            const struct workers *workers)
{
    const struct ticket *ticket = &holding->ticket;
    if (!is_current(claims, holding) || workers_include(workers, ticket))
        return false;
    const struct sheaf_worker *job = workers_find(workers, ticket);
    bool seen_to_end = job && job->state == SHEAF_WORKER_ENDED && job->attempt == ticket->attempt &&
                       job->fate != SHEAF_FATE_NODE_LOST;
    return !seen_to_end && !ticket_has_departed(claims->campaign, ticket);
}

/* Returns to how many holdings it gave notice. */
static int give_notice(struct claims *claims, const struct holdings *holdings,
                       const struct workers *workers)
{
    int count = 0;
    for (size_t i = 0; i < holdings->count; i++) {
        const struct holding *holding = &holdings->at[i];
        if (!may_be_stranded(claims, holding, workers))
            continue;
        if (file_mark(claims->campaign, notice_name(&holding->ticket).text, "") < 0)
            return -1;
        count++;
    }
    return count;
}

static int see_stranded_out(struct claims *claims, const struct holdings *holdings,
                            const struct workers *workers)
{
    int stranded = give_notice(claims, holdings, workers);
    if (stranded <= 0)
        return stranded;
    int64_t end = steady_clock() + TIME_TO_STOP;
    for (size_t i = 0; i < holdings->count; i++)
        while (may_be_stranded(claims, &holdings->at[i], workers) && steady_clock() < end)
            usleep(PAUSE);
    return claims_refresh(claims);
}

/* A job that the scheduler took away for reasons of its own is no fault of its tasks. */
static enum claim_state verdict_on(const struct ticket *ticket, const struct workers *workers)
{
    const struct sheaf_worker *job = workers_find(workers, ticket);
    bool restarted = job && job->attempt > ticket->attempt && job->state != SHEAF_WORKER_HELD;
    return restarted || (job && job->fate == SHEAF_FATE_PREEMPTED) ? CLAIM_LEFT : CLAIM_LOST;
}

static int release(struct claims *claims, const struct holding *holding,
                   const struct workers *workers)
{
    const struct sheaf_worker *job = workers_find(workers, &holding->ticket);
    /* Workers of release 1 would take a job that has grown, so their campaigns have none. */
    if (job && job->fate == SHEAF_FATE_OUT_OF_MEMORY && claims->table->is_stored &&
        claims_note_cause(claims, holding->job, holding->round, ROUND_STARVED) < 0)
        return -1;
    return claims_mark(claims, holding->job, holding->round, verdict_on(&holding->ticket, workers));
}

int holdings_release(struct claims *claims, struct holdings *holdings,
                     const struct workers *workers)
{
    if (claims_refresh(claims) < 0 || see_stranded_out(claims, holdings, workers) < 0)
        return -1;
    size_t standing = 0;
    for (size_t i = 0; i < holdings->count; i++) {
        const struct holding *h = &holdings->at[i];
        if (!is_current(claims, h))
            continue;
        if (workers_include(workers, &h->ticket))
            holdings->at[standing++] = *h;
        else if (release(claims, h, workers) < 0)
            return -1;
    }
    holdings->count = standing;
    return 0;
}

int holdings_release_own(struct claims *claims, const struct ticket *self)
{
    struct sheaf_worker job = {
        .number = self->worker, .attempt = self->attempt, .state = SHEAF_WORKER_RUNNING};
    memcpy(job.id, self->id, sizeof job.id);
    const struct workers known = {.listed = {&job, 1, 1}};
    struct holdings holdings = {0};
    int result = holdings_read(claims, &holdings);
    size_t own = 0;
    for (size_t i = 0; i < holdings.count; i++)
        if (workers_find(&known, &holdings.at[i].ticket))
            holdings.at[own++] = holdings.at[i];
    holdings.count = own;
    if (result == 0)
        result = holdings_release(claims, &holdings, &known);
    free(holdings.at);
    return result;
}

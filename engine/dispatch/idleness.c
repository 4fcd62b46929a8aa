#include "engine/dispatch/idleness.h"
#include "core/base/system.h"
#include "engine/dispatch/outlook.h"
#include "engine/dispatch/takeover.h"
#include <sheaf/cost.h>
#include <sys/param.h>

enum { FIRST_PAUSE = 20000, LONGEST_PAUSE = 10 * SHEAF_SECOND };

/* How many workers have a better right to stay: those at work, and idle ones with lower numbers. */
static int64_t count_seniors(struct claims *claims, const struct requested *requested,
                             uint32_t worker)
{
    struct holdings holdings = {0};
    SHEAF_AUTOFREE bool *is_senior =
        sheaf_alloc(claims->campaign->ctx, requested->count, sizeof(bool));
    int64_t count = is_senior ? holdings_read(claims, &holdings) : -1;
    for (size_t i = 0; count == 0 && i < holdings.count; i++)
        if (holdings.at[i].ticket.worker < requested->count)
            is_senior[holdings.at[i].ticket.worker] = true;
    free(holdings.at);
    for (uint32_t i = 0; count >= 0 && i < requested->count; i++)
        count +=
            is_senior[i] || (i < worker && requested->at[i].arrivals > requested->at[i].departures);
    return count;
}

/* Returns 1 if the others are enough for all that is left. */
static int is_surplus(struct claims *claims, uint32_t worker)
{
    int64_t width = outlook_width(claims);
    if (width < 0 || width >= claims->table->ceiling)
        return width < 0 ? -1 : 0;
    struct requested requested = {0};
    int64_t seniors = -1;
    if (requested_read(claims->campaign, &requested) == 0 &&
        requested_count_arrivals(claims->campaign, &requested) == 0)
        seniors = requested.arrivals - requested.departures > width
                      ? count_seniors(claims, &requested, worker)
                      : 0;
    free(requested.at);
    return seniors < 0 ? -1 : seniors >= width;
}

/* For the next job to be done. After that the estimates are no reason to hold cores. */
static int64_t longest_wait(const struct claims *claims)
{
    double longest = 0;
    for (uint32_t job = 0; job < claims->count; job++)
        if (claims->jobs[job].state != CLAIM_DONE && claims->jobs[job].waiting == 0)
            longest = MAX(longest, job_runtime(claims->table, job));
    return sheaf_microseconds(OVERDUE * longest + claims->table->goal.overhead);
}

int idleness_is_over(struct idleness *idleness, struct candidates *candidates, uint32_t worker)
{
    const struct requests *requests = candidates->requests;
    struct claims *claims = candidates->claims;
    if (requests->in_allocation)
        return 0;
    /* Its slot is wanted for a worker with more time. */
    if (claims->table->goal.dispatch == SHEAF_DISPATCH_PULL && candidates->lacks_time)
        return 1;
    /* It waits about as long as a new worker would take to start. */
    if (!requests->is_steady || candidates->lacks_size)
        return steady_clock() - idleness->since > sheaf_microseconds(claims->table->goal.overhead);
    if (idleness->needed_at == claims->done + 1)
        return steady_clock() > idleness->needed_until;
    idleness->needed_at = claims->done + 1;
    idleness->needed_until = steady_clock() + longest_wait(claims);
    return is_surplus(claims, worker);
}

/* A steady pool's prediction takes it that a ready job is noticed at once. */
int64_t idleness_next_pause(struct idleness *idleness, const struct requests *requests,
                            int64_t period)
{
    int64_t overhead = sheaf_microseconds(requests->table->goal.overhead);
    int64_t longest = MIN(MAX(overhead / 16, 5 * FIRST_PAUSE), LONGEST_PAUSE);
    int64_t longer = idleness->pause + idleness->pause / (requests->is_steady ? 16 : 2);
    idleness->pause = MIN(MAX(longer, FIRST_PAUSE), longest);
    return MAX(idleness->pause, MIN(period, 4 * longest));
}

#include "engine/rundir/measures.h"
#include <sheaf/cost.h>

static int ascending(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Of workers queued since then. Clocks may be a little off, so a wait can seem negative. */
static uint32_t gather_waits(const struct run *run, int64_t since, int64_t *waits)
{
    uint32_t count = 0;
    for (const struct runner_record *r = run->runners; r < run->runners + run->runner_count; r++)
        if (r->queued > 0 && r->queued >= since && r->started > r->queued)
            waits[count++] = r->started - r->queued;
    return count;
}

double overhead_seen(const struct run *run, uint32_t *count)
{
    SHEAF_AUTOFREE int64_t *waits = sheaf_alloc(run->ctx, run->runner_count, sizeof *waits);
    if (!waits)
        return -1;
    uint32_t seen = gather_waits(run, run->planned_at, waits);
    if (seen == 0)
        seen = gather_waits(run, 0, waits);
    if (count)
        *count = seen;
    qsort(waits, seen, sizeof *waits, ascending);
    int64_t median = seen > 0 ? waits[seen / 2] : 0;
    return (double)median / SHEAF_SECOND;
}

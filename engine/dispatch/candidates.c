#include "engine/dispatch/candidates.h"
#include <sys/param.h>

static bool may_take(const struct candidates *candidates, uint32_t job)
{
    return claims_is_open(candidates->claims, job) &&
           job_runtime(candidates->claims->table, job) <= candidates->time_left &&
           worker_may_take(candidates->requests, &candidates->self, candidates->host, job);
}

static enum rank rank_of(const struct candidates *candidates, uint32_t job)
{
    if (claims_next_round(candidates->claims, job) > 0)
        return RANK_LEFT;
    return job_lies_on(candidates->claims->table, job, candidates->host) ? RANK_OWN : RANK_OTHER;
}

static void note_hindrance(struct candidates *candidates, uint32_t job)
{
    if (!claims_is_ready(candidates->claims, job))
        return;
    if (worker_may_take(candidates->requests, &candidates->self, candidates->host, job))
        candidates->lacks_time = true;
    else
        candidates->lacks_size = true;
}

int candidates_refresh(struct candidates *candidates)
{
    struct claims *claims = candidates->claims;
    if (claims_refresh(claims) < 0)
        return -1;
    for (enum rank rank = 0; rank < RANKS; rank++)
        candidates->lists[rank].count = candidates->lists[rank].next = 0;
    candidates->readied.count = 0;
    candidates->any_open = candidates->lacks_time = candidates->lacks_size = false;
    for (uint32_t job = 0; job < claims->count; job++) {
        if (!may_take(candidates, job)) {
            note_hindrance(candidates, job);
            continue;
        }
        candidates->any_open = true;
        if (!claims_is_ready(claims, job))
            continue;
        struct job_list *list = &candidates->lists[rank_of(candidates, job)];
        if (SHEAF_RESERVE(claims->campaign->ctx, list->jobs, list->capacity, list->count + 1) < 0)
            return -1;
        list->jobs[list->count++] = job;
    }
    return 0;
}

int candidates_add_children(struct candidates *candidates, uint32_t job)
{
    struct sheaf_ctx *ctx = candidates->claims->campaign->ctx;
    struct sheaf_span children = job_children(candidates->claims->table, job);
    for (uint32_t i = 0; i < children.count; i++) {
        uint32_t child = children.at[i];
        if (claims_is_ready(candidates->claims, child) && may_take(candidates, child) &&
            sheaf_heap_push(ctx, &candidates->readied, rank_of(candidates, child), child) < 0)
            return -1;
    }
    return 0;
}

/* Workers claim in much the same order, so the claimed jobs lead the list. Doubling and halving
 * finds their end in a few looks, where trying each would cost every worker a look for every job.
 * One that is passed over by mistake turns up at the next refresh. */
static void skip_claimed(struct claims *claims, struct job_list *list)
{
    size_t low = list->next, high = low;
    for (size_t step = 1; high < list->count; step *= 2) {
        claims_probe(claims, list->jobs[high]);
        if (claims_is_open(claims, list->jobs[high]))
            break;
        low = high + 1;
        high += step;
    }
    for (high = MIN(high, list->count); low < high;) {
        size_t middle = (low + high) / 2;
        claims_probe(claims, list->jobs[middle]);
        if (claims_is_open(claims, list->jobs[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    list->next = low;
}

static uint32_t take_first(struct candidates *candidates)
{
    for (enum rank rank = 0; rank < RANKS; rank++) {
        struct job_list *list = &candidates->lists[rank];
        while (list->next < list->count && !may_take(candidates, list->jobs[list->next]))
            list->next++;
        skip_claimed(candidates->claims, list);
        uint32_t job = list->next < list->count ? list->jobs[list->next] : SHEAF_NONE;
        const struct sheaf_heap_entry *readied = candidates->readied.entries;
        if (candidates->readied.count > 0 && readied->key == rank && readied->item < job)
            return sheaf_heap_pop(&candidates->readied).item;
        if (job != SHEAF_NONE) {
            list->next++;
            return job;
        }
    }
    return SHEAF_NONE;
}

uint32_t candidates_next(struct candidates *candidates)
{
    uint32_t job = take_first(candidates);
    while (job != SHEAF_NONE && !may_take(candidates, job))
        job = take_first(candidates);
    return job;
}

bool candidates_remain(const struct candidates *candidates)
{
    for (enum rank rank = 0; rank < RANKS; rank++)
        if (candidates->lists[rank].next < candidates->lists[rank].count)
            return true;
    return candidates->readied.count > 0;
}

void candidates_free(struct candidates *candidates)
{
    for (enum rank rank = 0; rank < RANKS; rank++)
        free(candidates->lists[rank].jobs);
    free(candidates->readied.entries);
}

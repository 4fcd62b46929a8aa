/* Three ways to put independent units into jobs. */
#include "recipe.h"

enum {
    /* A pulled job holds this fraction of a worker's share of the work still to be dealt, so it
     * can take this many times longer than expected before it holds up the end. */
    SHRINKAGE = 4,
    /* And it is worth at least this many claims. */
    LEAST_CLAIMS = 10,
};

static int sort_heaviest_first(const struct packing *packing, struct batch batch)
{
    packing->p->steps += 8 * (int64_t)batch.count;
    return sheaf_sort(packing->p->ctx, batch.roots, batch.count, packing->weight, SHEAF_DESCENDING);
}

/* Heaviest first, each to the lightest job. Equal units go round the jobs in turn. */
int pack_balanced(const struct packing *packing, struct batch batch, uint32_t jobs)
{
    struct draft *draft = packing->draft;
    struct sheaf_heap lightest = {0};
    int result = sort_heaviest_first(packing, batch);
    for (uint32_t i = 0; i < batch.count && result == 0; i++) {
        int64_t weight = packing->weight[batch.roots[i]];
        struct sheaf_heap_entry job = {0, draft->jobs};
        if (lightest.count && i >= jobs && lightest.entries[0].key + weight <= packing->capacity)
            job = sheaf_heap_pop(&lightest);
        else
            draft->jobs++;
        draft->job_of[batch.roots[i]] = job.item;
        result = sheaf_heap_push(packing->p->ctx, &lightest, job.key + weight, job.item);
    }
    packing->p->steps += 8 * (int64_t)batch.count;
    free(lightest.entries);
    return result;
}

/* Moves units from the front of the batch to a new job, until it is nearest to `target`. */
static void fill_job(const struct packing *packing, struct batch *batch, int64_t target)
{
    uint32_t count = 0;
    int64_t load = 0;
    for (; count < batch->count; count++) {
        int64_t weight = packing->weight[batch->roots[count]];
        if (count >= packing->p->cores && load + weight / 2 > target)
            break;
        if (count && load + weight > packing->capacity)
            break;
        packing->draft->job_of[batch->roots[count]] = packing->draft->jobs;
        load += weight;
    }
    packing->draft->jobs++;
    *batch = (struct batch){batch->roots + count, batch->count - count, batch->weight - load};
}

/* Neighbours share a job, which then waits for few others. */
int pack_in_order(const struct packing *packing, struct batch batch, uint32_t jobs)
{
    while (batch.count) {
        fill_job(packing, &batch, batch.weight / jobs);
        jobs -= jobs > 1;
    }
    return 0;
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Strides through the batch by the golden ratio, so that any run of the result samples all of it
 * evenly. Slow tasks often sit together. */
static int stride(const struct packing *packing, struct batch batch)
{
    SHEAF_AUTOFREE uint32_t *roots = sheaf_alloc(packing->p->ctx, batch.count, sizeof *roots);
    if (!roots)
        return -1;
    uint32_t step = (uint32_t)(batch.count * 0.6180339887);
    while (common_divisor(batch.count, step) != 1)
        step++;
    for (uint32_t i = 0, from = 0; i < batch.count; i++, from = (from + step) % batch.count)
        roots[i] = batch.roots[from];
    for (uint32_t i = 0; i < batch.count; i++)
        batch.roots[i] = roots[i];
    return 0;
}

/* For workers that pull: large jobs first, and small ones to even out the end. */
int pack_shrinking(const struct packing *packing, struct batch batch, uint32_t workers)
{
    if (stride(packing, batch) < 0 ||
        (packing->p->timed && sort_heaviest_first(packing, batch) < 0))
        return -1;
    int64_t least = min(packing->p->overhead * LEAST_CLAIMS, batch.weight / workers);
    while (batch.count)
        fill_job(packing, &batch, max(batch.weight / workers / SHRINKAGE, least));
    return 0;
}

int share_jobs(struct problem *p, const struct batch *batches, uint32_t count, uint32_t jobs,
               uint32_t least, uint32_t *share)
{
    if (count == 1) {
        share[0] = (uint32_t)max(least, min(jobs, batches[0].count));
        return 0;
    }
    /* Each further job goes to the batch whose jobs would be heaviest without it. */
    struct sheaf_heap heaviest = {0};
    int result = 0;
    for (uint32_t i = 0; i < count && result == 0; i++) {
        share[i] = least;
        jobs -= (uint32_t)min(jobs, least);
        if (least < batches[i].count)
            result = sheaf_heap_push(p->ctx, &heaviest, -batches[i].weight * (least ? 1 : 2), i);
    }
    for (; jobs && heaviest.count && result == 0; jobs--) {
        uint32_t i = sheaf_heap_pop(&heaviest).item;
        if (++share[i] < batches[i].count)
            result = sheaf_heap_push(p->ctx, &heaviest, -batches[i].weight / share[i], i);
    }
    free(heaviest.entries);
    return result;
}

#include "engine/learn/past.h"
#include <sys/param.h>

int past_open(struct past *past, const struct run *run)
{
    *past = (struct past){run, sheaf_alloc(run->ctx, run->earlier_count, sizeof *past->order),
                          run->earlier_count};
    SHEAF_AUTOFREE int64_t *task = sheaf_alloc(run->ctx, past->count, sizeof *task);
    if (!past->order || !task)
        return -1;
    for (uint32_t i = 0; i < past->count; i++) {
        past->order[i] = i;
        task[i] = run->earlier[i].task;
    }
    return sheaf_sort(run->ctx, past->order, past->count, task, SHEAF_ASCENDING);
}

/* A task's attempts, from 0, in no set order; then NULL. */
static const struct result *past_attempt(const struct past *past, uint32_t task, size_t index)
{
    const struct run *run = past->run;
    if (index == 0)
        return run->results[task].attempt ? &run->results[task] : NULL;
    size_t low = 0;
    for (size_t high = past->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (run->earlier[past->order[middle]].task < task)
            low = middle + 1;
        else
            high = middle;
    }
    low += index - 1;
    bool found = low < past->count && run->earlier[past->order[low]].task == task;
    return found ? &run->earlier[past->order[low]].result : NULL;
}

struct evidence past_evidence(const struct past *past, uint32_t task)
{
    struct evidence evidence = {0};
    const struct result *attempt;
    for (size_t i = 0; (attempt = past_attempt(past, task, i)); i++) {
        int64_t peak = attempt->peak_kib * INT64_C(1024);
        bool starved = attempt->ending == SHEAF_ENDING_MEMORY &&
                       *past->run->runners[attempt->runner].worker_id;
        evidence.peak = MAX(evidence.peak, peak);
        evidence.starved = MAX(evidence.starved, starved ? peak : 0);
    }
    return evidence;
}

#include "engine/resources/pool.h"
#include <math.h>
#include <sys/param.h>

/* Asking for none gets the site's default, which only a request that is known to be as great can
 * stand in for. */
static bool has_memory(const struct offer *offer, struct job_size worker, struct job_size job)
{
    if (job.memory > 0 || worker.memory == 0)
        return worker.memory >= job.memory;
    int64_t usual = default_memory(offer, job.cores, job.gpus);
    return usual > 0 && worker.memory >= usual;
}

/* A worker with GPUs is too dear to spend on a job that needs none. */
bool size_serves(const struct offers *offers, struct job_size worker, struct job_size job)
{
    return worker.site == job.site && worker.cores >= job.cores &&
           has_memory(&offers->at[job.site], worker, job) &&
           (job.gpus ? worker.gpus >= job.gpus : worker.gpus == 0);
}

uint32_t jobs_at_once(struct job_size size)
{
    return MAX(1, size.cores / MAX(size.used_cores, 1));
}

uint32_t size_classes_find(const struct size_classes *classes, struct job_size size)
{
    for (uint32_t i = 0; i < classes->count; i++) {
        const struct job_size *class = &classes->at[i];
        if (class->site == size.site && class->cores == size.cores && class->gpus == size.gpus &&
            ilogb((double)class->memory + 1) == ilogb((double)size.memory + 1))
            return i;
    }
    return SHEAF_NONE;
}

uint32_t size_classes_add(struct sheaf_ctx *ctx, struct size_classes *classes, struct job_size size)
{
    uint32_t class = size_classes_find(classes, size);
    if (class != SHEAF_NONE) {
        classes->at[class].memory = MAX(classes->at[class].memory, size.memory);
        return class;
    }
    if (SHEAF_RESERVE(ctx, classes->at, classes->capacity, classes->count + 1) < 0)
        return SHEAF_NONE;
    classes->at[classes->count] = size;
    return (uint32_t)classes->count++;
}

/* The rest is for ending its tasks and submitting successors. */
double usable_time(double granted)
{
    return granted - fmin(granted / 20, 60);
}

/* While k of them start, the others do live * overhead of the work. Then live + k share the rest,
 * and a share must come to one overhead. */
uint32_t workers_worth_starting(double work, double overhead, uint32_t live)
{
    double worth = overhead > 0 ? work / overhead - 2.0 * live : INFINITY;
    return (uint32_t)fmin(fmax(worth, live == 0), UINT32_MAX);
}

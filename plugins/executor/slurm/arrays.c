#include "arrays.h"
#include <string.h>

/* Past this many calls of sbatch, exact dependencies and then times give way to fewer arrays. */
enum { MANY_ARRAYS = 200 };
/* Past this many elements, a dependency names their whole array; an argument's length is limited.
 */
enum { MANY_ELEMENTS = 16 };
/* No job of an array asks for more than this many times what it needs. */
#define SLACK 1.5

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_span(struct sheaf_span a, struct sheaf_span b)
{
    return a.count == b.count && (!a.count || memcmp(a.at, b.at, a.count * sizeof *a.at) == 0);
}

static bool waits_within(const struct sheaf_request *request, uint32_t first)
{
    for (uint32_t i = 0; i < request->after.count; i++)
        if (request->after.at[i] >= first)
            return true;
    return false;
}

/* The values seen so far, to be covered by the greatest. */
struct spread {
    double least, greatest;
};

static bool widen(struct spread *spread, double value)
{
    spread->least = value < spread->least ? value : spread->least;
    spread->greatest = value > spread->greatest ? value : spread->greatest;
    return spread->greatest <= spread->least * SLACK;
}

/* The longest run of requests from `first` that can share an array. */
static struct array gather(const struct arrays *arrays, uint32_t first, uint32_t most)
{
    const struct sheaf_batch *batch = arrays->batch;
    const struct sheaf_request *head = batch->requests[first];
    struct array array = {.first = first, .count = 1, .shape = *head};
    struct spread time = {head->time, head->time};
    struct spread memory = {(double)head->memory, (double)head->memory};
    for (;
         array.count < most && array.count < arrays->max_size && first + array.count < batch->count;
         array.count++) {
        const struct sheaf_request *next = batch->requests[first + array.count];
        if (next->cores != head->cores || next->gpus != head->gpus ||
            !same_text(next->host, head->host) ||
            (arrays->grain > EXACT ? waits_within(next, first)
                                   : !same_span(next->after, head->after)) ||
            (!widen(&time, next->time) && (arrays->grain < ANY_TIME || time.least == 0)) ||
            !widen(&memory, (double)next->memory))
            break;
        array.shape.time = time.greatest;
        array.shape.memory = (int64_t)memory.greatest;
    }
    return array;
}

static uint32_t count_arrays(const struct arrays *arrays)
{
    uint32_t count = 0;
    for (uint32_t first = 0; first < arrays->batch->count; count++)
        first += gather(arrays, first, UINT32_MAX).count;
    return count;
}

int arrays_begin(struct sheaf_ctx *ctx, struct arrays *arrays, const struct sheaf_batch *batch,
                 uint32_t max_size)
{
    *arrays = (struct arrays){.batch = batch, .max_size = max_size};
    while (arrays->grain < ANY_TIME && count_arrays(arrays) > MANY_ARRAYS)
        arrays->grain++;
    arrays->lane_count = batch->slots < batch->count ? batch->slots : 0;

    arrays->at = sheaf_alloc(ctx, batch->count, sizeof *arrays->at);
    arrays->ends_at = sheaf_alloc(ctx, batch->count, sizeof *arrays->ends_at);
    arrays->awaited = sheaf_alloc(ctx, batch->count, sizeof *arrays->awaited);
    arrays->lanes = sheaf_alloc(ctx, arrays->lane_count, sizeof *arrays->lanes);
    return arrays->at && arrays->ends_at && arrays->awaited && arrays->lanes ? 0 : -1;
}

void arrays_free(struct arrays *arrays)
{
    free(arrays->at);
    free(arrays->ends_at);
    free(arrays->awaited);
    free(arrays->lanes);
}

/* When the last request that the array waits for should end. */
static double ready_at(const struct arrays *arrays, const struct array *array)
{
    double ready = 0;
    for (uint32_t r = array->first; r < array->first + array->count; r++) {
        struct sheaf_span after = arrays->batch->requests[r]->after;
        for (uint32_t i = 0; i < after.count; i++)
            if (arrays->ends_at[after.at[i]] > ready)
                ready = arrays->ends_at[after.at[i]];
    }
    return ready;
}

/* Lanes that are free in time come first, the last freed leading so that the others stay open to
 * arrays that are ready sooner. The rest follow as they come free. */
static int by_fit(const void *left, const void *right, void *ready_time)
{
    double a = ((const struct lane *)left)->free_at, b = ((const struct lane *)right)->free_at;
    double ready = *(double *)ready_time;
    int order = (a > b) - (a < b);
    return a <= ready && b <= ready ? -order : order;
}

static void write_dependency(const struct arrays *arrays, struct sheaf_text *dependency)
{
    for (uint32_t a = 0; a < arrays->count; a++) {
        const struct array *array = &arrays->at[a];
        const uint32_t *awaited = arrays->awaited + array->first;
        uint32_t elements = 0;
        for (uint32_t i = 0; i < array->count; i++)
            elements += awaited[i] == arrays->proposals;
        if (elements == array->count || elements > MANY_ELEMENTS)
            sheaf_text_printf(dependency, ":%s", array->id);
        else
            for (uint32_t i = 0; elements && i < array->count; i++)
                if (awaited[i] == arrays->proposals)
                    sheaf_text_printf(dependency, ":%s_%u", array->id, i);
    }
}

struct array *arrays_propose(struct arrays *arrays, uint32_t most, struct sheaf_text *dependency)
{
    struct array *array = &arrays->at[arrays->count];
    *array = gather(arrays, arrays->taken, most);
    uint32_t lanes = arrays->lane_count;
    array->throttle = lanes && lanes < array->count ? lanes : array->count;

    uint32_t proposal = ++arrays->proposals;
    for (uint32_t r = array->first; r < array->first + array->count; r++) {
        struct sheaf_span after = arrays->batch->requests[r]->after;
        for (uint32_t i = 0; i < after.count; i++)
            arrays->awaited[after.at[i]] = proposal;
    }
    double ready = ready_at(arrays, array);
    qsort_r(arrays->lanes, lanes, sizeof *arrays->lanes, by_fit, &ready);
    for (uint32_t l = 0; lanes && l < array->throttle; l++)
        for (uint32_t i = 0; i < arrays->lanes[l].count; i++)
            arrays->awaited[arrays->lanes[l].first + i] = proposal;
    write_dependency(arrays, dependency);
    return array;
}

void arrays_accept(struct arrays *arrays)
{
    const struct array *array = &arrays->at[arrays->count];
    uint32_t lanes = arrays->lane_count ? array->throttle : 0;
    double start = ready_at(arrays, array), end = 0;
    for (uint32_t l = 0; l < lanes; l++)
        start = arrays->lanes[l].free_at > start ? arrays->lanes[l].free_at : start;

    for (uint32_t i = 0; i < array->count; i++) {
        uint32_t r = array->first + i;
        double begins = i < array->throttle ? start : arrays->ends_at[r - array->throttle];
        arrays->ends_at[r] = begins + arrays->batch->requests[r]->runtime;
        end = arrays->ends_at[r] > end ? arrays->ends_at[r] : end;
    }
    /* In a throttled array any element may be the last in a lane. */
    for (uint32_t l = 0; l < lanes; l++)
        arrays->lanes[l] = lanes < array->count ? (struct lane){end, array->first, array->count}
                                                : (struct lane){arrays->ends_at[array->first + l],
                                                                array->first + l, 1};
    arrays->taken += array->count;
    arrays->count++;
}

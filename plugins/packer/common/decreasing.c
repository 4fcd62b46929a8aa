#include "decreasing.h"

uint32_t *heaviest_first(struct sheaf_ctx *ctx, size_t count, const int64_t *weight)
{
    uint32_t *items = sheaf_alloc(ctx, count, sizeof *items);
    if (!items)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        items[i] = i;
    if (sheaf_sort(ctx, items, count, weight, SHEAF_DESCENDING) < 0) {
        free(items);
        return NULL;
    }
    return items;
}

/* Weights only fall, so a bin that has room for one item has room for each later one, until it is
 * used. Two heaps therefore do the work of a search tree. */
struct bins {
    struct sheaf_heap roomy;   /* have room for the item in hand; the one to use is on top */
    struct sheaf_heap waiting; /* the rest, most room first */
    int64_t *room;
    uint32_t count;
};

static int wake_bins(struct sheaf_ctx *ctx, struct bins *bins, enum fit fit, int64_t weight)
{
    while (bins->waiting.count > 0 && -bins->waiting.entries[0].key >= weight) {
        uint32_t bin = sheaf_heap_pop(&bins->waiting).item;
        int64_t key = fit == BEST_FIT ? bins->room[bin] : 0;
        if (sheaf_heap_push(ctx, &bins->roomy, key, bin) < 0)
            return -1;
    }
    return 0;
}

static uint32_t take_bin(struct bins *bins, int64_t capacity)
{
    if (bins->roomy.count > 0)
        return sheaf_heap_pop(&bins->roomy).item;
    bins->room[bins->count] = capacity;
    return bins->count++;
}

int fit_decreasing(struct sheaf_ctx *ctx, enum fit fit, int64_t capacity, size_t count,
                   const int64_t *weight, uint32_t *bin)
{
    SHEAF_AUTOFREE uint32_t *items = heaviest_first(ctx, count, weight);
    SHEAF_AUTOFREE int64_t *room = sheaf_alloc(ctx, count, sizeof *room);
    if (!items || !room)
        return -1;

    struct bins bins = {.room = room};
    int result = 0;
    for (size_t next = 0; result == 0 && next < count;) {
        result = wake_bins(ctx, &bins, fit, weight[items[next]]);
        uint32_t chosen = take_bin(&bins, capacity);
        /* It stays the right bin for as long as it has room and no other wakes. */
        int64_t rival_room = bins.waiting.count > 0 ? -bins.waiting.entries[0].key : -1;
        do {
            room[chosen] -= weight[items[next]];
            bin[items[next++]] = chosen;
        } while (next < count && weight[items[next]] <= room[chosen] &&
                 weight[items[next]] > rival_room);
        if (result == 0)
            result = sheaf_heap_push(ctx, &bins.waiting, -room[chosen], chosen);
    }
    free(bins.roomy.entries);
    free(bins.waiting.entries);
    return result;
}

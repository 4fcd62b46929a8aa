/* A lighter heaviest bin. It is refilled together with a few others, as evenly as the items allow,
 * and the result is kept if none comes out heavier than it was. */
#include "bins.h"

static int64_t lightest_possible(const struct bins *b, size_t items, uint32_t count, int64_t total)
{
    int64_t least = total / count + (total % count > 0);
    for (size_t item = 0; item < items; item++)
        least = b->weight[item] > least ? b->weight[item] : least;
    return least;
}

static void choose(struct bins *b, uint32_t heaviest, uint32_t count)
{
    b->chosen_count = 0;
    choose_bin(b, heaviest);
    for (uint32_t n = 1 + random_below(b, 5); n > 0; n--) {
        uint32_t one = random_below(b, count), other = random_below(b, count);
        choose_bin(b, b->load[one] < b->load[other] ? one : other);
    }
}

static bool refill_evenly(struct bins *b, int64_t limit)
{
    while (b->loose_count) {
        uint32_t left = b->chosen_count - b->filled;
        fill_next(b, b->loose_weight / left + (b->loose_weight % left > 0));
        if (b->new_load[b->filled - 1] > limit)
            return false;
    }
    return b->filled == b->chosen_count;
}

/* Entries of `heaviest` that no longer give their bin's load are dropped as they surface. */
static int improve(struct bins *b, uint32_t count, int64_t least, struct sheaf_heap *heaviest)
{
    for (uint32_t bin = 0; bin < count; bin++)
        if (sheaf_heap_push(b->ctx, heaviest, -b->load[bin], bin) < 0)
            return -1;
    while (b->steps > 0 && -heaviest->entries[0].key > least) {
        uint32_t bin = heaviest->entries[0].item;
        if (b->load[bin] != -heaviest->entries[0].key) {
            sheaf_heap_pop(heaviest);
            continue;
        }
        choose(b, bin, count);
        if (loosen(b) < 0)
            return -1;
        if (!refill_evenly(b, b->load[bin]))
            continue;
        for (uint32_t i = 0; i < b->chosen_count; i++)
            if (b->new_load[i] != b->load[b->chosen[i]] &&
                sheaf_heap_push(b->ctx, heaviest, -b->new_load[i], b->chosen[i]) < 0)
                return -1;
        keep_refill(b);
    }
    return 0;
}

int even_out(struct bins *b, size_t items, uint32_t count, int64_t total)
{
    if (bins_init(b, items, count) < 0)
        return -1;
    struct sheaf_heap heaviest = {0};
    int result = improve(b, count, lightest_possible(b, items, count, total), &heaviest);
    free(heaviest.entries);
    return result;
}

/* Fewer bins. Some bins with room are refilled together with a few others, and the result is kept
 * if it gathers the room into fewer bins, until one of them is all room. */
#include "bins.h"

/* After this many refills for each bin without a gain, the search is at a dead end, and keeps a
 * worse one to get out. */
enum { PATIENCE = 4 };

/* Bins, in no order. */
struct set {
    uint32_t *bins, *place, count;
};

static void set_update(struct set *set, uint32_t bin, bool member)
{
    bool present = set->place[bin] < set->count && set->bins[set->place[bin]] == bin;
    if (member && !present) {
        set->bins[set->place[bin] = set->count++] = bin;
    } else if (present && !member) {
        uint32_t last = set->bins[--set->count];
        set->bins[set->place[last] = set->place[bin]] = last;
    }
}

static uint32_t any_of(struct bins *b, const struct set *set)
{
    return set->bins[random_below(b, set->count)];
}

static void choose(struct bins *b, const struct set *used, const struct set *roomy)
{
    b->chosen_count = 0;
    for (uint32_t n = 2 + random_below(b, 4); n > 0; n--) {
        uint32_t one = any_of(b, roomy), other = any_of(b, roomy);
        choose_bin(b, b->load[one] < b->load[other] ? one : other);
    }
    for (uint32_t n = 1 + random_below(b, MOST_CHOSEN - 5); n > 0; n--)
        choose_bin(b, any_of(b, used));
}

/* The sum of the rooms' squares grows as the same room gathers in fewer bins. */
static double gain_of_refill(const struct bins *b, int64_t capacity)
{
    double gain = 0;
    for (uint32_t i = 0; i < b->chosen_count; i++) {
        double before = (double)(capacity - b->load[b->chosen[i]]);
        double after = (double)(capacity - b->new_load[i]);
        gain += after * after - before * before;
    }
    return gain;
}

/* No two items above half the capacity share a bin. */
static int64_t fewest_bins(const struct bins *b, size_t items, int64_t capacity, int64_t total)
{
    int64_t large = 0, by_weight = (total - 1) / capacity + 1;
    for (size_t item = 0; item < items; item++)
        large += b->weight[item] > capacity / 2;
    return large > by_weight ? large : by_weight;
}

int use_fewer_bins(struct bins *b, size_t items, uint32_t count, int64_t capacity, int64_t total)
{
    int64_t fewest = count > 1 ? fewest_bins(b, items, capacity, total) : count;
    if (count <= fewest)
        return 0;
    SHEAF_AUTOFREE uint32_t *room = sheaf_alloc(b->ctx, 4 * (size_t)count, sizeof *room);
    if (!room || bins_init(b, items, count) < 0)
        return -1;
    struct set used = {room, room + count, 0};
    struct set roomy = {room + 2 * (size_t)count, room + 3 * (size_t)count, 0};
    for (uint32_t bin = 0; bin < count; bin++) {
        set_update(&used, bin, true);
        set_update(&roomy, bin, b->load[bin] < capacity);
    }

    for (uint64_t fruitless = 0; used.count > fewest && b->steps > 0;) {
        choose(b, &used, &roomy);
        if (loosen(b) < 0)
            return -1;
        while (b->loose_count && b->filled < b->chosen_count)
            fill_next(b, capacity);
        double gain = gain_of_refill(b, capacity);
        bool stuck = ++fruitless > PATIENCE * (uint64_t)used.count;
        if (b->loose_count || (gain < 0 && !stuck && b->filled == b->chosen_count))
            continue;
        fruitless = gain == 0 ? fruitless : 0;
        keep_refill(b);
        for (uint32_t i = 0; i < b->chosen_count; i++) {
            set_update(&used, b->chosen[i], i < b->filled);
            set_update(&roomy, b->chosen[i], i < b->filled && b->new_load[i] < capacity);
        }
    }
    return 0;
}

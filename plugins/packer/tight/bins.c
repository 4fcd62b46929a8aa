#include "bins.h"
#include <string.h>

/* How long the subset search may go on after its first, greedy answer. */
enum { SEARCH_STEPS = 2000 };

int bins_init(struct bins *b, size_t items, uint32_t count)
{
    if (!(b->first = sheaf_alloc(b->ctx, count, sizeof *b->first)) ||
        !(b->load = sheaf_alloc(b->ctx, count, sizeof *b->load)) ||
        !(b->next = sheaf_alloc(b->ctx, items, sizeof *b->next)) ||
        !(b->loose = sheaf_alloc(b->ctx, items, sizeof *b->loose)) ||
        !(b->placed = sheaf_alloc(b->ctx, items, sizeof *b->placed)) ||
        !(b->path = sheaf_alloc(b->ctx, items, sizeof *b->path)) ||
        !(b->best = sheaf_alloc(b->ctx, items, sizeof *b->best)) ||
        !(b->rest = sheaf_alloc(b->ctx, items + 1, sizeof *b->rest)))
        return -1;
    for (uint32_t bin = 0; bin < count; bin++)
        b->first[bin] = SHEAF_NONE;
    for (uint32_t item = 0; item < items; item++) {
        b->next[item] = b->first[b->bin[item]];
        b->first[b->bin[item]] = item;
        b->load[b->bin[item]] += b->weight[item];
    }
    return 0;
}

void bins_free(struct bins *b)
{
    free(b->first);
    free(b->load);
    free(b->next);
    free(b->loose);
    free(b->placed);
    free(b->path);
    free(b->best);
    free(b->rest);
}

uint32_t random_below(struct bins *b, uint32_t limit)
{
    return (uint32_t)(sheaf_random(&b->random) % limit);
}

void choose_bin(struct bins *b, uint32_t bin)
{
    for (uint32_t i = 0; i < b->chosen_count; i++)
        if (b->chosen[i] == bin)
            return;
    b->chosen[b->chosen_count++] = bin;
}

int loosen(struct bins *b)
{
    b->loose_count = b->filled = 0;
    b->loose_weight = 0;
    for (uint32_t i = 0; i < b->chosen_count; i++) {
        for (uint32_t item = b->first[b->chosen[i]]; item != SHEAF_NONE; item = b->next[item])
            b->loose[b->loose_count++] = item;
        b->loose_weight += b->load[b->chosen[i]];
        b->new_load[i] = 0;
    }
    b->steps -= 100 + 10 * (int64_t)b->loose_count;
    return sheaf_sort(b->ctx, b->loose, b->loose_count, b->weight, SHEAF_DESCENDING);
}

static int64_t weight_at(const struct bins *b, uint32_t place)
{
    return b->weight[b->loose[place]];
}

/* Depth first, for the loose items that leave least of `room`. Their places end up in `best`, and
 * their number is returned. */
static uint32_t best_subset(struct bins *b, int64_t room)
{
    uint32_t count = b->loose_count, depth = 0, found = 0, next = 0;
    b->rest[count] = 0;
    for (uint32_t i = count; i-- > 0;)
        b->rest[i] = b->rest[i + 1] + weight_at(b, i);

    int64_t least = room, stop = b->steps - count - SEARCH_STEPS;
    for (; b->steps > stop; b->steps--) {
        if (next < count && room - b->rest[next] < least && room >= weight_at(b, count - 1)) {
            if (weight_at(b, next) <= room)
                room -= weight_at(b, b->path[depth++] = next);
            next++;
            continue;
        }
        if (room < least) {
            least = room;
            found = depth;
            memcpy(b->best, b->path, depth * sizeof *b->best);
        }
        if (depth == 0 || least == 0)
            break;
        /* Leave out the last item taken, and so also those that weigh the same. */
        int64_t dropped = weight_at(b, next = b->path[--depth]);
        room += dropped;
        for (; next < count && weight_at(b, next) == dropped; next++)
            b->steps--;
    }
    b->steps -= count;
    return found;
}

/* Moves the loose items at these ascending places into the bin being filled. */
static void place(struct bins *b, const uint32_t *places, uint32_t count)
{
    uint32_t kept = 0, taken = 0;
    for (uint32_t i = 0; i < b->loose_count; i++) {
        if (taken < count && places[taken] == i) {
            b->placed[b->placed_end[b->filled]++] = b->loose[i];
            b->new_load[b->filled] += weight_at(b, i);
            b->loose_weight -= weight_at(b, i);
            taken++;
        } else {
            b->loose[kept++] = b->loose[i];
        }
    }
    b->loose_count = kept;
}

void fill_next(struct bins *b, int64_t capacity)
{
    b->placed_end[b->filled] = b->filled ? b->placed_end[b->filled - 1] : 0;
    if (b->loose_weight <= capacity) {
        for (uint32_t i = 0; i < b->loose_count; i++)
            b->best[i] = i;
        place(b, b->best, b->loose_count);
    } else {
        /* The heaviest is the hardest to place later; a random one makes for variety. */
        uint32_t seed = random_below(b, 2) ? 0 : random_below(b, b->loose_count);
        place(b, &seed, 1);
        place(b, b->best, best_subset(b, capacity - b->new_load[b->filled]));
    }
    b->filled++;
}

void keep_refill(struct bins *b)
{
    for (uint32_t i = 0, at = 0; i < b->chosen_count; i++) {
        uint32_t bin = b->chosen[i];
        b->first[bin] = SHEAF_NONE;
        b->load[bin] = b->new_load[i];
        for (; i < b->filled && at < b->placed_end[i]; at++) {
            uint32_t item = b->placed[at];
            b->bin[item] = bin;
            b->next[item] = b->first[bin];
            b->first[bin] = item;
        }
    }
}

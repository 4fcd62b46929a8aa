/* Heaps, sorting, grouping and seeded random numbers, all over 32-bit indexes. */
#include <sheaf/collections.h>

static bool precedes(struct sheaf_heap_entry a, struct sheaf_heap_entry b)
{
    return a.key < b.key || (a.key == b.key && a.item < b.item);
}

int sheaf_heap_push(struct sheaf_ctx *ctx, struct sheaf_heap *heap, int64_t key, uint32_t item)
{
    if (SHEAF_RESERVE(ctx, heap->entries, heap->capacity, heap->count + 1) < 0)
        return -1;
    struct sheaf_heap_entry entry = {key, item};
    size_t at = heap->count++;
    for (; at > 0 && precedes(entry, heap->entries[(at - 1) / 2]); at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = entry;
    return 0;
}

struct sheaf_heap_entry sheaf_heap_pop(struct sheaf_heap *heap)
{
    struct sheaf_heap_entry *entries = heap->entries;
    struct sheaf_heap_entry first = entries[0], last = entries[--heap->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && precedes(entries[child + 1], entries[child]);
        if (!precedes(entries[child], last))
            break;
        entries[at] = entries[child];
    }
    entries[at] = last;
    return first;
}

enum { FEW_ITEMS = 48, RADIX_BITS = 8, RADIX = 1 << RADIX_BITS };

/* Keys are mapped to unsigned ranks that ascend in the wanted order. */
static uint64_t rank_of(int64_t key, enum sheaf_direction direction)
{
    uint64_t rank = (uint64_t)key ^ UINT64_C(1) << 63;
    return direction == SHEAF_DESCENDING ? ~rank : rank;
}

static void insertion_sort(uint32_t *items, size_t count, const int64_t *key,
                           enum sheaf_direction direction)
{
    for (size_t i = 1, at; i < count; i++) {
        uint32_t item = items[i];
        uint64_t rank = rank_of(key[item], direction);
        for (at = i; at > 0 && rank_of(key[items[at - 1]], direction) > rank; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

struct __attribute__((packed)) ranked {
    uint64_t rank;
    uint32_t item;
};

static void radix_pass(const struct ranked *from, struct ranked *to, size_t count, int shift)
{
    size_t next[RADIX + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from[i].rank >> shift) % RADIX + 1]++;
    for (size_t digit = 1; digit < RADIX; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[(from[i].rank >> shift) % RADIX]++] = from[i];
}

int sheaf_sort(struct sheaf_ctx *ctx, uint32_t *items, size_t count, const int64_t *key,
               enum sheaf_direction direction)
{
    size_t sorted = 1;
    while (sorted < count &&
           rank_of(key[items[sorted - 1]], direction) <= rank_of(key[items[sorted]], direction))
        sorted++;
    if (sorted >= count)
        return 0;
    if (count <= FEW_ITEMS) {
        insertion_sort(items, count, key, direction);
        return 0;
    }
    SHEAF_AUTOFREE struct ranked *memory = sheaf_alloc(ctx, 2 * count, sizeof *memory);
    if (!memory)
        return -1;
    struct ranked *from = memory, *to = memory + count;
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++) {
        from[i] = (struct ranked){rank_of(key[items[i]], direction), items[i]};
        varying |= from[i].rank ^ from[0].rank;
    }
    for (int shift = 0; shift < 64; shift += RADIX_BITS) {
        if ((varying >> shift) % RADIX == 0)
            continue;
        radix_pass(from, to, count, shift);
        struct ranked *spare = from;
        from = to;
        to = spare;
    }
    for (size_t i = 0; i < count; i++)
        items[i] = from[i].item;
    return 0;
}

int sheaf_groups_build(struct sheaf_ctx *ctx, struct sheaf_groups *groups, const uint32_t *group,
                       size_t count, uint32_t group_count)
{
    *groups = (struct sheaf_groups){.count = group_count};
    groups->start = sheaf_alloc(ctx, (size_t)group_count + 2, sizeof *groups->start);
    groups->items = sheaf_alloc(ctx, count, sizeof *groups->items);
    if (!groups->start || !groups->items) {
        sheaf_groups_free(groups);
        return -1;
    }
    /* Counted two places on, so that filling leaves each start where it belongs. */
    for (size_t item = 0; item < count; item++)
        if (group[item] != SHEAF_NONE)
            groups->start[group[item] + 2]++;
    for (uint32_t g = 0; g < group_count; g++)
        groups->start[g + 2] += groups->start[g + 1];
    for (size_t item = 0; item < count; item++)
        if (group[item] != SHEAF_NONE)
            groups->items[groups->start[group[item] + 1]++] = (uint32_t)item;
    return 0;
}

struct sheaf_span sheaf_groups_get(const struct sheaf_groups *groups, uint32_t group)
{
    static const uint32_t nothing[1];
    if (!groups->start)
        return (struct sheaf_span){nothing, 0};
    uint32_t start = groups->start[group];
    return (struct sheaf_span){groups->items + start, groups->start[group + 1] - start};
}

void sheaf_groups_free(struct sheaf_groups *groups)
{
    free(groups->start);
    free(groups->items);
    *groups = (struct sheaf_groups){0};
}

/* SplitMix64. */
uint64_t sheaf_random(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ mixed >> 31;
}

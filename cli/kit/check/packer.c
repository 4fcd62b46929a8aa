/* The host itself refuses an invalid packing, so these checks only have to ask for several. */
#include "cli/kit/check/check.h"
#include <sheaf/packer.h>
#include <string.h>

enum { MOST_ITEMS = 40, ROUNDS = 12 };
enum problem { FILL, BALANCE };

static int64_t pack(const struct subject *subject, int64_t capacity, uint32_t bins, size_t count,
                    const int64_t *weight, uint32_t *bin)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *packer =
        sheaf_open_named(subject->ctx, subject->kind, subject->name);
    if (!packer)
        return -1;
    return subject->variant == FILL ? sheaf_pack_fill(packer, capacity, count, weight, bin)
                                    : sheaf_pack_balance(packer, bins, count, weight, bin);
}

/* A quarter of the items weigh nothing or fill a bin exactly. */
static int pack_twice(const struct subject *subject, uint64_t *seed, int64_t capacity, size_t count)
{
    int64_t weight[MOST_ITEMS];
    uint32_t first[MOST_ITEMS], second[MOST_ITEMS], bins = 1 + (uint32_t)random_below(seed, count);
    for (size_t i = 0; i < count; i++)
        weight[i] = random_below(seed, 4) ? (int64_t)random_below(seed, (uint64_t)capacity)
                                          : (int64_t)random_below(seed, 2) * capacity;
    if (pack(subject, capacity, bins, count, weight, first) < 0 ||
        pack(subject, capacity, bins, count, weight, second) < 0)
        return sheaf_fail_within(subject->ctx, "given %zu items", count);
    if (memcmp(first, second, count * sizeof *first) != 0)
        return sheaf_fail(subject->ctx, "the same items were packed in two different ways");
    return 0;
}

static int packs(const struct subject *subject)
{
    /* The last catches arithmetic that overflows or rounds. */
    static const int64_t capacities[] = {1, 10, 3600000000, INT64_MAX / MOST_ITEMS};
    const struct sheaf_packer *ops = plugin_ops(subject->plugin);
    bool offered = subject->variant == FILL ? ops->fill != NULL : ops->balance != NULL;
    if (!offered)
        return CHECK_NOT_APPLICABLE;
    uint64_t seed = 1;
    for (size_t i = 0; i < SHEAF_COUNT_OF(capacities); i++) {
        for (size_t round = 0; round < ROUNDS; round++) {
            size_t count = 1 + (round < 3 ? round : random_below(&seed, MOST_ITEMS));
            if (pack_twice(subject, &seed, capacities[i], count) < 0)
                return -1;
        }
    }
    return 0;
}

const struct check packer_checks[] = {
    {"fills bins, the same way each time", packs, FILL, OF_WORK},
    {"balances bins, the same way each time", packs, BALANCE, OF_WORK},
    {0},
};

/* Longest processing time first. Its heaviest bin is within 4/3 of the best possible. */
#include "common/decreasing.h"

static int balance(struct sheaf_ctx *ctx, uint32_t bins, size_t count, const int64_t *weight,
                   uint32_t *bin)
{
    SHEAF_AUTOFREE uint32_t *items = heaviest_first(ctx, count, weight);
    if (!items)
        return -1;

    struct sheaf_heap loads = {0};
    int result = 0;
    for (uint32_t i = 0; result == 0 && i < count; i++) {
        /* Every bin gets an item before any gets two, even if items weigh nothing. */
        struct sheaf_heap_entry lightest =
            i < bins ? (struct sheaf_heap_entry){0, i} : sheaf_heap_pop(&loads);
        bin[items[i]] = lightest.item;
        result = sheaf_heap_push(ctx, &loads, lightest.key + weight[items[i]], lightest.item);
    }
    free(loads.entries);
    return result;
}

static const struct sheaf_packer operations = {.balance = balance};
SHEAF_PACKER(operations, .name = "lpt",
             .summary = "Fixed number of bins: heaviest first, each to the lightest bin");

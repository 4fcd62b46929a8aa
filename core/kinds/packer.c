/* Calling a packer: the question is checked before it is asked, and the answer before it is used.
 */
#include "core/host/host.h"
#include <inttypes.h>
#include <sheaf/packer.h>
#include <string.h>

static const char fill_problem[] = "fill bins of a fixed capacity";
static const char balance_problem[] = "balance a fixed number of bins";

static int refuse_problem(struct sheaf_ctx *packer, const char *asked, const char *solved)
{
    return sheaf_fail(packer, "packer \"%s\" cannot %s; it can only %s", sheaf_name(packer), asked,
                      solved);
}

static int check_weights(struct sheaf_ctx *packer, int64_t most, size_t count,
                         const int64_t *weight)
{
    if (count >= SHEAF_NONE)
        return sheaf_fail(packer, "%zu items are too many to pack", count);
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (weight[i] < 0 || weight[i] > most)
            return sheaf_fail(packer, "item %zu weighs %" PRId64 ", but a bin holds 0 to %" PRId64,
                              i, weight[i], most);
        if (__builtin_add_overflow(total, weight[i], &total))
            return sheaf_fail(packer, "the items to pack weigh too much in all");
    }
    return 0;
}

/* Checks that each item is in a bin below `limit` and that none holds more than `capacity`, then
 * closes the gaps between the bins' numbers. Returns how many there are. */
static int64_t accept_bins(struct sheaf_ctx *packer, size_t limit, int64_t capacity, size_t count,
                           const int64_t *weight, uint32_t *bin)
{
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        if (bin[i] == SHEAF_NONE)
            return plugin_invalid(packer, "item %zu is in no bin", i);
        if (bin[i] >= limit)
            return plugin_invalid(packer, "item %zu is in bin %u, but the last is %zu", i, bin[i],
                                  limit - 1);
        highest = bin[i] > highest ? bin[i] : highest;
    }

    SHEAF_AUTOFREE int64_t *load = sheaf_alloc(packer, (size_t)highest + 1, sizeof *load);
    SHEAF_AUTOFREE uint32_t *number = sheaf_alloc(packer, (size_t)highest + 1, sizeof *number);
    if (!load || !number)
        return -1;
    for (size_t i = 0; i < count; i++) {
        load[bin[i]] += weight[i];
        number[bin[i]] = 1;
    }
    uint32_t used = 0;
    for (uint32_t old = 0; old <= highest; old++) {
        if (load[old] > capacity)
            return plugin_invalid(packer, "bin %u holds %" PRId64 ", over its capacity of %" PRId64,
                                  old, load[old], capacity);
        if (number[old])
            number[old] = used++;
    }
    for (size_t i = 0; i < count; i++)
        bin[i] = number[bin[i]];
    return used;
}

/* So that an item which the packer forgets is noticed. */
static void empty_bins(size_t count, uint32_t *bin)
{
    memset(bin, 0xff, count * sizeof *bin);
}

int64_t sheaf_pack_fill(struct sheaf_ctx *packer, int64_t capacity, size_t count,
                        const int64_t *weight, uint32_t *bin)
{
    const struct sheaf_packer *ops = plugin_ops(packer);
    if (!ops->fill)
        return refuse_problem(packer, fill_problem, balance_problem);
    if (check_weights(packer, capacity, count, weight) < 0)
        return -1;
    if (count == 0)
        return 0;
    empty_bins(count, bin);
    if (plugin_result(packer, ops->fill(packer, capacity, count, weight, bin)) < 0)
        return -1;
    return accept_bins(packer, count, capacity, count, weight, bin);
}

int64_t sheaf_pack_balance(struct sheaf_ctx *packer, uint32_t bins, size_t count,
                           const int64_t *weight, uint32_t *bin)
{
    const struct sheaf_packer *ops = plugin_ops(packer);
    if (!ops->balance)
        return refuse_problem(packer, balance_problem, fill_problem);
    if (check_weights(packer, INT64_MAX, count, weight) < 0)
        return -1;
    if (count == 0)
        return 0;
    if (bins == 0)
        return sheaf_fail(packer, "items cannot be packed into 0 bins");
    if (bins > count)
        bins = (uint32_t)count;
    empty_bins(count, bin);
    if (plugin_result(packer, ops->balance(packer, bins, count, weight, bin)) < 0)
        return -1;
    return accept_bins(packer, bins, INT64_MAX, count, weight, bin);
}

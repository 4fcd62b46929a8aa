/* Starts from what ffd or lpt gives, and refills a few bins at a time by subset sum. The result
 * never has more bins, or a heavier heaviest bin. */
#include "../common/decreasing.h"
#include "bins.h"
#include <math.h>

/* The steps for an effort of 1: for each item, up to a limit that all of an instance's packings
 * share, since a clusterer may ask for thousands. Each may use half of what is left. */
#define STEPS_PER_ITEM 2e6
#define MOST_STEPS 1.8e8

struct tight {
    double spent;
    struct sheaf_ctx *lpt;
};

static int64_t steps_for(struct sheaf_ctx *ctx, size_t count)
{
    const struct tight *tight = sheaf_state(ctx);
    double effort = fmin(sheaf_option_real(ctx, "effort"), 1e9);
    return (int64_t)fmin(effort * STEPS_PER_ITEM * (double)count,
                         (effort * MOST_STEPS - tight->spent) / 2);
}

/* Improves the packing in `bin`, toward fewer bins if there is a `capacity`. */
static int improve(struct sheaf_ctx *ctx, int64_t capacity, size_t count, const int64_t *weight,
                   uint32_t *bin)
{
    int64_t total = 0;
    uint32_t bins = 0;
    for (size_t item = 0; item < count; item++) {
        if (__builtin_add_overflow(total, weight[item], &total))
            return 0;
        bins = bin[item] < bins ? bins : bin[item] + 1;
    }
    if (bins < 2)
        return 0;
    int64_t steps = steps_for(ctx, count);
    struct bins b = {.ctx = ctx, .weight = weight, .bin = bin, .steps = steps};
    int result = capacity ? use_fewer_bins(&b, count, bins, capacity, total)
                          : even_out(&b, count, bins, total);
    bins_free(&b);
    ((struct tight *)sheaf_state(ctx))->spent += (double)(steps - b.steps);
    return result;
}

static int fill(struct sheaf_ctx *ctx, int64_t capacity, size_t count, const int64_t *weight,
                uint32_t *bin)
{
    if (fit_decreasing(ctx, FIRST_FIT, capacity, count, weight, bin) < 0)
        return -1;
    return improve(ctx, capacity, count, weight, bin);
}

static int balance(struct sheaf_ctx *ctx, uint32_t bins, size_t count, const int64_t *weight,
                   uint32_t *bin)
{
    const struct tight *tight = sheaf_state(ctx);
    if (sheaf_pack_balance(tight->lpt, bins, count, weight, bin) < 0)
        return -1;
    return improve(ctx, 0, count, weight, bin);
}

static int open_tight(struct sheaf_ctx *ctx)
{
    struct tight *tight = sheaf_state(ctx);
    return (tight->lpt = sheaf_open(ctx, SHEAF_KIND_PACKER, "lpt")) ? 0 : -1;
}

static void close_tight(struct sheaf_ctx *ctx)
{
    sheaf_close(((struct tight *)sheaf_state(ctx))->lpt);
}

static const struct sheaf_option options[] = {
    {"effort", SHEAF_REAL, "1", "How long to search: 2 is twice as long, 0 not at all"},
    {0},
};
static const struct sheaf_packer operations = {.fill = fill, .balance = balance};
SHEAF_PACKER(operations, .name = "tight",
             .summary = "Either problem: improves on ffd or lpt by refilling bins by subset sum",
             .options = options, .state_size = sizeof(struct tight), .open = open_tight,
             .close = close_tight);

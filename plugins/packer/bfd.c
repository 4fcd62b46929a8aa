/* Best-fit decreasing. It never needs more than 11/9 of the fewest bins, plus one. */
#include "common/decreasing.h"

static int fill(struct sheaf_ctx *ctx, int64_t capacity, size_t count, const int64_t *weight,
                uint32_t *bin)
{
    return fit_decreasing(ctx, BEST_FIT, capacity, count, weight, bin);
}

static const struct sheaf_packer operations = {.fill = fill};
SHEAF_PACKER(operations, .name = "bfd",
             .summary = "Fixed capacity: heaviest first, each to the fullest bin with room");

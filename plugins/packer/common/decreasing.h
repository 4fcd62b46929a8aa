/* What the packers that take the heaviest item first have in common. */
#ifndef PACKER_COMMON_DECREASING_H
#define PACKER_COMMON_DECREASING_H

#include <sheaf/collections.h>
#include <sheaf/packer.h>

/* The items, heaviest first and otherwise in order, or NULL. Release it with free(). */
uint32_t *heaviest_first(struct sheaf_ctx *ctx, size_t count, const int64_t *weight);

/* Which of the bins that have room an item goes to. */
enum fit { FIRST_FIT, BEST_FIT };

/* A packer's `fill`, in O(n log n). */
int fit_decreasing(struct sheaf_ctx *ctx, enum fit fit, int64_t capacity, size_t count,
                   const int64_t *weight, uint32_t *bin);

#endif

/* Plugins of kind "packer" put weights into bins. Weights are whole numbers, 0 or more, so that
 * "fits exactly" is exact; runtimes come as microseconds. */
#ifndef SHEAF_PACKER_H
#define SHEAF_PACKER_H

#include <sheaf/plugin.h>

SHEAF_BEGIN_DECLS

/* A packer has one operation for each problem that it solves, and needs at least one. Both put item
 * i in bin[i]. There is at least one item, and the sum of all weights fits in an int64_t. */
struct sheaf_packer {
    /* As few bins as it can, none over `capacity`. No item is heavier than that, and bins are
     * numbered below `count`. */
    int (*fill)(struct sheaf_ctx *ctx, int64_t capacity, size_t count, const int64_t *weight,
                uint32_t *bin);
    /* The heaviest bin as light as it can, with bins numbered below `bins` (1 to `count`). */
    int (*balance)(struct sheaf_ctx *ctx, uint32_t bins, size_t count, const int64_t *weight,
                   uint32_t *bin);
};

#define SHEAF_PACKER(operations, ...) SHEAF_PLUGIN(SHEAF_KIND_PACKER, operations, __VA_ARGS__)

/* Call an open packer and check its answer. Bins are renumbered so that none is empty. Each returns
 * the number of bins, or -1, also if the packer does not solve that problem. `count` may be 0, and
 * `bins` may be above `count`. */
int64_t sheaf_pack_fill(struct sheaf_ctx *packer, int64_t capacity, size_t count,
                        const int64_t *weight, uint32_t *bin);
int64_t sheaf_pack_balance(struct sheaf_ctx *packer, uint32_t bins, size_t count,
                           const int64_t *weight, uint32_t *bin);

SHEAF_END_DECLS
#endif

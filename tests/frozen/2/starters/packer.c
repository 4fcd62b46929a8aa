/* Try it: SHEAF_PLUGIN_PATH=. sheaf plan 1:9 --from range --runtime 1m \
 *             --clusterer runtime,max_runtime=3m --packer mine */
#include <sheaf/packer.h>

/* As few bins as you can, none over `capacity`. */
static int fill(struct sheaf_ctx *ctx, int64_t capacity, size_t count, const int64_t *weight,
                uint32_t *bin)
{
    (void)ctx;
    uint32_t current = 0;
    int64_t room = capacity;
    for (size_t i = 0; i < count; i++) {
        if (weight[i] > room) {
            current++;
            room = capacity;
        }
        bin[i] = current;
        room -= weight[i];
    }
    return 0;
}

/* The heaviest of `bins` bins as light as you can. */
static int balance(struct sheaf_ctx *ctx, uint32_t bins, size_t count, const int64_t *weight,
                   uint32_t *bin)
{
    (void)ctx, (void)weight;
    for (size_t i = 0; i < count; i++)
        bin[i] = (uint32_t)(i % bins);
    return 0;
}

static const struct sheaf_packer ops = {.fill = fill, .balance = balance};
SHEAF_PACKER(ops, .name = "mine", .summary = "Place items in input order");

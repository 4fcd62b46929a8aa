/* A packer that keeps the input's order: when an item does not fit, the next bin begins. */
#include <sheaf/packer.h>

static int fill(struct sheaf_ctx *ctx, int64_t capacity, size_t count, const int64_t *weight,
                uint32_t *bin)
{
    int64_t most_items = sheaf_option_integer(ctx, "items"), items = 0, room = capacity;
    uint32_t current = 0;
    for (size_t i = 0; i < count; i++) {
        if (weight[i] > room || (most_items && items == most_items)) {
            current++;
            room = capacity;
            items = 0;
        }
        bin[i] = current;
        room -= weight[i];
        items++;
    }
    return 0;
}

static const struct sheaf_option options[] = {
    {"items", SHEAF_COUNT, NULL, "The most items in one bin"}, {0}};
static const struct sheaf_packer ops = {.fill = fill};
SHEAF_PACKER(ops, .name = "nextfit", .summary = "Fill bins in input order", .options = options);

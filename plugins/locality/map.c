/* Blocks and hosts from a table in a file. */
#include "common/block_table.h"

static int locate(struct sheaf_ctx *ctx, const char *const *paths, uint32_t count,
                  struct sheaf_blocks *blocks)
{
    const char *file = sheaf_option_text(ctx, "file");
    if (!file)
        return sheaf_fail(ctx, "locality \"map\" needs a block map: --locality map,file=FILE");
    return block_table_read(ctx, sheaf_input_open(ctx, file), paths, 0, count, blocks);
}

static const struct sheaf_option options[] = {
    {"file", SHEAF_TEXT, NULL, "The block map: a TSV with the header path, offset, length, hosts"},
    {0},
};
static const struct sheaf_locality ops = {.locate = locate};
SHEAF_LOCALITY(ops, .name = "map", .summary = "A table of blocks and the hosts that hold them",
               .options = options);

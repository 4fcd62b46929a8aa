/* Saved block maps. */
#include "engine/plan/placement/blocks.h"
#include "fuzz.h"

static int locate(const struct trial *trial, const char *name)
{
    static const char *const paths[] = {"/data/big.bin", "/data/empty", "a", "hdfs://n:1/b c"};
    struct sheaf_ctx *ctx = trial->ctx;
    SHEAF_AUTOFREE char *choice = sheaf_asprintf(ctx, "%s,file=%s", name, trial->path);
    SHEAF_AUTOCLOSE struct sheaf_ctx *locality = sheaf_open(ctx, SHEAF_KIND_LOCALITY, choice);
    REQUIRE(ctx, locality);

    struct block_map map = {0};
    int status = block_map_ask(ctx, &map, locality, paths, SHEAF_COUNT_OF(paths));
    for (size_t file = 0; status == 0 && file < SHEAF_COUNT_OF(paths); file++) {
        int64_t end = 0;
        for (uint32_t i = map.first_block[file]; i < map.first_block[file + 1]; i++) {
            REQUIRE(ctx, map.blocks[i].length == 0 || map.blocks[i].offset >= end);
            end = map.blocks[i].offset + map.blocks[i].length;
        }
    }
    block_map_free(&map);
    return status;
}

const struct parser parsers[] = {{'m', locate, "map"}, {'f', locate, "hdfs-fsck"}, {0}};

/* A block map: what a locality plugin said of some files, checked and put in order. */
#ifndef ENGINE_PLAN_PLACEMENT_BLOCKS_H
#define ENGINE_PLAN_PLACEMENT_BLOCKS_H

#include "engine/kinds/locality.h"
#include "engine/settings/settings.h"

struct block {
    int64_t offset, length;
};

struct block_map {
    struct placement_settings settings;
    uint32_t *first_block; /* file f has the blocks from first_block[f] up to first_block[f + 1] */
    bool *known;           /* of each file; one without blocks is empty, or else missing */
    struct block *blocks;  /* by offset within each file */
    struct sheaf_groups hosts;      /* of each block: ascending, without repeats */
    struct sheaf_names *host_names; /* the scheduler's, with codes in the order of the names */
};

/* Asks a locality plugin that knows hosts about distinct paths. Free the map even on failure. */
int block_map_ask(struct sheaf_ctx *ctx, struct block_map *map, struct sheaf_ctx *locality,
                  const char *const *paths, uint32_t count);
void block_map_free(struct block_map *map);

/* Sorts a few codes and drops repeats. Returns how many are left. */
uint32_t sort_codes(uint32_t *codes, uint32_t count);

#endif

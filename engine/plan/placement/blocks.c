/* Turning a locality plugin's answer into a block map. */
#include "engine/plan/placement/blocks.h"
#include "core/base/context.h"
#include "engine/plan/placement/nodes.h"
#include <inttypes.h>
#include <string.h>

static int compare_codes(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

uint32_t sort_codes(uint32_t *codes, uint32_t count)
{
    enum { FEW = 16 };
    if (count > FEW)
        qsort(codes, count, sizeof *codes, compare_codes);
    for (uint32_t i = 1, at; i < count; i++) {
        uint32_t code = codes[i];
        for (at = i; at > 0 && codes[at - 1] > code; at--)
            codes[at] = codes[at - 1];
        codes[at] = code;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (kept == 0 || codes[i] != codes[kept - 1])
            codes[kept++] = codes[i];
    return kept;
}

/* Appends a file's blocks, given in order of offset, merging those that came more than once. */
static int append_file(struct sheaf_ctx *ctx, struct block_map *map,
                       const struct sheaf_blocks *from, struct sheaf_span order,
                       const uint32_t *node_of)
{
    int64_t end = 0;
    for (uint32_t i = 0; i < order.count;) {
        uint32_t first = order.at[i];
        struct block block = {from->offset[first], from->given[first].length};
        uint32_t *start = &map->hosts.start[map->hosts.count];
        uint32_t *hosts = map->hosts.items + *start, host_count = 0;
        for (; i < order.count && from->offset[order.at[i]] == block.offset &&
               from->given[order.at[i]].length == block.length;
             i++) {
            const struct given_block *given = &from->given[order.at[i]];
            for (uint32_t r = 0; r < given->replicas; r++)
                hosts[host_count++] = node_of[from->replicas[given->first_replica + r]];
        }
        if (block.length == 0)
            continue;
        if (block.offset < end)
            return sheaf_fail(ctx, "locality \"%s\": two blocks of \"%s\" overlap at byte %" PRId64,
                              sheaf_name(from->locality), from->paths[from->file[first]],
                              block.offset);
        end = block.offset + block.length;
        start[1] = *start + sort_codes(hosts, host_count);
        map->blocks[map->hosts.count++] = block;
    }
    return 0;
}

/* Blocks that came in any order would otherwise cost three cache misses each, one after another. */
static void fetch_ahead(const struct sheaf_blocks *from, const uint32_t *order, size_t at)
{
    enum { AHEAD = 8 };
    if (at + 2 * AHEAD >= from->count)
        return;
    __builtin_prefetch(&from->given[order[at + 2 * AHEAD]]);
    __builtin_prefetch(&from->offset[order[at + 2 * AHEAD]]);
    if (from->replicas)
        __builtin_prefetch(&from->replicas[from->given[order[at + AHEAD]].first_replica]);
}

static int append_files(struct sheaf_ctx *ctx, struct block_map *map,
                        const struct sheaf_blocks *from, struct sheaf_groups *by_file,
                        const uint32_t *node_of)
{
    for (uint32_t file = 0; file < from->files; file++) {
        struct sheaf_span order = sheaf_groups_get(by_file, file);
        if (order.count == 0 && !map->settings.ignore_missing)
            return sheaf_fail(ctx,
                              "%s: locality \"%s\" knows no such file; "
                              "-s placement.if_missing=ignore goes on without it",
                              from->paths[file], sheaf_name(from->locality));
        map->known[file] = order.count > 0;
        fetch_ahead(from, by_file->items, by_file->start[file]);
        if (sheaf_sort(ctx, by_file->items + by_file->start[file], order.count, from->offset,
                       SHEAF_ASCENDING) < 0 ||
            append_file(ctx, map, from, order, node_of) < 0)
            return -1;
        map->first_block[file + 1] = map->hosts.count;
    }
    return 0;
}

static int arrange(struct sheaf_ctx *ctx, struct block_map *map, const struct sheaf_blocks *from)
{
    SHEAF_AUTOFREE uint32_t *node_of =
        sheaf_alloc(ctx, sheaf_names_count(from->hosts), sizeof *node_of);
    map->first_block = sheaf_alloc(ctx, (size_t)from->files + 1, sizeof *map->first_block);
    map->known = sheaf_alloc(ctx, from->files, sizeof *map->known);
    map->blocks = sheaf_alloc(ctx, from->count, sizeof *map->blocks);
    map->hosts.start = sheaf_alloc(ctx, from->count + 1, sizeof *map->hosts.start);
    map->hosts.items = sheaf_alloc(ctx, from->replica_count, sizeof *map->hosts.items);
    struct sheaf_groups by_file;
    if (!node_of || !map->first_block || !map->known || !map->blocks || !map->hosts.start ||
        !map->hosts.items ||
        !(map->host_names = nodes_for_hosts(ctx, &map->settings, from->hosts, node_of)) ||
        sheaf_groups_build(ctx, &by_file, from->file, from->count, from->files) < 0)
        return -1;
    int result = append_files(ctx, map, from, &by_file, node_of);
    sheaf_groups_free(&by_file);
    return result;
}

int block_map_ask(struct sheaf_ctx *ctx, struct block_map *map, struct sheaf_ctx *locality,
                  const char *const *paths, uint32_t count)
{
    struct sheaf_blocks blocks;
    *map = (struct block_map){.settings = placement_settings(ctx)};
    int result = locality_ask(locality, paths, count, &blocks);
    if (result == 0)
        result = arrange(ctx, map, &blocks);
    blocks_free(&blocks);
    return result;
}

void block_map_free(struct block_map *map)
{
    free(map->first_block);
    free(map->known);
    free(map->blocks);
    sheaf_groups_free(&map->hosts);
    sheaf_names_free(map->host_names);
    *map = (struct block_map){0};
}

/* Gathering a locality plugin's answer, and turning it into a block map. */
#include "core/plan/placement/blocks.h"
#include "core/host/host.h"
#include "core/plan/placement/nodes.h"
#include <inttypes.h>
#include <string.h>

struct given_block {
    int64_t length;
    uint32_t first_replica, replicas;
};

struct sheaf_blocks {
    struct sheaf_ctx *locality;
    const char *const *paths;
    uint32_t files;

    /* Blocks as they came. Files and offsets are columns, to be grouped and sorted by. */
    struct given_block *given;
    uint32_t *file;
    int64_t *offset;
    size_t count, given_capacity, file_capacity, offset_capacity;

    uint32_t *replicas; /* codes in `hosts` */
    size_t replica_count, replica_capacity;
    struct sheaf_names *hosts;
};

int sheaf_block_add(struct sheaf_blocks *blocks, uint32_t file, int64_t offset, int64_t length)
{
    struct sheaf_ctx *ctx = blocks->locality;
    size_t at = blocks->count;
    if (file >= blocks->files)
        return plugin_invalid(ctx, "a block of file %u, when asked about %u", file, blocks->files);
    if (offset < 0 || length < 0 || length > INT64_MAX - offset)
        return sheaf_fail(ctx, "\"%s\" cannot have a block of %" PRId64 " bytes at %" PRId64,
                          blocks->paths[file], length, offset);
    if (at == SHEAF_MAX_REPLICAS)
        return sheaf_fail(ctx, "more than %s blocks", sheaf_show_count(at).text);
    if (SHEAF_RESERVE(ctx, blocks->given, blocks->given_capacity, at + 1) < 0 ||
        SHEAF_RESERVE(ctx, blocks->file, blocks->file_capacity, at + 1) < 0 ||
        SHEAF_RESERVE(ctx, blocks->offset, blocks->offset_capacity, at + 1) < 0)
        return -1;
    blocks->given[at] = (struct given_block){length, (uint32_t)blocks->replica_count, 0};
    blocks->file[at] = file;
    blocks->offset[at] = offset;
    blocks->count++;
    return 0;
}

int sheaf_block_add_host(struct sheaf_blocks *blocks, const char *host, size_t length)
{
    struct sheaf_ctx *ctx = blocks->locality;
    size_t at = blocks->replica_count;
    if (blocks->count == 0)
        return plugin_invalid(ctx, "a host before any block");
    if (at == SHEAF_MAX_REPLICAS)
        return sheaf_fail(ctx, "more than %s replicas", sheaf_show_count(at).text);
    if (node_check_name(ctx, host, length) < 0 ||
        SHEAF_RESERVE(ctx, blocks->replicas, blocks->replica_capacity, at + 1) < 0 ||
        (blocks->replicas[at] = sheaf_names_add(blocks->hosts, host, length)) == SHEAF_NONE)
        return -1;
    blocks->replica_count++;
    blocks->given[blocks->count - 1].replicas++;
    return 0;
}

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
    const char *if_missing = sheaf_option_text(settings(ctx, SECTION_PLACEMENT), "if_missing");
    for (uint32_t file = 0; file < from->files; file++) {
        struct sheaf_span order = sheaf_groups_get(by_file, file);
        if (order.count == 0 && strcmp(if_missing, "fail") == 0)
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
        !map->hosts.items || !(map->host_names = nodes_for_hosts(ctx, from->hosts, node_of)) ||
        sheaf_groups_build(ctx, &by_file, from->file, from->count, from->files) < 0)
        return -1;
    int result = append_files(ctx, map, from, &by_file, node_of);
    sheaf_groups_free(&by_file);
    return result;
}

bool locality_knows_hosts(const struct sheaf_ctx *locality)
{
    const struct sheaf_locality *ops = plugin_ops(locality);
    return ops->locate != NULL;
}

int block_map_ask(struct sheaf_ctx *ctx, struct block_map *map, struct sheaf_ctx *locality,
                  const char *const *paths, uint32_t count)
{
    const struct sheaf_locality *ops = plugin_ops(locality);
    struct sheaf_blocks blocks = {.locality = locality, .paths = paths, .files = count};
    *map = (struct block_map){0};
    int result = -1;
    if ((blocks.hosts = sheaf_names_new(ctx)) &&
        plugin_result(locality, ops->locate(locality, paths, count, &blocks)) == 0)
        result = arrange(ctx, map, &blocks);
    free(blocks.given);
    free(blocks.file);
    free(blocks.offset);
    free(blocks.replicas);
    sheaf_names_free(blocks.hosts);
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

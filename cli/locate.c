/* sheaf locate: the block map of some files, in the form that the `map` plugin reads. */
#include "cli/cli.h"
#include "core/host/host.h"
#include "engine/plan/placement/blocks.h"
#include <string.h>

/* A reader drops the blanks around a field, and the quotes. */
static void write_path(struct sheaf_output *out, const char *path)
{
    if (*path != '"' && *path != ' ' && path[strlen(path) - 1] != ' ') {
        sheaf_output_printable(out, path);
        return;
    }
    SHEAF_AUTOTEXT struct sheaf_text printable = {0};
    sheaf_text_add_printable(&printable, path, strlen(path));
    sheaf_output_text(out, "\"");
    for (size_t i = 0; i < printable.length; i++)
        sheaf_output_printf(out, "%s%c", printable.data[i] == '"' ? "\"" : "", printable.data[i]);
    sheaf_output_text(out, "\"");
}

static void write_block(struct sheaf_output *out, const struct block_map *map, uint32_t block)
{
    sheaf_output_text(out, "\t");
    sheaf_output_integer(out, map->blocks[block].offset);
    sheaf_output_text(out, "\t");
    sheaf_output_integer(out, map->blocks[block].length);
    sheaf_output_text(out, "\t");
    struct sheaf_span hosts = sheaf_groups_get(&map->hosts, block);
    for (uint32_t i = 0; i < hosts.count; i++) {
        sheaf_output_text(out, i ? "," : "");
        sheaf_output_printable(out, sheaf_names_text(map->host_names, hosts.at[i]));
    }
    sheaf_output_text(out, "\n");
}

static int write_map(struct sheaf_ctx *ctx, const struct block_map *map, const char *const *paths,
                     uint32_t count)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (!out)
        return -1;
    sheaf_output_text(out, "path\toffset\tlength\thosts\n");
    for (uint32_t file = 0; file < count; file++) {
        uint32_t first = map->first_block[file], end = map->first_block[file + 1];
        if (first == end && map->known[file]) {
            write_path(out, paths[file]);
            sheaf_output_text(out, "\t0\t0\t\n");
        }
        for (uint32_t block = first; block < end; block++) {
            write_path(out, paths[file]);
            write_block(out, map, block);
        }
    }
    return sheaf_output_close(out);
}

/* Fills `paths` with the operands, each once, and returns how many. */
static int distinct_operands(struct sheaf_ctx *ctx, const struct call *call, const char **paths)
{
    struct sheaf_names *seen = sheaf_names_new(ctx);
    int count = seen ? 0 : -1;
    for (int i = 0; i < call->operand_count && count >= 0; i++) {
        const char *path = call->operands[i];
        uint32_t code = sheaf_names_add(seen, path, strlen(path));
        if (!*path)
            count = sheaf_fail(ctx, "a path is empty");
        else if (code == SHEAF_NONE)
            count = -1;
        else if (code == (uint32_t)count)
            paths[count++] = path;
    }
    sheaf_names_free(seen);
    return count;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *locality =
        sheaf_open_configured(ctx, SHEAF_KIND_LOCALITY, NULL);
    if (!locality)
        return -1;
    if (!locality_knows_hosts(locality))
        return sheaf_fail(ctx,
                          "locality \"%s\" knows no hosts; choose another with --locality "
                          "(`sheaf plugins locality` lists them)",
                          sheaf_name(locality));
    SHEAF_AUTOFREE const char **paths =
        sheaf_alloc(ctx, (size_t)call->operand_count, sizeof *paths);
    int count = paths ? distinct_operands(ctx, call, paths) : -1;
    if (count < 0)
        return -1;
    struct block_map map;
    int result = block_map_ask(ctx, &map, locality, paths, (uint32_t)count);
    if (result == 0)
        result = write_map(ctx, &map, paths, (uint32_t)count);
    block_map_free(&map);
    return result;
}

const struct command locate_command = {
    .name = "locate",
    .operands = "PATH...",
    .summary = "Show the blocks and hosts that the locality plugin sees",
    .examples = "sheaf locate /data/big.txt --locality webhdfs,url=http://namenode:9870\n"
                "sheaf locate /data/a /data/b --locality hdfs-fsck,file=fsck.txt > blocks.tsv\n",
    .least_operands = 1,
    .most_operands = -1,
    .takes = TAKES_SETTINGS,
    .run = run,
};

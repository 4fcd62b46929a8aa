#include "core/kinds/locality.h"
#include "core/host/host.h"
#include <inttypes.h>
#include <string.h>

int node_check_name(struct sheaf_ctx *ctx, const char *name, size_t length)
{
    if (length == 0 || length > SHEAF_MAX_HOST_NAME)
        return sheaf_fail(ctx, "a host's name must have 1 to %d bytes, not %zu",
                          SHEAF_MAX_HOST_NAME, length);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)name[i] <= ' ' || name[i] == ',' || name[i] == ';' || name[i] == '"')
            return sheaf_fail(ctx, "\"%.*s\" is not the name of one host", (int)length, name);
    if (memchr(name + 1, '[', length - 1)) /* only an IPv6 address has one, at its start */
        return sheaf_fail(ctx,
                          "\"%.*s\" looks like a range of hosts; name each one, as "
                          "`scontrol show hostnames` does",
                          (int)length, name);
    return 0;
}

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

/* A run of bytes of one file. Under the `writable` serializer it is Hadoop's FileSplit. */
#include "common/parts.h"
#include <sheaf/serializer.h>

static void *create(struct sheaf_ctx *ctx, const struct sheaf_extent *extents, size_t count,
                    const char *const *arguments)
{
    (void)arguments;
    if (count == 1)
        return parts_new(ctx, extents, 1);
    sheaf_fail(ctx, "a split of type \"file\" has one extent, not %zu", count);
    return NULL;
}

static void *read_split(struct sheaf_ctx *ctx, struct sheaf_reader *reader)
{
    SHEAF_AUTOFREE char *path = sheaf_strdup(ctx, sheaf_read_string(reader, "path"));
    int64_t start = sheaf_read_int64(reader, "start");
    int64_t length = sheaf_read_int64(reader, "length");
    if (!path || !sheaf_reader_ok(reader))
        return NULL;
    return parts_new(ctx, &(struct sheaf_extent){path, start, length}, 1);
}

static int write_split(struct sheaf_ctx *ctx, const void *data, struct sheaf_writer *writer)
{
    (void)ctx;
    const struct parts *parts = data;
    sheaf_write_string(writer, "path", parts->at->path);
    sheaf_write_int64(writer, "start", parts->at->start);
    sheaf_write_int64(writer, "length", parts->at->length);
    return 0;
}

static const struct sheaf_split_type ops = {.read = read_split,
                                            .write = write_split,
                                            .release = free,
                                            .extents = parts_extents,
                                            .create = create,
                                            .feed = parts_feed};
SHEAF_SPLIT(ops, .name = "file", .summary = "Bytes of one file, fed as whole lines");

#include "parts.h"
#include <inttypes.h>
#include <string.h>

struct parts *parts_new(struct sheaf_ctx *ctx, const struct sheaf_extent *extents, size_t count)
{
    size_t size = sizeof(struct parts) + count * sizeof *extents;
    int64_t total = 0;
    for (const struct sheaf_extent *extent = extents; extent < extents + count; extent++) {
        if (!*extent->path || extent->start < 0 || extent->length < 0 ||
            __builtin_add_overflow(total, extent->length, &total)) {
            sheaf_fail(ctx, "a split cannot hold %" PRId64 " bytes from byte %" PRId64 " of \"%s\"",
                       extent->length, extent->start, extent->path);
            return NULL;
        }
        size += strlen(extent->path) + 1;
    }
    struct parts *parts = sheaf_alloc(ctx, 1, size);
    if (!parts)
        return NULL;
    parts->count = count;
    parts->total_length = total;
    char *path = (char *)(parts->at + count);
    for (size_t i = 0; i < count; i++) {
        parts->at[i] = (struct sheaf_extent){path, extents[i].start, extents[i].length};
        path = stpcpy(path, extents[i].path) + 1;
    }
    return parts;
}

int parts_extents(struct sheaf_ctx *ctx, const void *data, sheaf_extent_fn *hear, void *listener)
{
    (void)ctx;
    const struct parts *parts = data;
    for (size_t i = 0; i < parts->count; i++)
        if (hear(listener, &parts->at[i]) < 0)
            return -1;
    return 0;
}

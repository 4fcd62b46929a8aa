/* Parts of files: the data of `file`, `combine` and `records` splits. */
#ifndef PLUGINS_SPLIT_COMMON_PARTS_H
#define PLUGINS_SPLIT_COMMON_PARTS_H

#include <sheaf/split.h>

/* One allocation, paths included. */
struct parts {
    size_t count;
    int64_t total_length;
    struct sheaf_extent at[];
};

/* Checks and copies the extents. */
struct parts *parts_new(struct sheaf_ctx *ctx, const struct sheaf_extent *extents, size_t count);

/* Operations of a split type. */
int parts_extents(struct sheaf_ctx *ctx, const void *data, sheaf_extent_fn *hear, void *listener);
int parts_feed(struct sheaf_ctx *ctx, const void *data, struct sheaf_feed *feed);
int parts_feed_exactly(struct sheaf_ctx *ctx, const void *data, struct sheaf_feed *feed);
void *parts_create(struct sheaf_ctx *ctx, const struct sheaf_extent *extents, size_t count,
                   const char *const *arguments);
void *parts_read(struct sheaf_ctx *ctx, struct sheaf_reader *reader);
int parts_write(struct sheaf_ctx *ctx, const void *data, struct sheaf_writer *writer);

#endif

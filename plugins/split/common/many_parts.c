/* Making and storing a split of any number of parts. */
#include "parts.h"
#include <sheaf/serializer.h>
#include <string.h>

void *parts_create(struct sheaf_ctx *ctx, const struct sheaf_extent *extents, size_t count,
                   const char *const *arguments)
{
    (void)arguments;
    return parts_new(ctx, extents, count);
}

/* Adds each path and its NUL to `paths`, and returns how many. */
static size_t read_paths(struct sheaf_reader *reader, struct sheaf_text *paths)
{
    size_t count = sheaf_read_list(reader, "paths", SHEAF_MAX_ITEMS);
    for (size_t i = 0; i < count && sheaf_reader_ok(reader); i++) {
        const char *path = sheaf_read_string(reader, "path");
        sheaf_text_add_bytes(paths, path, strlen(path) + 1);
    }
    sheaf_read_end(reader);
    return count;
}

void *parts_read(struct sheaf_ctx *ctx, struct sheaf_reader *reader)
{
    SHEAF_AUTOTEXT struct sheaf_text paths = {0};
    size_t length_count, start_count;
    int64_t total = sheaf_read_int64(reader, "total");
    SHEAF_AUTOFREE int64_t *lengths =
        sheaf_read_array(reader, "lengths", SHEAF_ARRAY_INT64, SHEAF_MAX_ITEMS, &length_count);
    size_t count = read_paths(reader, &paths);
    SHEAF_AUTOFREE int64_t *starts =
        sheaf_read_array(reader, "starts", SHEAF_ARRAY_INT64, SHEAF_MAX_ITEMS, &start_count);
    const char *path = sheaf_text_get(ctx, &paths);
    if (!lengths || !starts || !path)
        return NULL;
    if (length_count != count || start_count != count) {
        sheaf_reader_fail(reader, "a combined split has %zu lengths, %zu paths and %zu starts",
                          length_count, count, start_count);
        return NULL;
    }
    SHEAF_AUTOFREE struct sheaf_extent *extents = sheaf_alloc(ctx, count, sizeof *extents);
    if (!extents)
        return NULL;
    for (size_t i = 0; i < count; i++, path += strlen(path) + 1)
        extents[i] = (struct sheaf_extent){path, starts[i], lengths[i]};
    struct parts *parts = parts_new(ctx, extents, count);
    if (!parts || parts->total_length == total)
        return parts;
    sheaf_reader_fail(reader, "a combined split's lengths do not add up to its total");
    free(parts);
    return NULL;
}

int parts_write(struct sheaf_ctx *ctx, const void *data, struct sheaf_writer *writer)
{
    const struct parts *parts = data;
    SHEAF_AUTOFREE int64_t *column = sheaf_alloc(ctx, parts->count, sizeof *column);
    if (!column)
        return -1;
    sheaf_write_int64(writer, "total", parts->total_length);
    for (size_t i = 0; i < parts->count; i++)
        column[i] = parts->at[i].length;
    sheaf_write_array(writer, "lengths", SHEAF_ARRAY_INT64, column, parts->count);
    sheaf_write_list(writer, "paths", parts->count);
    for (size_t i = 0; i < parts->count; i++) {
        sheaf_write_string(writer, "path", parts->at[i].path);
        column[i] = parts->at[i].start;
    }
    sheaf_write_end(writer);
    sheaf_write_array(writer, "starts", SHEAF_ARRAY_INT64, column, parts->count);
    return 0;
}

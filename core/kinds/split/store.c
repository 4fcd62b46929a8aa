/* Writing a split under its type's name, and rebuilding it from that name. */
#include "core/host/host.h"
#include "core/kinds/split/split.h"
#include <sheaf/serializer.h>

int sheaf_split_write_payload(struct sheaf_ctx *ctx, const struct sheaf_split *split,
                              struct sheaf_writer *writer)
{
    struct sheaf_ctx call = split_type_context(split->type, ctx);
    int result = split->type->ops->write(&call, split->data, writer);
    return sheaf_writer_ok(writer) ? plugin_result(&call, result) : -1;
}

int sheaf_split_write(struct sheaf_ctx *ctx, const struct sheaf_split *split,
                      struct sheaf_writer *writer)
{
    sheaf_write_record(writer, "split");
    sheaf_write_object(writer, "data", sheaf_split_type_name(split));
    if (sheaf_split_write_payload(ctx, split, writer) < 0)
        return -1;
    sheaf_write_end(writer);
    sheaf_write_bool(writer, "fed", split->fed);
    sheaf_write_integer(writer, "header_lines", split->header_lines);
    sheaf_write_array(writer, "stamps", SHEAF_ARRAY_INT64, split->stamps, split->stamp_count);
    sheaf_write_end(writer);
    return sheaf_writer_ok(writer) ? 0 : -1;
}

static struct sheaf_split *read_unstamped(struct sheaf_split_types *types, const char *name,
                                          struct sheaf_reader *reader)
{
    const struct split_type *type = sheaf_reader_ok(reader) ? split_type_named(types, name) : NULL;
    if (!type)
        return NULL;
    struct sheaf_ctx call = split_type_context(type, types->ctx);
    struct sheaf_split *split = split_wrap(&call, type, type->ops->read(&call, reader));
    if (sheaf_reader_ok(reader))
        return split;
    sheaf_split_free(split);
    return NULL;
}

struct sheaf_split *sheaf_split_read_payload(struct sheaf_split_types *types, const char *type,
                                             struct sheaf_reader *reader)
{
    return split_stamp(read_unstamped(types, type, reader));
}

struct sheaf_split *sheaf_split_read(struct sheaf_split_types *types, struct sheaf_reader *reader)
{
    sheaf_read_record(reader, "split");
    struct sheaf_split *split = read_unstamped(types, sheaf_read_object(reader, "data"), reader);
    if (!split)
        return NULL;
    sheaf_read_end(reader);
    split->fed = sheaf_read_bool(reader, "fed");
    split->header_lines = sheaf_read_bounded(reader, "header_lines", UINT32_MAX);
    split->stamps =
        sheaf_read_array(reader, "stamps", SHEAF_ARRAY_INT64, SHEAF_MAX_ITEMS, &split->stamp_count);
    sheaf_read_end(reader);
    if (!sheaf_reader_ok(reader)) {
        sheaf_split_free(split);
        return NULL;
    }
    if (split->stamp_count == 0) {
        free(split->stamps);
        split->stamps = NULL;
    }
    return split;
}

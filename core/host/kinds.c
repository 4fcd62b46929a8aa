/* The kinds of plugin, and the operations that each requires. */
#include "core/host/state.h"
#include <sheaf/clusterer.h>
#include <sheaf/codec.h>
#include <sheaf/executor.h>
#include <sheaf/format.h>
#include <sheaf/packer.h>
#include <sheaf/serializer.h>
#include <sheaf/split.h>
#include <sheaf/trace.h>
#include <string.h>

static const char *const names[] = {
    [SHEAF_KIND_FORMAT] = "format",       [SHEAF_KIND_SERIALIZER] = "serializer",
    [SHEAF_KIND_CLUSTERER] = "clusterer", [SHEAF_KIND_PACKER] = "packer",
    [SHEAF_KIND_SPLIT] = "split",         [SHEAF_KIND_LOCALITY] = "locality",
    [SHEAF_KIND_CODEC] = "codec",         [SHEAF_KIND_TRACE] = "trace",
    [SHEAF_KIND_EXECUTOR] = "executor",
};

const char *kind_name(enum sheaf_kind kind)
{
    return (size_t)kind < SHEAF_COUNT_OF(names) ? names[kind] : NULL;
}

size_t kind_count(void)
{
    return SHEAF_COUNT_OF(names) - 1;
}

enum sheaf_kind kind_named(const char *name)
{
    for (enum sheaf_kind kind = 1; kind_name(kind); kind++)
        if (strcmp(name, kind_name(kind)) == 0)
            return kind;
    return 0;
}

/* A set of operations, by their places in the kind's table. */
#define OP(table, member) (UINT64_C(1) << offsetof(struct table, member) / sizeof(operation_fn *))

static const struct {
    enum sheaf_kind kind;
    uint64_t any_of;
    const char *name;
    uint64_t only_with; /* if not 0, the rule holds only for a plugin that has one of these */
} requirements[] = {
    {SHEAF_KIND_FORMAT,
     OP(sheaf_format, read) | OP(sheaf_format, read_argument) | OP(sheaf_format, write) |
         OP(sheaf_format, write_rows),
     "read or write", 0},
    {SHEAF_KIND_SERIALIZER, OP(sheaf_serializer, write), "write", 0},
    {SHEAF_KIND_SERIALIZER, OP(sheaf_serializer, read), "read", 0},
    {SHEAF_KIND_SERIALIZER, OP(sheaf_serializer, read_elements), "read_elements",
     OP(sheaf_serializer, write_elements)},
    {SHEAF_KIND_SERIALIZER, OP(sheaf_serializer, write_elements), "write_elements",
     OP(sheaf_serializer, read_elements)},
    {SHEAF_KIND_CLUSTERER, OP(sheaf_clusterer, cluster), "cluster", 0},
    {SHEAF_KIND_PACKER, OP(sheaf_packer, fill) | OP(sheaf_packer, balance), "fill or balance", 0},
    {SHEAF_KIND_SPLIT, OP(sheaf_split_type, read), "read", 0},
    {SHEAF_KIND_SPLIT, OP(sheaf_split_type, write), "write", 0},
    {SHEAF_KIND_SPLIT, OP(sheaf_split_type, release), "release", 0},
    {SHEAF_KIND_SPLIT, OP(sheaf_split_type, extents), "extents", 0},
    {SHEAF_KIND_CODEC, OP(sheaf_codec, bound), "bound", 0},
    {SHEAF_KIND_CODEC, OP(sheaf_codec, compress), "compress", 0},
    {SHEAF_KIND_CODEC, OP(sheaf_codec, decompress), "decompress", 0},
    {SHEAF_KIND_TRACE, OP(sheaf_trace_format, read) | OP(sheaf_trace_format, write),
     "read or write", 0},
    {SHEAF_KIND_EXECUTOR, OP(sheaf_executor, describe), "describe", 0},
    {SHEAF_KIND_EXECUTOR, OP(sheaf_executor, list), "list", OP(sheaf_executor, submit)},
    {SHEAF_KIND_EXECUTOR, OP(sheaf_executor, cancel), "cancel", OP(sheaf_executor, submit)},
    {SHEAF_KIND_EXECUTOR, OP(sheaf_executor, identify), "identify", OP(sheaf_executor, submit)},
};

int kind_check_operations(struct sheaf_ctx *ctx, const struct module *module)
{
    uint64_t present = 0;
    for (size_t i = 0; i < MOST_OPERATIONS; i++)
        present |= (uint64_t)(module->operations[i] != NULL) << i;
    for (size_t i = 0; i < SHEAF_COUNT_OF(requirements); i++) {
        bool applies = requirements[i].kind == module->entry.kind &&
                       (!requirements[i].only_with || present & requirements[i].only_with);
        if (applies && !(present & requirements[i].any_of))
            return sheaf_fail(ctx, "%s is missing an operation: a %s plugin needs %s", module->path,
                              kind_name(module->entry.kind), requirements[i].name);
    }
    return 0;
}

#include "engine/rundir/store/columns.h"
#include "core/base/names.h"
#include <sheaf/workflow.h>
#include <string.h>

int store_coded(struct sheaf_ctx *ctx, struct sheaf_writer *writer, struct codes codes,
                const void *table, uint32_t table_size, store_entry_fn *store_entry)
{
    /* First a mark for each code in use, then its new code. */
    SHEAF_AUTOFREE uint32_t *renamed = sheaf_alloc(ctx, (size_t)table_size + 1, sizeof *renamed);
    SHEAF_AUTOFREE uint32_t *stored = sheaf_alloc(ctx, codes.count, sizeof *stored);
    if (!renamed || !stored)
        return -1;
    uint32_t used = 0, next = codes.first;
    for (size_t i = 0; i < codes.count; i++) {
        if (codes.at[i] >= codes.first && !renamed[codes.at[i]]) {
            renamed[codes.at[i]] = 1;
            used++;
        }
    }
    sheaf_write_list(writer, "table", used);
    for (uint32_t index = 0; index < table_size; index++) {
        if (!renamed[codes.first + index])
            continue;
        renamed[codes.first + index] = next++;
        if (store_entry(ctx, writer, table, index) < 0)
            return -1;
    }
    sheaf_write_end(writer);
    for (size_t i = 0; i < codes.count; i++)
        stored[i] = renamed[codes.at[i]];
    sheaf_write_array(writer, "codes", SHEAF_ARRAY_UINT32, stored, codes.count);
    return 0;
}

int store_name(struct sheaf_ctx *ctx, struct sheaf_writer *writer, const void *table,
               uint32_t index)
{
    (void)ctx;
    sheaf_write_string(writer, NULL, sheaf_names_text(table, index));
    return 0;
}

int load_names(struct sheaf_ctx *ctx, struct sheaf_reader *reader, struct sheaf_names **names)
{
    if (!(*names = sheaf_names_new(ctx)))
        return -1;
    size_t count = sheaf_read_list(reader, "table", SHEAF_MAX_ITEMS);
    for (size_t i = 0; i < count && sheaf_reader_ok(reader); i++) {
        const char *text = sheaf_read_string(reader, NULL);
        if (names_append(*names, text, strlen(text)) == SHEAF_NONE)
            return -1;
    }
    sheaf_read_end(reader);
    return sheaf_reader_ok(reader) ? 0 : -1;
}

int check_codes(struct sheaf_reader *reader, const uint32_t *codes, size_t count, size_t limit)
{
    for (size_t i = 0; i < count; i++)
        if (codes[i] >= limit)
            return sheaf_reader_fail(reader, "the index %u points at nothing", codes[i]);
    return sheaf_reader_ok(reader) ? 0 : -1;
}

int store_groups(struct sheaf_ctx *ctx, struct sheaf_writer *writer, const char *label,
                 const struct sheaf_groups *groups, const struct sheaf_names *names)
{
    SHEAF_AUTOFREE uint32_t *sizes = sheaf_alloc(ctx, groups->count, sizeof *sizes);
    if (!sizes)
        return -1;
    for (uint32_t group = 0; group < groups->count; group++)
        sizes[group] = groups->start[group + 1] - groups->start[group];
    struct codes items = {groups->items, groups->start[groups->count], 0};
    sheaf_write_record(writer, label);
    sheaf_write_array(writer, "sizes", SHEAF_ARRAY_UINT32, sizes, groups->count);
    if (!names)
        sheaf_write_array(writer, "codes", SHEAF_ARRAY_UINT32, items.at, items.count);
    else if (store_coded(ctx, writer, items, names, sheaf_names_count(names), store_name) < 0)
        return -1;
    sheaf_write_end(writer);
    return 0;
}

int load_groups(struct sheaf_ctx *ctx, struct sheaf_reader *reader, const char *label,
                struct sheaf_groups *groups, uint32_t item_limit, struct sheaf_names **names)
{
    size_t count, item_count;
    sheaf_read_record(reader, label);
    SHEAF_AUTOFREE uint32_t *sizes =
        sheaf_read_array(reader, "sizes", SHEAF_ARRAY_UINT32, SHEAF_MAX_TASKS, &count);
    if (!sizes || !(groups->start = sheaf_alloc(ctx, count + 1, sizeof *groups->start)) ||
        (names && load_names(ctx, reader, names) < 0))
        return -1;
    groups->count = (uint32_t)count;
    uint64_t total = 0;
    for (size_t group = 0; group < count; group++)
        groups->start[group + 1] = (uint32_t)(total += sizes[group]);
    groups->items = sheaf_read_array(reader, "codes", SHEAF_ARRAY_UINT32, total, &item_count);
    sheaf_read_end(reader);
    if (item_count != total)
        return sheaf_reader_fail(reader, "%s: the sizes do not add up to the items", label);
    return check_codes(reader, groups->items, item_count,
                       names ? sheaf_names_count(*names) : item_limit);
}

int check_owners(struct sheaf_reader *reader, const struct sheaf_groups *groups, uint32_t owners)
{
    if (groups->count != owners)
        return sheaf_reader_fail(reader, "there are %u lists, not %u", groups->count, owners);
    return 0;
}

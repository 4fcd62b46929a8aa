/* A workflow, column by column. Each family of columns is a counted list, so a later release can
 * add to it; a column that no task sets is only an absent mark. */
#include "core/model/workflow.h"
#include "core/base/context.h"
#include "engine/rundir/store/columns.h"
#include "engine/rundir/store/stored.h"
#include <math.h>
#include <sheaf/split.h>

static const char *const text_labels[] = {"command", "kind",     "site",      "stdin",  "stdout",
                                          "stderr",  "obstacle", "directory", "wrapper"};
static const char *const number_labels[] = {"runtime",     "cores",   "memory", "gpus", "tries",
                                            "peak_memory", "timeout", "uses",   "files"};
static const char *const list_labels[] = {"env",        "inputs", "outputs",
                                          "properties", "hosts",  "values"};
_Static_assert(SHEAF_COUNT_OF(text_labels) == TEXT_FIELDS &&
                   SHEAF_COUNT_OF(number_labels) == NUMBER_FIELDS &&
                   SHEAF_COUNT_OF(list_labels) == LIST_FIELDS,
               "each field needs a label");

static void store_tasks(struct sheaf_writer *writer, const struct sheaf_workflow *flow)
{
    sheaf_write_array(writer, "lines", SHEAF_ARRAY_UINT32, flow->line, flow->count);
    if (!sheaf_write_optional(writer, "ids", !flow->ids_are_rising_lines))
        return;
    sheaf_write_list(writer, "ids", flow->count);
    for (uint32_t task = 0; task < flow->count; task++)
        sheaf_write_string(writer, NULL, sheaf_task_id(flow, task));
    sheaf_write_end(writer);
}

static int load_tasks(struct sheaf_reader *reader, struct sheaf_workflow *flow)
{
    size_t count;
    SHEAF_AUTOFREE uint32_t *lines =
        sheaf_read_array(reader, "lines", SHEAF_ARRAY_UINT32, SHEAF_MAX_TASKS, &count);
    bool has_ids = sheaf_read_optional(reader, "ids");
    if (has_ids)
        sheaf_read_list(reader, "ids", count);
    for (size_t task = 0; task < count && !flow->failed; task++) {
        const char *id = has_ids ? sheaf_read_string(reader, NULL) : NULL;
        if (!sheaf_reader_ok(reader))
            return -1;
        if (id)
            workflow_add_unique(flow, id, lines[task]);
        else
            sheaf_task_add(flow, NULL, lines[task]);
    }
    if (has_ids)
        sheaf_read_end(reader);
    return flow->failed || !sheaf_reader_ok(reader) ? -1 : 0;
}

/* Writes a column with an entry of `table` or none for each task. */
static int store_column(struct sheaf_ctx *ctx, struct sheaf_writer *writer, const char *label,
                        struct codes codes, const void *table, uint32_t table_size,
                        store_entry_fn *store_entry)
{
    if (!sheaf_write_optional(writer, label, codes.at != NULL))
        return 0;
    sheaf_write_record(writer, label);
    if (store_coded(ctx, writer, codes, table, table_size, store_entry) < 0)
        return -1;
    sheaf_write_end(writer);
    return 0;
}

/* Reads what follows such a column's table. */
static int load_codes(struct sheaf_reader *reader, struct sheaf_workflow *flow, uint32_t **column,
                      size_t table_size)
{
    if (!*column && !(*column = sheaf_alloc(flow->ctx, flow->capacity, sizeof **column)))
        return -1;
    sheaf_read_array_into(reader, "codes", SHEAF_ARRAY_UINT32, *column, flow->count);
    sheaf_read_end(reader);
    return check_codes(reader, *column, flow->count, table_size + 1);
}

static int store_fields(struct sheaf_ctx *ctx, struct sheaf_writer *writer,
                        const struct sheaf_workflow *flow)
{
    sheaf_write_list(writer, "texts", TEXT_FIELDS);
    for (size_t field = 0; field < TEXT_FIELDS; field++) {
        const struct text_column *column = &flow->text[field];
        if (store_column(ctx, writer, text_labels[field],
                         (struct codes){column->code, flow->count, 1}, column->names,
                         sheaf_names_count(column->names), store_name) < 0)
            return -1;
    }
    sheaf_write_end(writer);

    sheaf_write_list(writer, "numbers", NUMBER_FIELDS);
    for (size_t field = 0; field < NUMBER_FIELDS; field++)
        if (sheaf_write_optional(writer, number_labels[field], flow->number[field] != NULL))
            sheaf_write_array(writer, number_labels[field], SHEAF_ARRAY_REAL, flow->number[field],
                              flow->count);
    sheaf_write_end(writer);

    sheaf_write_list(writer, "lists", LIST_FIELDS);
    for (size_t field = 0; field < LIST_FIELDS; field++) {
        const struct list_column *column = &flow->list[field];
        if (sheaf_write_optional(writer, list_labels[field], column->lists.start != NULL) &&
            store_groups(ctx, writer, list_labels[field], &column->lists, column->names) < 0)
            return -1;
    }
    sheaf_write_end(writer);
    return 0;
}

static int load_text(struct sheaf_reader *reader, struct sheaf_workflow *flow, size_t field)
{
    struct text_column *column = &flow->text[field];
    sheaf_read_record(reader, text_labels[field]);
    if (load_names(flow->ctx, reader, &column->names) < 0)
        return -1;
    return load_codes(reader, flow, &column->code, sheaf_names_count(column->names));
}

static int load_numbers(struct sheaf_reader *reader, struct sheaf_workflow *flow, size_t field)
{
    SHEAF_AUTOFREE double *values = sheaf_alloc(flow->ctx, flow->count, sizeof *values);
    if (!values)
        return -1;
    sheaf_read_array_into(reader, number_labels[field], SHEAF_ARRAY_REAL, values, flow->count);
    for (uint32_t task = 0; task < flow->count; task++)
        if (!isnan(values[task]) &&
            sheaf_task_set_number(flow, task, (enum sheaf_number_field)field, values[task]) < 0)
            return -1;
    return 0;
}

static int load_lists(struct sheaf_reader *reader, struct sheaf_workflow *flow, size_t field)
{
    struct list_column *column = &flow->list[field];
    if (load_groups(flow->ctx, reader, list_labels[field], &column->lists, 0, &column->names) < 0)
        return -1;
    return check_owners(reader, &column->lists, flow->count);
}

static int load_family(struct sheaf_reader *reader, struct sheaf_workflow *flow, const char *label,
                       size_t known,
                       int (*load)(struct sheaf_reader *, struct sheaf_workflow *, size_t))
{
    size_t count = sheaf_read_list(reader, label, SHEAF_MAX_ITEMS);
    for (size_t field = 0; field < count && sheaf_reader_ok(reader); field++) {
        if (!sheaf_read_optional(reader, NULL))
            continue;
        if (field >= known)
            return sheaf_reader_fail(reader, "its tasks have a field that needs a newer sheaf");
        if (load(reader, flow, field) < 0)
            return -1;
    }
    sheaf_read_end(reader);
    return sheaf_reader_ok(reader) ? 0 : -1;
}

static int store_split(struct sheaf_ctx *ctx, struct sheaf_writer *writer, const void *table,
                       uint32_t index)
{
    return sheaf_split_write(ctx, ((const struct split_table *)table)->at[index], writer);
}

static int load_splits(struct sheaf_reader *reader, struct sheaf_workflow *flow)
{
    if (!sheaf_read_optional(reader, "splits"))
        return 0;
    sheaf_read_record(reader, "splits");
    size_t count = sheaf_read_list(reader, "table", flow->count);
    struct sheaf_split_types *types = sheaf_split_types_new(flow->ctx);
    int result = types ? 0 : -1;
    /* This fills the table. The codes then say which tasks have which. */
    for (uint32_t i = 0; i < count && result == 0; i++)
        result = sheaf_task_set_split(flow, i, sheaf_split_read(types, reader));
    sheaf_split_types_free(types);
    sheaf_read_end(reader);
    return result < 0 ? -1 : load_codes(reader, flow, &flow->split, count);
}

static int load_edges(struct sheaf_reader *reader, struct sheaf_workflow *flow)
{
    if (!sheaf_read_optional(reader, "parents"))
        return 0;
    struct sheaf_groups parents = {0};
    int result = load_groups(flow->ctx, reader, "parents", &parents, flow->count, NULL);
    if (result == 0)
        result = check_owners(reader, &parents, flow->count);
    for (uint32_t task = 0; result == 0 && task < flow->count; task++)
        for (uint32_t i = parents.start[task]; result == 0 && i < parents.start[task + 1]; i++)
            result = sheaf_edge_add(flow, parents.items[i], task);
    sheaf_groups_free(&parents);
    return result;
}

int workflow_store(struct sheaf_ctx *ctx, struct sheaf_writer *writer,
                   const struct sheaf_workflow *flow)
{
    sheaf_write_record(writer, "workflow");
    sheaf_write_string(writer, "source", flow->source);
    sheaf_write_optional_string(writer, "name", flow->name);
    store_tasks(writer, flow);
    if (store_fields(ctx, writer, flow) < 0 ||
        store_column(ctx, writer, "splits", (struct codes){flow->split, flow->count, 1},
                     flow->splits, flow->splits ? (uint32_t)flow->splits->count : 0,
                     store_split) < 0 ||
        (sheaf_write_optional(writer, "parents", flow->graph.edges > 0) &&
         store_groups(ctx, writer, "parents", &flow->graph.parents, NULL) < 0))
        return -1;
    sheaf_write_bool(writer, "own_ids", flow->has_own_ids);
    sheaf_write_integer(writer, "sweeps", flow->sweeps);
    sheaf_write_end(writer);
    return sheaf_writer_ok(writer) ? 0 : -1;
}

static int load_into(struct sheaf_reader *reader, uint32_t version, struct sheaf_workflow *flow)
{
    const char *name = sheaf_read_optional_string(reader, "name");
    if ((name && sheaf_workflow_set_name(flow, name) < 0) || load_tasks(reader, flow) < 0 ||
        load_family(reader, flow, "texts", TEXT_FIELDS, load_text) < 0 ||
        load_family(reader, flow, "numbers", NUMBER_FIELDS, load_numbers) < 0 ||
        load_family(reader, flow, "lists", LIST_FIELDS, load_lists) < 0 ||
        load_splits(reader, flow) < 0 || load_edges(reader, flow) < 0)
        return -1;
    if (version >= 2) {
        flow->has_own_ids = sheaf_read_bool(reader, "own_ids");
        flow->sweeps = sheaf_read_bounded(reader, "sweeps", UINT32_MAX);
    }
    sheaf_read_end(reader);
    return sheaf_reader_ok(reader) ? sheaf_workflow_finish(flow) : -1;
}

struct sheaf_workflow *workflow_load(struct sheaf_ctx *ctx, struct sheaf_reader *reader,
                                     uint32_t version)
{
    sheaf_read_record(reader, "workflow");
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, sheaf_read_string(reader, "source"));
    if (flow && load_into(reader, version, flow) == 0)
        return flow;
    sheaf_workflow_free(flow);
    return NULL;
}

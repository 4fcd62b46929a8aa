/* Snapshots. Rows are stored in segments, a column at a time, which is what compresses. */
#include "engine/rundir/snapshot.h"
#include "core/base/context.h"
#include "engine/rundir/frame.h"
#include "engine/rundir/layout.h"
#include <sheaf/checkpoint.h>
#include <stdio.h>

enum { SNAPSHOT_VERSION = 1, SEGMENT_ROWS = 4096 };

struct column {
    const char *name;
    size_t offset, width;
};
#define COLUMN(type, member)                                                                       \
    {                                                                                              \
#member, offsetof(struct type, member), sizeof(((struct type *)0)->member)                 \
    }

static const struct column key_columns[] = {COLUMN(key, low), COLUMN(key, high), {0}};
static const struct column task_columns[] = {COLUMN(attempt, task), {0}};
static const struct column result_columns[] = {COLUMN(result, state),
                                               COLUMN(result, ending),
                                               COLUMN(result, status),
                                               COLUMN(result, attempt),
                                               COLUMN(result, runner),
                                               COLUMN(result, slot),
                                               COLUMN(result, start),
                                               COLUMN(result, wall),
                                               COLUMN(result, cpu),
                                               COLUMN(result, peak_kib),
                                               COLUMN(result, basis),
                                               COLUMN(result, output),
                                               {0}};

/* Some columns of an array of structs. */
struct part {
    const struct column *columns;
    void *array;
    size_t stride, offset;
};

union cells {
    uint8_t bytes[SEGMENT_ROWS];
    uint32_t words[SEGMENT_ROWS];
    int64_t longs[SEGMENT_ROWS];
};

static enum sheaf_element element_of(const struct column *column)
{
    return column->width == 1   ? SHEAF_ARRAY_UINT8
           : column->width == 8 ? SHEAF_ARRAY_INT64
                                : SHEAF_ARRAY_UINT32;
}

static char *first_cell(const struct part *part, const struct column *column, size_t row)
{
    return (char *)part->array + row * part->stride + part->offset + column->offset;
}

static void write_part(struct sheaf_writer *writer, const struct part *part, size_t row,
                       size_t rows)
{
    union cells cells;
    for (const struct column *column = part->columns; column->name; column++) {
        const char *cell = first_cell(part, column, row);
        for (size_t i = 0; i < rows; i++, cell += part->stride) {
            if (column->width == 1)
                cells.bytes[i] = *(const uint8_t *)cell;
            else if (column->width == 8)
                cells.longs[i] = *(const int64_t *)cell;
            else
                cells.words[i] =
                    column->width == 2 ? *(const uint16_t *)cell : *(const uint32_t *)cell;
        }
        sheaf_write_array(writer, column->name, element_of(column), &cells, rows);
    }
}

static void read_part(struct sheaf_reader *reader, const struct part *part, size_t row, size_t rows)
{
    union cells cells;
    for (const struct column *column = part->columns; column->name; column++) {
        sheaf_read_array_into(reader, column->name, element_of(column), &cells, rows);
        char *cell = first_cell(part, column, row);
        size_t stride = part->stride, width = column->width;
        for (size_t i = 0; i < rows; i++, cell += stride) {
            if (width == 1)
                *(uint8_t *)cell = cells.bytes[i];
            else if (width == 8)
                *(int64_t *)cell = cells.longs[i];
            else if (width == 4)
                *(uint32_t *)cell = cells.words[i];
            else
                *(uint16_t *)cell = (uint16_t)cells.words[i];
        }
    }
}

/* Each table has what names a row, and a result. */
enum table { TASKS, EARLIER, RETIRED };
static const char *const table_names[] = {"tasks", "earlier", "retired"};

static void parts_of(const struct run *run, enum table table, struct part parts[2])
{
    if (table == TASKS) {
        parts[0] = (struct part){key_columns, run->keys, sizeof *run->keys, 0};
        parts[1] = (struct part){result_columns, run->results, sizeof *run->results, 0};
    } else if (table == EARLIER) {
        parts[0] = (struct part){task_columns, run->earlier, sizeof *run->earlier, 0};
        parts[1] = (struct part){result_columns, run->earlier, sizeof *run->earlier,
                                 offsetof(struct attempt, result)};
    } else {
        parts[0] = (struct part){key_columns, run->retired, sizeof *run->retired, 0};
        parts[1] = (struct part){result_columns, run->retired, sizeof *run->retired,
                                 offsetof(struct retired, result)};
    }
}

static size_t segment_rows(size_t row, size_t count)
{
    return count - row < SEGMENT_ROWS ? count - row : SEGMENT_ROWS;
}

static void write_table(struct sheaf_writer *writer, const struct run *run, enum table table,
                        size_t count)
{
    struct part parts[2];
    parts_of(run, table, parts);
    sheaf_write_record(writer, table_names[table]);
    sheaf_write_integer(writer, "rows", (int64_t)count);
    for (size_t row = 0; row < count; row += SEGMENT_ROWS)
        for (size_t i = 0; i < SHEAF_COUNT_OF(parts); i++)
            write_part(writer, &parts[i], row, segment_rows(row, count));
    sheaf_write_end(writer);
}

static void write_runner(struct sheaf_writer *writer, const struct runner_record *runner)
{
    sheaf_write_record(writer, "runner");
    sheaf_write_string(writer, "name", runner->name);
    sheaf_write_string(writer, "host", runner->host);
    sheaf_write_string(writer, "job", runner->worker_id);
    sheaf_write_integer(writer, "cores", runner->cores);
    sheaf_write_integer(writer, "queued", runner->queued);
    sheaf_write_integer(writer, "started", runner->started);
    sheaf_write_integer(writer, "ended", runner->ended);
    sheaf_write_end(writer);
}

static void write_snapshot(struct sheaf_writer *writer, const struct run *run)
{
    sheaf_write_integer(writer, "plan_epoch", (int64_t)run->plan_epoch);
    sheaf_write_int64(writer, "plan_id", (int64_t)run->plan_id);
    sheaf_write_int64(writer, "ids_digest", (int64_t)run->ids_digest);
    sheaf_write_int64(writer, "planned_at", run->planned_at);
    sheaf_write_list(writer, "runners", run->runner_count);
    for (size_t i = 0; i < run->runner_count; i++)
        write_runner(writer, &run->runners[i]);
    sheaf_write_end(writer);
    write_table(writer, run, TASKS, run->count);
    write_table(writer, run, EARLIER, run->earlier_count);
    write_table(writer, run, RETIRED, run->retired_count);
}

int64_t snapshot_write(struct run *run, uint32_t keep)
{
    struct sheaf_checkpoint *checkpoint =
        sheaf_checkpoint_begin(run->ctx, run->path, SNAPSHOT_TYPE, SNAPSHOT_VERSION, run->epoch);
    if (!checkpoint)
        return -1;
    write_snapshot(checkpoint->writer, run);
    int64_t size = -1;
    if (sheaf_checkpoint_commit(checkpoint, keep) == 0) {
        run->epoch = checkpoint->epoch;
        size = (int64_t)checkpoint->size;
    }
    sheaf_checkpoint_close(checkpoint);
    return size;
}

static int read_runner(struct sheaf_reader *reader, struct run *run)
{
    struct runner_record runner = {.closed = true, .folded = true};
    sheaf_read_record(reader, "runner");
    snprintf(runner.name, sizeof runner.name, "%s", sheaf_read_string(reader, "name"));
    snprintf(runner.host, sizeof runner.host, "%s", sheaf_read_string(reader, "host"));
    snprintf(runner.worker_id, sizeof runner.worker_id, "%s", sheaf_read_string(reader, "job"));
    runner.cores = sheaf_read_bounded(reader, "cores", UINT32_MAX);
    runner.queued = sheaf_read_integer(reader, "queued");
    runner.started = sheaf_read_integer(reader, "started");
    runner.ended = sheaf_read_integer(reader, "ended");
    sheaf_read_end(reader);
    if (!is_runner_name(runner.name) || run_find_runner(run, runner.name) != SHEAF_NONE ||
        !time_is_sane(runner.queued) || !time_is_sane(runner.started) ||
        !time_is_sane(runner.ended / 2))
        return sheaf_reader_fail(reader, "a runner's record is invalid");
    return run_add_runner(run, &runner) == SHEAF_NONE ? -1 : 0;
}

/* Arrays grow as rows arrive, since a count is only a claim. */
static int make_rows(struct run *run, enum table table, size_t count, size_t capacity[2])
{
    if (table == EARLIER)
        return SHEAF_RESERVE(run->ctx, run->earlier, run->earlier_capacity, count);
    if (table == RETIRED)
        return SHEAF_RESERVE(run->ctx, run->retired, run->retired_capacity, count);
    return SHEAF_RESERVE(run->ctx, run->keys, capacity[0], count) < 0
               ? -1
               : SHEAF_RESERVE(run->ctx, run->results, capacity[1], count);
}

static bool rows_are_sane(const struct run *run, enum table table, size_t row, size_t end)
{
    for (; row < end; row++) {
        const struct result *result = table == TASKS     ? &run->results[row]
                                      : table == EARLIER ? &run->earlier[row].result
                                                         : &run->retired[row].result;
        if (!result_is_sane(result) || (result->attempt && result->runner >= run->runner_count) ||
            (table == EARLIER && (!result->attempt || run->earlier[row].task >= run->count)))
            return false;
    }
    return true;
}

/* Returns the number of rows, or -1. */
static int64_t read_table(struct sheaf_reader *reader, struct run *run, enum table table)
{
    size_t capacity[2] = {0};
    sheaf_read_record(reader, table_names[table]);
    size_t count =
        sheaf_read_bounded(reader, "rows", table == EARLIER ? UINT32_MAX : SHEAF_MAX_TASKS);
    for (size_t row = 0; row < count && sheaf_reader_ok(reader); row += SEGMENT_ROWS) {
        struct part parts[2];
        size_t rows = segment_rows(row, count);
        if (make_rows(run, table, row + rows, capacity) < 0)
            return -1;
        parts_of(run, table, parts);
        for (size_t i = 0; i < SHEAF_COUNT_OF(parts); i++)
            read_part(reader, &parts[i], row, rows);
        if (!rows_are_sane(run, table, row, row + rows))
            return sheaf_reader_fail(reader, "a task's result is invalid");
    }
    sheaf_read_end(reader);
    return sheaf_reader_ok(reader) ? (int64_t)count : -1;
}

static int read_snapshot(struct sheaf_reader *reader, struct run *run)
{
    run->plan_epoch = (uint64_t)sheaf_read_integer(reader, "plan_epoch");
    run->plan_id = (uint64_t)sheaf_read_int64(reader, "plan_id");
    run->ids_digest = (uint64_t)sheaf_read_int64(reader, "ids_digest");
    run->planned_at = sheaf_read_int64(reader, "planned_at");
    if (!time_is_sane(run->planned_at))
        return sheaf_reader_fail(reader, "the time of its plan is invalid");
    for (size_t left = sheaf_read_list(reader, "runners", SHEAF_MAX_ITEMS); left > 0; left--)
        if (read_runner(reader, run) < 0)
            return -1;
    sheaf_read_end(reader);
    int64_t rows;
    if ((rows = read_table(reader, run, TASKS)) < 0)
        return -1;
    run->count = (uint32_t)rows;
    if ((rows = read_table(reader, run, EARLIER)) < 0)
        return -1;
    run->earlier_count = (size_t)rows;
    if ((rows = read_table(reader, run, RETIRED)) < 0)
        return -1;
    run->retired_count = (size_t)rows;
    return 0;
}

struct run *snapshot_restore(struct sheaf_ctx *ctx, const char *path, int64_t *newest)
{
    struct sheaf_checkpoint *checkpoint =
        sheaf_checkpoint_restore(ctx, path, SNAPSHOT_TYPE, SNAPSHOT_VERSION, 0);
    if (!checkpoint)
        return NULL;
    if (checkpoint->damaged)
        sheaf_warn(ctx, "tasks that only a damaged snapshot recorded will run again");
    *newest = (int64_t)checkpoint->newest;
    struct run *run = run_new(ctx, path);
    int result = run ? 0 : -1;
    if (run && checkpoint->reader) {
        run->epoch = checkpoint->epoch;
        result = read_snapshot(checkpoint->reader, run);
    }
    if (sheaf_checkpoint_close(checkpoint) == 0 && result == 0)
        return run;
    run_free(run);
    return NULL;
}

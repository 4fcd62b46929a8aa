/* Snapshots: all that has happened in a run, less its plan. */
#include "engine/rundir/snapshot.h"
#include "core/base/context.h"
#include "engine/rundir/frame.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/retired.h"
#include "engine/rundir/table.h"
#include <sheaf/checkpoint.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PARTS = 3 };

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
static const struct column retired_columns[] = {
    NAMED_COLUMN("known", retired, traits.known),
    NAMED_COLUMN("base_low", retired, traits.base.low),
    NAMED_COLUMN("base_high", retired, traits.base.high),
    NAMED_COLUMN("own_id", retired, traits.id),
    NAMED_COLUMN("parameters", retired, traits.parameters),
    NAMED_COLUMN("cells", retired, traits.cells),
    COLUMN(retired, form),
    COLUMN(retired, left),
    COLUMN(retired, outputs),
    {0}};

/* Each table has what names a row, and a result. */
enum table { TASKS, EARLIER, RETIRED };
static const char *const table_names[] = {"tasks", "earlier", "retired"};

/* Returns how many there are. */
static size_t parts_of(const struct run *run, enum table table, struct part parts[MOST_PARTS],
                       uint32_t version)
{
    if (table == TASKS) {
        parts[0] = (struct part){key_columns, run->keys, sizeof *run->keys, 0};
        parts[1] = (struct part){result_columns, run->results, sizeof *run->results, 0};
        return 2;
    }
    if (table == EARLIER) {
        parts[0] = (struct part){task_columns, run->earlier, sizeof *run->earlier, 0};
        parts[1] = (struct part){result_columns, run->earlier, sizeof *run->earlier,
                                 offsetof(struct attempt, result)};
        return 2;
    }
    parts[0] = (struct part){key_columns, run->retired, sizeof *run->retired, 0};
    parts[1] = (struct part){result_columns, run->retired, sizeof *run->retired,
                             offsetof(struct retired, result)};
    parts[2] = (struct part){retired_columns, run->retired, sizeof *run->retired, 0};
    return version == 1 ? 2 : 3;
}

static size_t segment_rows(size_t row, size_t count)
{
    return count - row < SEGMENT_ROWS ? count - row : SEGMENT_ROWS;
}

static void write_table(struct sheaf_writer *writer, const struct run *run, enum table table,
                        size_t count)
{
    struct part parts[MOST_PARTS];
    size_t part_count = parts_of(run, table, parts, STORED_VERSION);
    sheaf_write_record(writer, table_names[table]);
    sheaf_write_integer(writer, "rows", (int64_t)count);
    for (size_t row = 0; row < count; row += SEGMENT_ROWS)
        for (size_t i = 0; i < part_count; i++)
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
    sheaf_write_bool(writer, "closed", runner->closed);
    sheaf_write_bool(writer, "folded", runner->folded);
    sheaf_write_integer(writer, "consumed", (int64_t)runner->consumed);
    sheaf_write_integer(writer, "dropped", (int64_t)runner->dropped);
    sheaf_write_end(writer);
}

static void write_snapshot(struct sheaf_writer *writer, const struct run *run)
{
    sheaf_write_integer(writer, "plan_epoch", (int64_t)run->plan_epoch);
    sheaf_write_int64(writer, "plan_id", (int64_t)run->plan_id);
    sheaf_write_int64(writer, "ids_digest", (int64_t)run->digests.ids);
    sheaf_write_int64(writer, "planned_at", run->planned_at);
    sheaf_write_int64(writer, "content_digest", (int64_t)run->digests.content);
    sheaf_write_int64(writer, "origin", (int64_t)run->origin);
    sheaf_write_optional_string(writer, "template", run->template);
    sheaf_write_integer(writer, "first_runner", run->first_runner);
    sheaf_write_list(writer, "runners", run->runner_count);
    for (size_t i = 0; i < run->runner_count; i++)
        write_runner(writer, &run->runners[i]);
    sheaf_write_end(writer);
    write_table(writer, run, TASKS, run->count);
    write_table(writer, run, EARLIER, run->earlier_count);
    write_table(writer, run, RETIRED, run->retired_count);
    sheaf_write_list(writer, "retired_ids", run->retired_count);
    for (size_t i = 0; i < run->retired_count; i++)
        sheaf_write_string(writer, "id", retired_id(run, &run->retired[i]));
    sheaf_write_end(writer);
}

int snapshot_write(struct run *run, uint32_t keep)
{
    struct sheaf_checkpoint *checkpoint =
        sheaf_checkpoint_begin(run->ctx, run->path, SNAPSHOT_TYPE, STORED_VERSION, run->epoch);
    if (!checkpoint)
        return -1;
    write_snapshot(checkpoint->writer, run);
    int result =
        stamps_store(run, checkpoint->writer) < 0 ? -1 : sheaf_checkpoint_commit(checkpoint, keep);
    if (result == 0) {
        run->epoch = checkpoint->epoch;
        run->version = STORED_VERSION;
        run->snapshot_size = checkpoint->size;
        run->has_news = false;
    }
    sheaf_checkpoint_close(checkpoint);
    return result;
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
    if (run->version > 1) {
        runner.closed = sheaf_read_bool(reader, "closed");
        runner.folded = sheaf_read_bool(reader, "folded");
        runner.consumed = (uint64_t)sheaf_read_integer(reader, "consumed");
        runner.dropped = (uint64_t)sheaf_read_integer(reader, "dropped");
    }
    sheaf_read_end(reader);
    if (!is_runner_name(runner.name) || run_find_runner(run, runner.name) != SHEAF_NONE ||
        !time_is_sane(runner.queued) || !time_is_sane(runner.started) ||
        !time_is_sane(runner.ended / 2) || runner.consumed >> 48)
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
        struct part parts[MOST_PARTS];
        size_t rows = segment_rows(row, count);
        if (make_rows(run, table, row + rows, capacity) < 0)
            return -1;
        size_t part_count = parts_of(run, table, parts, run->version);
        /* Not every member is a column. */
        memset((char *)parts[1].array + row * parts[1].stride, 0, rows * parts[1].stride);
        for (size_t i = 0; i < part_count; i++)
            read_part(reader, &parts[i], row, rows);
        if (!rows_are_sane(run, table, row, row + rows))
            return sheaf_reader_fail(reader, "a task's result is invalid");
    }
    sheaf_read_end(reader);
    return sheaf_reader_ok(reader) ? (int64_t)count : -1;
}

static int read_input_marks(struct sheaf_reader *reader, struct run *run)
{
    run->digests.content = (uint64_t)sheaf_read_int64(reader, "content_digest");
    run->origin = (uint64_t)sheaf_read_int64(reader, "origin");
    const char *template = sheaf_read_optional_string(reader, "template");
    if (template && !(run->template = sheaf_strdup(run->ctx, template)))
        return -1;
    run->first_runner = sheaf_read_bounded(reader, "first_runner", UINT32_MAX);
    return 0;
}

static int read_retired_ids(struct sheaf_reader *reader, struct run *run)
{
    size_t count = sheaf_read_list(reader, "retired_ids", run->retired_count);
    for (size_t i = 0; i < count; i++)
        if (retired_set_id(run, &run->retired[i], sheaf_read_string(reader, "id")) < 0)
            return -1;
    sheaf_read_end(reader);
    return 0;
}

static int read_snapshot(struct sheaf_reader *reader, struct run *run)
{
    run->plan_epoch = (uint64_t)sheaf_read_integer(reader, "plan_epoch");
    run->plan_id = (uint64_t)sheaf_read_int64(reader, "plan_id");
    run->digests.ids = (uint64_t)sheaf_read_int64(reader, "ids_digest");
    run->planned_at = sheaf_read_int64(reader, "planned_at");
    if (!time_is_sane(run->planned_at))
        return sheaf_reader_fail(reader, "the time of its plan is invalid");
    if (run->version > 1 && read_input_marks(reader, run) < 0)
        return -1;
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
    if (run->version > 1)
        return read_retired_ids(reader, run) < 0 ? -1 : stamps_load(run, reader);
    /* Version 1 kept a retired task only until a new one appeared. */
    run->first_runner = (uint32_t)run->runner_count;
    for (size_t i = 0; i < run->retired_count; i++)
        run->retired[i].left = run->first_runner;
    return 0;
}

struct run *snapshot_restore(struct sheaf_ctx *ctx, const char *path, int64_t *newest)
{
    struct sheaf_checkpoint *checkpoint =
        sheaf_checkpoint_restore(ctx, path, SNAPSHOT_TYPE, STORED_VERSION, 0);
    if (!checkpoint)
        return NULL;
    if (checkpoint->damaged && !checkpoint->reader)
        sheaf_warn(ctx, "tasks that only a damaged snapshot recorded will run again");
    *newest = (int64_t)checkpoint->newest;
    struct run *run = run_new(ctx, path);
    int result = run ? 0 : -1;
    if (run && checkpoint->reader) {
        run->epoch = checkpoint->epoch;
        run->version = checkpoint->version;
        result = read_snapshot(checkpoint->reader, run);
    }
    if (sheaf_checkpoint_close(checkpoint) == 0 && result == 0)
        return run;
    run_free(run);
    return NULL;
}

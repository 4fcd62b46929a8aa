/* The stamps of present and former tasks' inputs, as a snapshot holds them. */
#include "engine/rundir/snapshot.h"
#include <sheaf/serializer.h>
#include <string.h>

int stamps_store(const struct run *run, struct sheaf_writer *writer)
{
    if (!sheaf_write_optional(writer, "stamps", run->stamp_count > 0))
        return 0;
    size_t rows = run->count + run->retired_count, total = 0;
    SHEAF_AUTOFREE uint32_t *lengths = sheaf_alloc(run->ctx, rows, sizeof *lengths);
    SHEAF_AUTOFREE uint64_t *live = sheaf_alloc(run->ctx, run->stamp_count, sizeof *live);
    if (!lengths || !live)
        return -1;
    for (size_t row = 0, count; row < rows; row++, total += count) {
        const uint64_t *stamps = run_stamps_of(run, run_row(run, row), &count);
        lengths[row] = (uint32_t)count;
        if (count > 0)
            memcpy(live + total, stamps, count * sizeof *stamps);
    }
    sheaf_write_record(writer, "stamps");
    sheaf_write_array(writer, "lengths", SHEAF_ARRAY_UINT32, lengths, rows);
    sheaf_write_array(writer, "values", SHEAF_ARRAY_INT64, live, total);
    sheaf_write_end(writer);
    return 0;
}

int stamps_load(struct run *run, struct sheaf_reader *reader)
{
    if (!sheaf_read_optional(reader, "stamps"))
        return 0;
    size_t rows = run->count + run->retired_count, total = 0;
    SHEAF_AUTOFREE uint32_t *lengths = sheaf_alloc(run->ctx, rows, sizeof *lengths);
    if (!lengths)
        return -1;
    sheaf_read_record(reader, "stamps");
    sheaf_read_array_into(reader, "lengths", SHEAF_ARRAY_UINT32, lengths, rows);
    SHEAF_AUTOFREE uint64_t *values =
        sheaf_read_array(reader, "values", SHEAF_ARRAY_INT64, SHEAF_MAX_ITEMS, &total);
    sheaf_read_end(reader);
    for (size_t row = 0, at = 0; row < rows && sheaf_reader_ok(reader); at += lengths[row++]) {
        if (lengths[row] > total - at)
            return sheaf_reader_fail(reader, "a task has more stamps than there are");
        if (lengths[row] > 0 &&
            run_add_stamps(run, run_row(run, row), values + at, lengths[row]) < 0)
            return -1;
    }
    return 0;
}

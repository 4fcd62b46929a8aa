/* The job table as a stored file of its campaign. */
#include "core/base/context.h"
#include "core/kinds/checkpoint/stored.h"
#include "engine/dispatch/files.h"
#include "engine/dispatch/job_table.h"
#include "engine/rundir/store/columns.h"
#include "engine/rundir/store/stored.h"
#include "engine/rundir/table.h"
#include <sys/param.h>

#define TYPE "jobs"
enum { EPOCH = 1 }; /* it is written once */

static const struct column job_columns[] = {
    COLUMN(job_row, first),   COLUMN(job_row, tasks),      COLUMN(job_row, site),
    COLUMN(job_row, cores),   COLUMN(job_row, gpus),       COLUMN(job_row, memory),
    COLUMN(job_row, runtime), COLUMN(job_row, used_cores), {0}};
static const struct column segment_columns[] = {
    COLUMN(segment_row, first), COLUMN(segment_row, offset),   COLUMN(segment_row, packed_size),
    COLUMN(segment_row, size),  COLUMN(segment_row, checksum), {0}};
static const struct column node_columns[] = {
    COLUMN(sheaf_node, chosen), COLUMN(sheaf_node, exclusive), COLUMN(sheaf_node, cores),
    COLUMN(sheaf_node, gpus),   COLUMN(sheaf_node, memory),    {0}};

static void write_rows(struct sheaf_writer *writer, const char *label, struct part part,
                       size_t count)
{
    sheaf_write_record(writer, label);
    sheaf_write_integer(writer, "rows", (int64_t)count);
    for (size_t row = 0; row < count; row += SEGMENT_ROWS)
        write_part(writer, &part, row, MIN(count - row, SEGMENT_ROWS));
    sheaf_write_end(writer);
}

/* Gives a new array, or NULL. */
static void *read_rows(struct sheaf_ctx *ctx, struct sheaf_reader *reader, const char *label,
                       struct part part, size_t *count)
{
    sheaf_read_record(reader, label);
    size_t rows = sheaf_read_bounded(reader, "rows", SHEAF_MAX_TASKS);
    part.array = sheaf_alloc(ctx, rows, part.stride);
    *count = part.array ? rows : 0;
    for (size_t row = 0; row < *count && sheaf_reader_ok(reader); row += SEGMENT_ROWS)
        read_part(reader, &part, row, MIN(rows - row, SEGMENT_ROWS));
    sheaf_read_end(reader);
    return part.array;
}

static void write_offers(struct sheaf_writer *writer, const struct offers *offers)
{
    sheaf_write_list(writer, "sites", offers->count);
    for (const struct offer *offer = offers->at; offer < offers->at + offers->count; offer++) {
        sheaf_write_record(writer, "site");
        sheaf_write_integer(writer, "job_memory", offer->job_memory);
        sheaf_write_integer(writer, "core_memory", offer->core_memory);
        sheaf_write_integer(writer, "gpu_memory", offer->gpu_memory);
        sheaf_write_real(writer, "time_limit", offer->time_limit);
        write_rows(writer, "nodes",
                   (struct part){node_columns, offer->nodes, sizeof *offer->nodes, 0},
                   offer->node_count);
        sheaf_write_end(writer);
    }
    sheaf_write_end(writer);
}

static int read_offers(struct sheaf_ctx *ctx, struct sheaf_reader *reader, struct offers *offers,
                       uint32_t sites)
{
    if (offers_init(ctx, offers, sites) < 0)
        return -1;
    size_t count = sheaf_read_list(reader, "sites", sites);
    for (struct offer *offer = offers->at; offer < offers->at + count; offer++) {
        sheaf_read_record(reader, "site");
        offer->job_memory = sheaf_read_integer(reader, "job_memory");
        offer->core_memory = sheaf_read_integer(reader, "core_memory");
        offer->gpu_memory = sheaf_read_integer(reader, "gpu_memory");
        offer->time_limit = sheaf_read_real(reader, "time_limit");
        offer->nodes = read_rows(ctx, reader, "nodes",
                                 (struct part){node_columns, NULL, sizeof *offer->nodes, 0},
                                 &offer->node_count);
        sheaf_read_end(reader);
    }
    sheaf_read_end(reader);
    return sheaf_fault(ctx) ? -1 : 0;
}

static void write_figures(struct sheaf_writer *writer, const struct job_table *table)
{
    sheaf_write_int64(writer, "plan_id", (int64_t)table->plan_id);
    sheaf_write_integer(writer, "tasks", table->task_count);
    sheaf_write_bool(writer, "edges", table->tasks_have_edges);
    sheaf_write_integer(writer, "slots", table->goal.slots);
    sheaf_write_integer(writer, "ceiling", table->ceiling);
    sheaf_write_integer(writer, "job_cores", table->goal.job_cores);
    sheaf_write_real(writer, "overhead", table->goal.overhead);
    sheaf_write_real(writer, "job_time", table->goal.job_time);
    sheaf_write_integer(writer, "dispatch", table->goal.dispatch);
    sheaf_write_real(writer, "makespan", table->makespan);
}

static void read_figures(struct sheaf_reader *reader, struct job_table *table)
{
    table->plan_id = (uint64_t)sheaf_read_int64(reader, "plan_id");
    table->task_count = sheaf_read_bounded(reader, "tasks", SHEAF_MAX_TASKS);
    table->tasks_have_edges = sheaf_read_bool(reader, "edges");
    table->goal.slots = sheaf_read_bounded(reader, "slots", UINT32_MAX);
    table->ceiling = sheaf_read_bounded(reader, "ceiling", UINT32_MAX);
    table->goal.job_cores = sheaf_read_bounded(reader, "job_cores", UINT32_MAX);
    table->goal.overhead = sheaf_read_real(reader, "overhead");
    table->goal.job_time = sheaf_read_real(reader, "job_time");
    table->goal.dispatch = sheaf_read_bounded(reader, "dispatch", SHEAF_DISPATCH_PULL);
    table->makespan = sheaf_read_real(reader, "makespan");
}

static int write_table(struct sheaf_ctx *ctx, struct sheaf_writer *writer,
                       const struct job_table *table)
{
    write_figures(writer, table);
    write_offers(writer, &table->offers);
    write_rows(writer, "jobs", (struct part){job_columns, table->jobs, sizeof *table->jobs, 0},
               table->count);
    write_rows(writer, "segments",
               (struct part){segment_columns, table->segments, sizeof *table->segments, 0},
               table->segment_count);
    if (sheaf_write_optional(writer, "parents", table->graph.edges > 0) &&
        store_groups(ctx, writer, "parents", &table->graph.parents, NULL) < 0)
        return -1;
    if (!sheaf_write_optional(writer, "hosts", table->host_names != NULL))
        return 0;
    /* All of the names, since the roster holds their codes. */
    sheaf_write_list(writer, "table", sheaf_names_count(table->host_names));
    for (uint32_t i = 0; i < sheaf_names_count(table->host_names); i++)
        store_name(ctx, writer, table->host_names, i);
    sheaf_write_end(writer);
    return store_groups(ctx, writer, "hosts", &table->hosts, NULL);
}

int job_table_write(struct campaign *campaign, struct job_table *table)
{
    struct sheaf_checkpoint *file =
        sheaf_checkpoint_begin(campaign->ctx, campaign->path, TYPE, STORED_VERSION, EPOCH - 1);
    table->is_stored = file && write_table(campaign->ctx, file->writer, table) == 0 &&
                       sheaf_checkpoint_commit(file, 0) == 0;
    sheaf_checkpoint_close(file);
    return table->is_stored ? 0 : -1;
}

static int read_graph(struct sheaf_ctx *ctx, struct sheaf_reader *reader, struct job_table *table)
{
    struct sheaf_groups parents = {0};
    struct pairs edges = {0};
    if (sheaf_read_optional(reader, "parents") &&
        load_groups(ctx, reader, "parents", &parents, table->count, NULL) == 0)
        check_owners(reader, &parents, table->count);
    for (uint32_t job = 0; job < parents.count && !sheaf_fault(ctx); job++)
        for (uint32_t i = parents.start[job]; i < parents.start[job + 1]; i++)
            pairs_add(ctx, &edges, job, parents.items[i]);
    sheaf_groups_free(&parents);
    int result = sheaf_fault(ctx) ? -1 : graph_build(ctx, &table->graph, table->count, &edges);
    free(edges.at);
    return result;
}

static int read_table(const struct campaign *campaign, struct sheaf_reader *reader,
                      struct job_table *table)
{
    struct sheaf_ctx *ctx = campaign->ctx;
    size_t count;
    read_figures(reader, table);
    if (read_offers(ctx, reader, &table->offers, campaign->sites.count) < 0)
        return -1;
    table->jobs = read_rows(ctx, reader, "jobs",
                            (struct part){job_columns, NULL, sizeof *table->jobs, 0}, &count);
    table->count = (uint32_t)count;
    table->segments = read_rows(ctx, reader, "segments",
                                (struct part){segment_columns, NULL, sizeof *table->segments, 0},
                                &table->segment_count);
    for (uint32_t job = 0; job < table->count; job++) {
        if (table->jobs[job].site >= table->offers.count)
            return sheaf_reader_fail(reader, "a job's site is not in the settings");
        table->mixes_sites |= table->jobs[job].site != table->jobs[0].site;
    }
    if (read_graph(ctx, reader, table) < 0)
        return -1;
    if (!sheaf_read_optional(reader, "hosts"))
        return 0;
    if (load_names(ctx, reader, &table->host_names) < 0 ||
        load_groups(ctx, reader, "hosts", &table->hosts, sheaf_names_count(table->host_names),
                    NULL) < 0)
        return -1;
    return check_owners(reader, &table->hosts, table->count);
}

/* By its name, since a listing may lack it. */
int job_table_read(struct campaign *campaign, struct job_table **table)
{
    struct sheaf_ctx *ctx = campaign->ctx;
    *table = NULL;
    if (!file_exists(campaign, file_name(TYPE ".%d", EPOCH).text))
        return 0;
    struct stored_file *file = stored_new(ctx, campaign->path, TYPE, STORED_VERSION, EPOCH);
    struct job_table *read = file ? sheaf_alloc(ctx, 1, sizeof *read) : NULL;
    bool whole =
        read && stored_open(file) == 0 && read_table(campaign, file->checkpoint.reader, read) == 0;
    if (sheaf_checkpoint_close((struct sheaf_checkpoint *)file) < 0 || !whole) {
        job_table_free(read);
        return -1;
    }
    read->is_stored = true;
    *table = read;
    return 1;
}

/* A plan as JSON, one job to a line; and results likewise. */
#include <sheaf/format.h>
#include <string.h>

/* The length is known when compiling, which counts over millions of jobs. */
#define WRITE_LITERAL(out, literal) sheaf_output_write(out, "" literal, sizeof(literal) - 1)

typedef const char *name_fn(const struct sheaf_plan *plan, uint32_t item,
                            struct sheaf_shown *buffer);

static const char *task_name(const struct sheaf_plan *plan, uint32_t task,
                             struct sheaf_shown *buffer)
{
    (void)buffer;
    return sheaf_task_id(sheaf_plan_workflow(plan), task);
}

static const char *host_name(const struct sheaf_plan *plan, uint32_t host,
                             struct sheaf_shown *buffer)
{
    (void)buffer;
    return sheaf_plan_host(plan, host);
}

static void write_names(struct sheaf_output *out, const struct sheaf_plan *plan,
                        struct sheaf_span items, name_fn *name)
{
    struct sheaf_shown buffer;
    for (uint32_t i = 0; i < items.count; i++) {
        if (i > 0)
            WRITE_LITERAL(out, ", ");
        sheaf_output_json(out, name(plan, items.at[i], &buffer));
    }
}

static void write_job(struct sheaf_output *out, const struct sheaf_plan *plan, uint32_t job)
{
    struct sheaf_shown buffer;
    WRITE_LITERAL(out, "\n  {\"id\": ");
    sheaf_output_json(out, sheaf_job_id(plan, job, &buffer));
    WRITE_LITERAL(out, ", \"tasks\": [");
    write_names(out, plan, sheaf_job_tasks(plan, job), task_name);
    WRITE_LITERAL(out, "], \"parents\": [");
    write_names(out, plan, sheaf_job_parents(plan, job), sheaf_job_id);
    WRITE_LITERAL(out, "], \"hosts\": [");
    write_names(out, plan, sheaf_job_hosts(plan, job), host_name);

    double runtime = sheaf_job_runtime(plan, job);
    if (runtime < 0) {
        WRITE_LITERAL(out, "], \"runtime\": null}");
        return;
    }
    WRITE_LITERAL(out, "], \"runtime\": ");
    sheaf_output_seconds(out, runtime);
    WRITE_LITERAL(out, "}");
}

static void write_prediction(struct sheaf_output *out, const struct sheaf_prediction *prediction)
{
    if (!prediction) {
        WRITE_LITERAL(out, "null");
        return;
    }
    WRITE_LITERAL(out, "{\"makespan\": ");
    sheaf_output_seconds(out, prediction->makespan);
    WRITE_LITERAL(out, ", \"lower_bound\": ");
    sheaf_output_seconds(out, prediction->lower_bound);
    WRITE_LITERAL(out, "}");
}

static void write_dispatch(struct sheaf_output *out, const struct sheaf_plan *plan)
{
    const struct sheaf_goal *goal = sheaf_plan_goal(plan);
    uint32_t jobs = sheaf_job_count(plan);
    if (goal->dispatch == SHEAF_DISPATCH_PULL)
        sheaf_output_printf(out, ",\n \"dispatch\": \"pull\", \"workers\": %u",
                            goal->slots < jobs ? goal->slots : jobs);
    else
        WRITE_LITERAL(out, ",\n \"dispatch\": \"fixed\"");
}

static int write_plan(struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
                      struct sheaf_output *out)
{
    (void)ctx;
    WRITE_LITERAL(out, "{\"format\": \"sheaf-plan\", \"version\": 1,\n \"jobs\": [");
    for (uint32_t job = 0, jobs = sheaf_job_count(plan); job < jobs; job++) {
        if (job > 0)
            WRITE_LITERAL(out, ",");
        write_job(out, plan, job);
    }
    WRITE_LITERAL(out, "],\n \"predicted\": ");
    write_prediction(out, sheaf_plan_prediction(plan));
    write_dispatch(out, plan);
    WRITE_LITERAL(out, "}\n");
    return 0;
}

/* Each run of bytes without a NUL is written as a string to `scratch`, and taken without its
 * quotes.
 */
static int write_inside_string(struct sheaf_ctx *ctx, const struct sheaf_piece *piece,
                               struct sheaf_text *scratch, struct sheaf_output *out)
{
    for (const char *at = piece->bytes, *end = at + piece->length; at <= end;
         at += strlen(at) + 1) {
        sheaf_text_clear(scratch);
        struct sheaf_output *quoted = *at ? sheaf_output_memory(ctx, scratch) : NULL;
        if (quoted)
            sheaf_output_json(quoted, at);
        if (*at && (!quoted || sheaf_output_close(quoted) < 0))
            return -1;
        sheaf_output_text(out, at > piece->bytes ? "\\u0000" : "");
        if (*at)
            sheaf_output_write(out, scratch->data + 1, scratch->length - 2);
    }
    return 0;
}

static int write_cell(struct sheaf_ctx *ctx, struct sheaf_rows *rows, struct sheaf_output *out)
{
    const struct sheaf_piece *piece = rows->read(rows);
    if (piece && (piece->is_missing || piece->is_number)) {
        sheaf_output_text(out, piece->is_missing ? "null" : piece->bytes);
    } else if (piece && piece->is_last && strlen(piece->bytes) == piece->length) {
        sheaf_output_json(out, piece->bytes);
    } else {
        SHEAF_AUTOTEXT struct sheaf_text scratch = {0};
        WRITE_LITERAL(out, "\"");
        while (piece && write_inside_string(ctx, piece, &scratch, out) == 0 && !piece->is_last)
            piece = rows->read(rows);
        WRITE_LITERAL(out, "\"");
    }
    return sheaf_fault(ctx) ? -1 : 0;
}

static int write_rows(struct sheaf_ctx *ctx, struct sheaf_rows *rows, struct sheaf_output *out)
{
    WRITE_LITERAL(out, "[");
    int more;
    for (const char *before = "\n {"; (more = rows->next(rows)) > 0; before = ",\n {") {
        for (uint32_t column = 0; column < rows->columns; column++) {
            sheaf_output_text(out, column ? ", " : before);
            sheaf_output_json(out, rows->names[column]);
            WRITE_LITERAL(out, ": ");
            if (write_cell(ctx, rows, out) < 0)
                return -1;
        }
        WRITE_LITERAL(out, "}");
    }
    WRITE_LITERAL(out, "]\n");
    return more;
}

static const struct sheaf_format ops = {.write = write_plan, .write_rows = write_rows};
SHEAF_FORMAT(ops, .name = "json", .summary = "The plan or results as JSON, for scripts");

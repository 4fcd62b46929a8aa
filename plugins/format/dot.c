/* The plan as a Graphviz graph. Nodes are named by number, so users' text is only ever a label. */
#include <inttypes.h>
#include <sheaf/format.h>
#include <string.h>

/* Bytes of a name that are shown. Graphviz refuses very long strings. */
enum { LONGEST_NAME = 200 };

struct drawing {
    const struct sheaf_plan *plan;
    struct sheaf_output *out;
    struct sheaf_text printable;
};

/* Inside a label, Graphviz reads both backslash escapes and HTML entities. */
static void write_name(struct drawing *drawing, const char *name)
{
    size_t length = strnlen(name, LONGEST_NAME);
    while (length > 0 && (name[length] & 0xC0) == 0x80)
        length--; /* not in the middle of a character */
    sheaf_text_clear(&drawing->printable);
    sheaf_text_add_printable(&drawing->printable, name, length);
    for (size_t i = 0; i < drawing->printable.length; i++) {
        const char *c = &drawing->printable.data[i];
        if (*c == '"' || *c == '\\')
            sheaf_output_text(drawing->out, "\\");
        sheaf_output_write(drawing->out, c, 1);
        if (*c == '&')
            sheaf_output_text(drawing->out, "amp;");
    }
    if (name[length])
        sheaf_output_text(drawing->out, "...");
}

static void write_job_label(struct drawing *drawing, uint32_t job)
{
    struct sheaf_span tasks = sheaf_job_tasks(drawing->plan, job);
    double runtime = sheaf_job_runtime(drawing->plan, job);
    struct sheaf_shown buffer;

    sheaf_output_text(drawing->out, "label=\"");
    write_name(drawing, sheaf_job_id(drawing->plan, job, &buffer));
    sheaf_output_printf(drawing->out, "\\n%s task%s", sheaf_show_count(tasks.count).text,
                        tasks.count == 1 ? "" : "s");
    if (runtime >= 0)
        sheaf_output_printf(drawing->out, ", %s", sheaf_show_duration(runtime).text);
    sheaf_output_text(drawing->out, "\"");
}

static void write_edges(struct drawing *drawing, struct sheaf_span parents, uint32_t child)
{
    for (uint32_t i = 0; i < parents.count; i++)
        sheaf_output_printf(drawing->out, "  n%" PRIu32 " -> n%" PRIu32 ";\n", parents.at[i] + 1,
                            child + 1);
}

static void draw_jobs(struct drawing *drawing)
{
    uint32_t jobs = sheaf_job_count(drawing->plan);
    for (uint32_t job = 0; job < jobs; job++) {
        sheaf_output_printf(drawing->out, "  n%" PRIu32 " [", job + 1);
        write_job_label(drawing, job);
        sheaf_output_text(drawing->out, "];\n");
    }
    for (uint32_t job = 0; job < jobs; job++)
        write_edges(drawing, sheaf_job_parents(drawing->plan, job), job);
}

static void draw_tasks(struct drawing *drawing)
{
    const struct sheaf_workflow *flow = sheaf_plan_workflow(drawing->plan);
    for (uint32_t job = 0; job < sheaf_job_count(drawing->plan); job++) {
        sheaf_output_printf(drawing->out, "  subgraph cluster_%" PRIu32 " {\n    ", job + 1);
        write_job_label(drawing, job);
        sheaf_output_text(drawing->out, ";\n");
        struct sheaf_span tasks = sheaf_job_tasks(drawing->plan, job);
        for (uint32_t i = 0; i < tasks.count; i++) {
            sheaf_output_printf(drawing->out, "    n%" PRIu32 " [label=\"", tasks.at[i] + 1);
            write_name(drawing, sheaf_task_id(flow, tasks.at[i]));
            sheaf_output_text(drawing->out, "\"];\n");
        }
        sheaf_output_text(drawing->out, "  }\n");
    }
    for (uint32_t task = 0; task < sheaf_task_count(flow); task++)
        write_edges(drawing, sheaf_task_parents(flow, task), task);
}

static int write_plan(struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
                      struct sheaf_output *out)
{
    struct drawing drawing = {.plan = plan, .out = out};
    sheaf_output_text(out, "digraph plan {\n  node [shape=box];\n");
    if (sheaf_option_bool(ctx, "tasks"))
        draw_tasks(&drawing);
    else
        draw_jobs(&drawing);
    sheaf_output_text(out, "}\n");

    int status = sheaf_text_get(ctx, &drawing.printable) ? 0 : -1;
    sheaf_text_free(&drawing.printable);
    return status;
}

static const struct sheaf_option options[] = {
    {"tasks", SHEAF_BOOL, "no", "Draw every task, with a frame round each bundle"},
    {0},
};
static const struct sheaf_format ops = {.write = write_plan};
SHEAF_FORMAT(ops, .name = "dot", .summary = "The plan as a Graphviz graph", .options = options);

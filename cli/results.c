/* sheaf results: a row for each task, with its values and what it printed. */
#include "cli/cli.h"

static int write_results(struct sheaf_ctx *ctx, const struct call *call, struct sheaf_run *run)
{
    uint32_t count = sheaf_task_count(sheaf_run_workflow(run));
    SHEAF_AUTOFREE bool *chosen = choose_tasks(ctx, run, call, count);
    if (!chosen)
        return -1;
    const char *path = flag_value(call, "output");
    struct sheaf_output *out = sheaf_output_open(ctx, path ? path : "-");
    if (out && sheaf_run_write_results(run, chosen, flag_value(call, "to"), out) == 0)
        return sheaf_output_close(out);
    sheaf_output_discard(out);
    return -1;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    struct sheaf_run *opened = open_run(ctx, call);
    int result = opened ? write_results(ctx, call, opened) : -1;
    sheaf_run_close(opened);
    return result;
}

static const struct flag flags[] = {
    {"task", 0, "TASKS", "Only these: an id, a glob or NAME=VALUE; may repeat"},
    {"to", 0, "FORMAT", "csv, tsv, json or another format that writes results"},
    {"output", 'o', "FILE", "Write to a file instead of stdout"},
    {0},
};

const struct command results_command = {
    .name = "results",
    .operands = "[INPUT]",
    .summary = "Write a table of each task's values, result and output",
    .examples = "sheaf results > sweep.csv\nsheaf results samples.csv --to json\n",
    .most_operands = 1,
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .flags = flags,
    .run = run,
};

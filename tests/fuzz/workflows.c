/* Workflow formats. What is read is also written, and what is written must read back. */
#include "core/model/plan.h"
#include "engine/plan/cluster.h"
#include "fuzz.h"
#include <string.h>

static const struct {
    const char *name;
    bool reads_back;
} writers[] = {{"json", false},   {"dot,tasks=yes", false}, {"provenance", false},
               {"dax", true},     {"pegasus", true},        {"pmc", true},
               {"seqexec", true}, {"parfor", true},         {"angel", true}};

static int write_and_read(const struct trial *trial, const struct sheaf_plan *plan)
{
    struct sheaf_ctx *ctx = trial->ctx;
    size_t writer = trial->length % SHEAF_COUNT_OF(writers);
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    struct sheaf_output *out = sheaf_output_memory(ctx, &text);
    int status = sheaf_plan_write(ctx, plan, writers[writer].name, out);
    if (sheaf_output_close(out) < 0 || status < 0)
        return -1;
    if (!writers[writer].reads_back)
        return 0;

    trial_save(text.data, text.length);
    struct sheaf_workflow *again = sheaf_workflow_read(ctx, trial->path, writers[writer].name);
    REQUIRE(ctx, again && sheaf_task_count(again) == sheaf_job_count(plan));
    REQUIRE(ctx, sheaf_edge_count(again) == sheaf_edge_count(sheaf_plan_workflow(plan)));
    sheaf_workflow_free(again);
    return 0;
}

static int read_with(const struct trial *trial, const char *format, const char *command)
{
    static const struct sheaf_goal goal = {.slots = 2, .job_cores = 1};
    struct sheaf_read_options options = {
        .size = sizeof options, .format = format, .command = command};
    struct sheaf_workflow *flow = sheaf_workflow_read_with(trial->ctx, trial->path, &options);
    struct sheaf_plan *plan = flow ? plan_cluster(trial->ctx, flow, &goal, "none") : NULL;
    int status = plan ? write_and_read(trial, plan) : -1;
    sheaf_plan_free(plan);
    sheaf_workflow_free(flow);
    return status;
}

static int read_commands(const struct trial *trial, const char *format)
{
    return read_with(trial, format, NULL);
}

static int read_values(const struct trial *trial, const char *format)
{
    return read_with(trial, format, "work {} '{a}' \"{/.}\" {from}");
}

/* With no sources, whose sizes would multiply, and no files to open. */
static int read_steps(const struct trial *trial, const char *format)
{
    static const char *const each[] = {"a=x,y z,", "n=08:10", NULL};
    struct sheaf_read_options options = {.size = sizeof options, .format = format, .each = each};
    if (strcasestr(trial->bytes, "each"))
        return 0;
    struct sheaf_workflow *flow = sheaf_workflow_read_with(trial->ctx, trial->path, &options);
    int status = flow ? 0 : -1;
    sheaf_workflow_free(flow);
    return status;
}

/* A sample sheet, for one step. */
static int read_sheet(const struct trial *trial, const char *choice)
{
    (void)choice;
    static const char steps[] = "[one]\noutputs = o/{a}\ncommand = x {b} > {outputs}\n"
                                "[all]\ninputs = o/{a*}\ncommand = cat {inputs}\n";
    struct sheaf_read_options options = {.size = sizeof options,
                                         .format = "steps",
                                         .each = (const char *[]){trial->path, NULL},
                                         .bytes = steps,
                                         .length = sizeof steps - 1};
    struct sheaf_workflow *flow = sheaf_workflow_read_with(trial->ctx, "steps.ini", &options);
    int status = flow ? 0 : -1;
    sheaf_workflow_free(flow);
    return status;
}

static int read_splits(const struct trial *trial, const char *format)
{
    struct sheaf_read_options options = {
        .size = sizeof options, .format = format, .command = "cat"};
    struct sheaf_workflow *flow = sheaf_workflow_read_with(trial->ctx, trial->path, &options);
    int status = flow ? 0 : -1;
    sheaf_workflow_free(flow);
    return status;
}

static int read_catalog(const struct trial *trial, const char *workflow)
{
    SHEAF_AUTOFREE char *format = sheaf_asprintf(trial->ctx, "dax,catalog=%s", trial->path);
    struct sheaf_workflow *flow = sheaf_workflow_read(trial->ctx, workflow, format);
    int status = flow ? 0 : -1;
    sheaf_workflow_free(flow);
    return status;
}

const struct parser parsers[] = {
    {'?', read_commands, NULL},
    {'l', read_commands, "lines"},
    {'t', read_commands, "table"},
    {'T', read_values, "table"},
    {'S', read_steps, "steps"},
    {'e', read_sheet, NULL},
    {'q', read_splits, "splits,size=40,record=fastq"},
    {'f', read_splits, "splits,size=40,record=fasta"},
    {'w', read_commands, "wfformat"},
    {'m', read_commands, "pmc"},
    {'s', read_commands, "seqexec"},
    {'d', read_commands, "dax"},
    {'y', read_commands, "pegasus"},
    {'c', read_catalog, FIXTURES "/pegasus/h02-size-remainder-dax/workflow.dax"},
    {'p', read_values, "parfor"},
    {'a', read_values, "angel"},
    {0},
};

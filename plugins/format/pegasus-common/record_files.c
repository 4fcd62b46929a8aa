/* The files that a record lists. A reader infers edges from them, so a file is listed only where
 * the plan has the edge that it implies. */
#include "records.h"
#include <string.h>

/* In place of a job. */
#define NO_WRITER SHEAF_NONE
#define SEVERAL_WRITERS (SHEAF_NONE - 1)

static void find_output_writers(struct records *records, uint32_t outputs)
{
    const struct nodes *nodes = &records->nodes;
    for (uint32_t code = 0; code < outputs; code++)
        records->writer_of_output[code] = NO_WRITER;
    for (uint32_t task = 0; task < sheaf_task_count(nodes->flow); task++) {
        struct sheaf_span files = sheaf_task_list(nodes->flow, task, SHEAF_TASK_OUTPUTS);
        uint32_t job = sheaf_job_of(nodes->plan, task);
        for (uint32_t i = 0; i < files.count; i++) {
            uint32_t *writer = &records->writer_of_output[files.at[i]];
            *writer = *writer == NO_WRITER || *writer == job ? job : SEVERAL_WRITERS;
        }
    }
}

/* Inputs and outputs have codes of their own, so they are matched by name. */
static int find_input_writers(struct records *records, struct sheaf_names *names, uint32_t inputs,
                              uint32_t outputs)
{
    const struct sheaf_workflow *flow = records->nodes.flow;
    for (uint32_t code = 0; code < outputs; code++) {
        const char *name = sheaf_list_text(flow, SHEAF_TASK_OUTPUTS, code);
        if (sheaf_names_add(names, name, strlen(name)) == SHEAF_NONE)
            return -1;
    }
    for (uint32_t code = 0; code < inputs; code++) {
        const char *name = sheaf_list_text(flow, SHEAF_TASK_INPUTS, code);
        uint32_t output = sheaf_names_find(names, name, strlen(name));
        records->writer_of_input[code] =
            output == SHEAF_NONE ? NO_WRITER : records->writer_of_output[output];
    }
    return sheaf_fault(records->nodes.ctx) ? -1 : 0;
}

int find_writers(struct records *records)
{
    struct sheaf_ctx *ctx = records->nodes.ctx;
    uint32_t inputs = sheaf_list_code_limit(records->nodes.flow, SHEAF_TASK_INPUTS);
    uint32_t outputs = sheaf_list_code_limit(records->nodes.flow, SHEAF_TASK_OUTPUTS);
    records->writer_of_input = sheaf_alloc(ctx, inputs, sizeof(uint32_t));
    records->input_listed = sheaf_alloc(ctx, inputs, sizeof(uint32_t));
    records->writer_of_output = sheaf_alloc(ctx, outputs, sizeof(uint32_t));
    records->output_listed = sheaf_alloc(ctx, outputs, sizeof(uint32_t));
    if (sheaf_fault(ctx))
        return -1;
    find_output_writers(records, outputs);
    struct sheaf_names *names = sheaf_names_new(ctx);
    int result = names ? find_input_writers(records, names, inputs, outputs) : -1;
    sheaf_names_free(names);
    return result;
}

static int compare_jobs(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static bool is_parent(const struct nodes *nodes, uint32_t job)
{
    struct sheaf_span parents = sheaf_job_parents(nodes->plan, nodes->node.job);
    return parents.count > 0 && bsearch(&job, parents.at, parents.count, sizeof job, compare_jobs);
}

static void add_file(struct records *records, enum sheaf_list_field field, uint32_t code)
{
    const struct nodes *nodes = &records->nodes;
    bool input = field == SHEAF_TASK_INPUTS;
    uint32_t *listed = input ? &records->input_listed[code] : &records->output_listed[code];
    uint32_t writer = input ? records->writer_of_input[code] : records->writer_of_output[code];
    const char *name = sheaf_list_text(nodes->flow, field, code);
    if (*listed == nodes->node.job + 1 || (input && writer == nodes->node.job) || !*name)
        return;
    *listed = nodes->node.job + 1;

    if (input ? writer >= SEVERAL_WRITERS || is_parent(nodes, writer) : writer != SEVERAL_WRITERS) {
        record_add(&records->part[input ? RECORD_INPUTS : RECORD_OUTPUTS], name, strlen(name));
    } else if (!records->warned) {
        records->warned = true;
        sheaf_warn(nodes->ctx, "job \"%s\" does not list \"%s\" among its files, because %s",
                   nodes->node.id, name,
                   input ? "that would add an edge to the plan" : "another job writes it too");
    }
}

void add_record_files(struct records *records)
{
    const struct nodes *nodes = &records->nodes;
    for (uint32_t i = 0; i < nodes->node.tasks.count; i++) {
        for (unsigned field = SHEAF_TASK_INPUTS; field <= SHEAF_TASK_OUTPUTS; field++) {
            struct sheaf_span files = sheaf_task_list(nodes->flow, nodes->node.tasks.at[i], field);
            for (uint32_t file = 0; file < files.count; file++)
                add_file(records, field, files.at[file]);
        }
    }
}

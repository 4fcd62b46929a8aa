#include "nodes.h"
#include "words.h"
#include <math.h>
#include <sheaf/host.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MERGED_KIND "sheaf::merged"

static int add_id(struct nodes *nodes, uint32_t job)
{
    struct sheaf_shown buffer;
    struct sheaf_text *id = &nodes->scratch;
    sheaf_text_clear(id);
    sheaf_text_add(id, sheaf_job_id(nodes->plan, job, &buffer));
    for (size_t i = 0; i < id->length; i++)
        if (!is_alphanumeric(id->data[i]) && id->data[i] != '-')
            id->data[i] = '_';
    while (sheaf_text_get(nodes->ctx, id)) {
        uint32_t code = sheaf_names_add(nodes->ids, id->data, id->length);
        if (code == job || code == SHEAF_NONE)
            return code == job ? 0 : -1;
        sheaf_text_printf(id, "_%u", job + 1);
    }
    return -1;
}

/* A written file should do what `sheaf run` would. */
static void take_run_settings(struct nodes *nodes)
{
    struct sheaf_ctx *ctx = nodes->ctx;
    const char *pipefail = sheaf_host_get(ctx, "run", "pipefail");
    if (pipefail)
        sheaf_parse_bool(pipefail, &nodes->pipefail);
    if (!sheaf_option_given(ctx, "shell"))
        nodes->run_shell = sheaf_host_get(ctx, "run", "shell");
    for (const char *const *key = (const char *const[]){"retries", "timeout", NULL}; *key; key++) {
        const char *value = sheaf_host_get(ctx, "run", *key);
        if (value && strtod(value, NULL) > 0)
            sheaf_warn(ctx, "the setting \"%s\" is for sheaf run, and is not written", *key);
    }
    uint32_t task = 0, count = sheaf_task_count(nodes->flow);
    while (task < count && sheaf_task_number(nodes->flow, task, SHEAF_TASK_TIMEOUT, 0) == 0)
        task++;
    if (task < count)
        sheaf_warn(ctx,
                   "the timeouts of tasks such as \"%s\" are for sheaf run, and are not written",
                   sheaf_task_id(nodes->flow, task));
}

int nodes_start(struct nodes *nodes, struct sheaf_ctx *ctx, const struct sheaf_plan *plan)
{
    *nodes = (struct nodes){.ctx = ctx,
                            .plan = plan,
                            .flow = sheaf_plan_workflow(plan),
                            .shell = sheaf_option_text(ctx, "shell"),
                            .ids = sheaf_names_new(ctx)};
    if (!nodes->ids)
        return -1;
    if (!nodes->shell || !*nodes->shell)
        return sheaf_option_fail(ctx, "shell", "must name a program");
    take_run_settings(nodes);
    for (uint32_t job = 0; job < sheaf_job_count(plan); job++)
        if (add_id(nodes, job) < 0)
            return -1;
    return 0;
}

void nodes_free(struct nodes *nodes)
{
    sheaf_names_free(nodes->ids);
    sheaf_text_free(&nodes->node.words);
    sheaf_text_free(&nodes->member);
    sheaf_text_free(&nodes->script);
    sheaf_text_free(&nodes->scratch);
}

const char *node_id(const struct nodes *nodes, uint32_t job)
{
    return sheaf_names_text(nodes->ids, job);
}

int node_refuse(const struct nodes *nodes, const char *format, ...)
{
    char why[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    struct sheaf_span tasks = nodes->node.tasks;
    return sheaf_fail(nodes->ctx, "%s cannot hold job \"%s\" (task \"%s\"%s): %s",
                      sheaf_name(nodes->ctx), nodes->node.id,
                      sheaf_task_id(nodes->flow, tasks.at[0]), tasks.count > 1 ? " and more" : "",
                      why);
}

static double combine(const struct nodes *nodes, enum sheaf_number_field field)
{
    struct sheaf_span tasks = nodes->node.tasks;
    double largest = -1;
    double total = 0;
    for (uint32_t i = 0; i < tasks.count; i++) {
        double value = sheaf_task_number(nodes->flow, tasks.at[i], field, -1);
        largest = value > largest ? value : largest;
        total = value < 0 || total < 0 ? -1 : total + value;
    }
    return field == SHEAF_TASK_RUNTIME ? total : largest;
}

int nodes_select(struct nodes *nodes, uint32_t job)
{
    struct node *node = &nodes->node;
    node->job = job;
    node->id = node_id(nodes, job);
    node->tasks = sheaf_job_tasks(nodes->plan, job);
    for (unsigned field = 0; field < NUMBER_FIELDS; field++)
        node->number[field] = combine(nodes, field);
    for (uint32_t i = 0; i < node->tasks.count; i++)
        if (sheaf_task_split(nodes->flow, node->tasks.at[i]))
            return node_refuse(nodes, "it works on a split, which only sheaf can hand to it");

    bool lone = node->tasks.count == 1;
    node->kind =
        lone ? sheaf_task_text(nodes->flow, node->tasks.at[0], SHEAF_TASK_KIND) : MERGED_KIND;
    sheaf_text_clear(&node->words);
    return 0;
}

int64_t whole_megabytes(double bytes)
{
    return (int64_t)ceil(bytes / MEGABYTE);
}

int write_node_line(const struct nodes *nodes, const struct sheaf_text *line,
                    struct sheaf_output *out)
{
    const struct node *node = &nodes->node;
    if (!sheaf_text_get(nodes->ctx, line))
        return -1;
    if (strpbrk(line->data, "\r\n"))
        return node_refuse(nodes, "its command holds a line break");
    if (line->length >= SHEAF_MAX_LINE)
        return node_refuse(nodes, "its line would be over %s long; make smaller bundles",
                           sheaf_show_size(SHEAF_MAX_LINE).text);
    if (node->kind && *node->kind) {
        sheaf_output_printf(out, "#@ %u ", node->job + 1);
        for (const char *at = node->kind; *at; at++)
            sheaf_output_write(out, (uint8_t)*at <= ' ' ? "_" : at, 1);
        sheaf_output_printf(out, " %s\n", node->id);
    }
    sheaf_output_write(out, line->data, line->length);
    sheaf_output_text(out, "\n");
    return 0;
}

/* Writing a plan as TASK and EDGE lines. */
#include "../pegasus-common/nodes.h"
#include "../pegasus-common/words.h"
#include "pmc.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Quotes, rather than escaped blanks, since lines are trimmed before they are split. */
static void add_word(struct sheaf_text *line, const char *word)
{
    const char *quote = !*word || strpbrk(word, " \t\v\f") ? "'" : "";
    sheaf_text_add(line, " ");
    sheaf_text_add(line, quote);
    while (*word) {
        size_t length = strcspn(word, "'\"\\");
        sheaf_text_add_bytes(line, word, length);
        word += length;
        if (*word)
            sheaf_text_add_bytes(line, (char[]){'\\', *word++}, 2);
    }
    sheaf_text_add(line, quote);
}

/* A job is as urgent as its most urgent task. */
static void add_priority(const struct nodes *nodes, struct sheaf_text *line)
{
    int64_t highest = INT64_MIN;
    for (uint32_t i = 0; i < nodes->node.tasks.count; i++) {
        const char *text = sheaf_task_property(nodes->flow, nodes->node.tasks.at[i], PRIORITY);
        int64_t priority;
        if (!text || !sheaf_parse_integer(text, &priority))
            priority = 0;
        highest = priority > highest ? priority : highest;
    }
    if (highest != 0)
        sheaf_text_printf(line, " -p %" PRId64, highest);
}

static int write_task(struct nodes *nodes, uint32_t job, struct sheaf_text *line,
                      struct sheaf_output *out)
{
    const struct node *node = &nodes->node;
    if (nodes_get(nodes, job) < 0)
        return -1;
    if (node->number[SHEAF_TASK_GPUS] > 0)
        return node_refuse(nodes, "it asks for GPUs");
    sheaf_text_clear(line);
    sheaf_text_printf(line, "TASK %s", node->id);
    if (node->number[SHEAF_TASK_MEMORY] > 0)
        sheaf_text_printf(line, " -m %" PRId64, whole_megabytes(node->number[SHEAF_TASK_MEMORY]));
    if (node->number[SHEAF_TASK_CORES] > 1)
        sheaf_text_printf(line, " -c %.0f", ceil(node->number[SHEAF_TASK_CORES]));
    if (node->number[SHEAF_TASK_TRIES] >= 1)
        sheaf_text_printf(line, " -t %.0f", node->number[SHEAF_TASK_TRIES]);
    add_priority(nodes, line);
    FOR_EACH_STRING (word, &node->words)
        add_word(line, word);
    return write_node_line(nodes, line, out);
}

int pmc_write(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, struct sheaf_output *out)
{
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    struct nodes nodes;
    uint32_t count = sheaf_job_count(plan);
    int result = nodes_start(&nodes, ctx, plan);
    for (uint32_t job = 0; result == 0 && job < count; job++)
        result = write_task(&nodes, job, &line, out);
    for (uint32_t job = 0; result == 0 && job < count; job++) {
        struct sheaf_span children = sheaf_job_children(plan, job);
        for (uint32_t i = 0; i < children.count; i++)
            sheaf_output_printf(out, "EDGE %s %s\n", node_id(&nodes, job),
                                node_id(&nodes, children.at[i]));
    }
    nodes_free(&nodes);
    return result;
}

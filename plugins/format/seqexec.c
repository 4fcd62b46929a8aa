/* The input of pegasus-cluster: one program and its arguments on each line, and no shell. */
#include "pegasus-common/nodes.h"
#include "pegasus-common/words.h"
#include <string.h>

/* Only the planner's comments tell these files from lists of shell commands. */
static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)length;
    if (strncmp(head, "#@ 1 ", 5) == 0 && strncmp(first_statement(head), "TASK", 4) != 0)
        return SHEAF_MATCH_CONTENT;
    return strcmp(suffix, "seqexec") == 0 ? SHEAF_MATCH_NAME : SHEAF_MATCH_NONE;
}

struct reader {
    struct sheaf_ctx *ctx;
    struct sheaf_input *in;
    struct sheaf_workflow *flow;
    bool ordered;
    struct annotation annotation;
    struct sheaf_text command;
};

static int read_task(struct reader *self, char *line)
{
    uint64_t number = sheaf_input_line_number(self->in);
    struct word_reader words = {.at = line, .quoting = CLUSTER_QUOTING};
    sheaf_text_clear(&self->command);
    add_remaining_words(&words, &self->command);
    if (words.unclosed)
        return sheaf_fail_at(self->ctx, sheaf_input_name(self->in), number,
                             "a quote is not closed");

    const char *command = sheaf_text_get(self->ctx, &self->command);
    const char *id = sheaf_text_get(self->ctx, &self->annotation.id);
    const char *kind = sheaf_text_get(self->ctx, &self->annotation.kind);
    if (!command || !id || !kind)
        return -1;
    uint32_t task = sheaf_task_add(self->flow, *id ? id : NULL, number);
    if (task == SHEAF_NONE)
        return -1;
    if (*kind)
        sheaf_task_set_text(self->flow, task, SHEAF_TASK_KIND, kind);
    if (self->ordered && task > 0)
        sheaf_edge_add(self->flow, task - 1, task);
    annotation_clear(&self->annotation);
    return sheaf_task_set_text(self->flow, task, SHEAF_TASK_COMMAND, command);
}

static int read_tasks(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    struct reader self = {
        .ctx = ctx, .in = in, .flow = flow, .ordered = sheaf_option_bool(ctx, "ordered")};
    int result;
    for (char *line; (result = sheaf_input_line(in, &line)) > 0;) {
        line += strspn(line, " \t");
        if (*line == '#')
            read_annotation(&self.annotation, line);
        else if (*line && (result = read_task(&self, line)) < 0)
            break;
    }
    annotation_free(&self.annotation);
    sheaf_text_free(&self.command);
    return result;
}

static int refuse_what_is_lost(const struct nodes *nodes)
{
    const double *number = nodes->node.number;
    struct sheaf_span parents = sheaf_job_parents(nodes->plan, nodes->node.job);
    if (parents.count > 0)
        return node_refuse(nodes,
                           "it waits for job \"%s\", and the format has no edges; write pmc, or "
                           "use the clusterer whole",
                           node_id(nodes, parents.at[0]));
    const char *request = number[SHEAF_TASK_CORES] > 1    ? "several cores"
                          : number[SHEAF_TASK_MEMORY] > 0 ? "memory"
                          : number[SHEAF_TASK_GPUS] > 0   ? "GPUs"
                          : number[SHEAF_TASK_TRIES] > 1  ? "several tries"
                                                          : NULL;
    return request ? node_refuse(nodes, "it asks for %s; write dax or pegasus", request) : 0;
}

static int write_job(struct nodes *nodes, uint32_t job, struct sheaf_text *line,
                     struct sheaf_output *out)
{
    if (nodes_get(nodes, job) < 0 || refuse_what_is_lost(nodes) < 0)
        return -1;
    /* The comment is what carries the id, and it needs a kind. */
    if (!nodes->node.kind || !*nodes->node.kind)
        nodes->node.kind = "task";
    sheaf_text_clear(line);
    FOR_EACH_STRING (word, &nodes->node.words) {
        sheaf_text_add(line, line->length > 0 ? " " : "");
        sheaf_text_add_word(line, word);
    }
    return write_node_line(nodes, line, out);
}

static int write_jobs(struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
                      struct sheaf_output *out)
{
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    struct nodes nodes;
    int result = nodes_start(&nodes, ctx, plan);
    for (uint32_t job = 0; result == 0 && job < sheaf_job_count(plan); job++)
        result = write_job(&nodes, job, &line, out);
    nodes_free(&nodes);
    return result;
}

static const struct sheaf_option options[] = {
    {"ordered", SHEAF_BOOL, "no", "Make each task that is read wait for the one before it"},
    NODE_OPTIONS,
    {0},
};
static const struct sheaf_format operations = {
    .match = match, .read = read_tasks, .write = write_jobs};
SHEAF_FORMAT(operations, .name = "seqexec", .summary = "Task lists for pegasus-cluster",
             .options = options);

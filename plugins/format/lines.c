/* A list: one shell command on each line or, with --command, one value. */
#include <sheaf/format.h>
#include <string.h>

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    /* Where the plugin for one of these is missing, its lines must not be run as commands. */
    static const char *const structured[] = {"csv", "tsv", "json", "xml",
                                             "dax", "yml", "yaml", "steps"};
    (void)head;
    (void)length;
    for (size_t i = 0; i < SHEAF_COUNT_OF(structured); i++)
        if (strcmp(suffix, structured[i]) == 0)
            return SHEAF_MATCH_NONE;
    return SHEAF_MATCH_FALLBACK;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Blanks round a command mean nothing to the shell, so they should not make it another task. */
static int set_command(struct sheaf_ctx *ctx, struct sheaf_workflow *flow, uint32_t task,
                       char *command)
{
    char *end = command + strlen(command);
    while (is_blank(end[-1]) && end[-2] != '\\')
        *--end = '\0';
    /* A script's way of going on to the next line. Here each half would run on its own. */
    if (end - command >= 2 && end[-1] == '\\' && is_blank(end[-2]))
        return sheaf_task_fail(ctx, flow, task,
                               "ends in a backslash, but each line is a task of its own; put the "
                               "whole command on one line");
    return sheaf_task_set_text(flow, task, SHEAF_TASK_COMMAND, command);
}

static int set_value(struct sheaf_workflow *flow, uint32_t task, const char *value)
{
    sheaf_task_bind(flow, task, "", value);
    return sheaf_task_append_pair(flow, task, SHEAF_TASK_VALUES, "", value);
}

static int read_lines(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    bool values = sheaf_workflow_has_template(flow);
    uint64_t comments = 0;
    char *line;
    int more;
    while ((more = sheaf_input_line(in, &line)) > 0) {
        char *start = line;
        while (is_blank(*start))
            start++;
        comments += *start == '#';
        if (*start == '\0' || *start == '#')
            continue;
        uint32_t task = sheaf_task_add(flow, NULL, sheaf_input_line_number(in));
        if (task == SHEAF_NONE)
            return -1;
        int result = values ? set_value(flow, task, line) : set_command(ctx, flow, task, start);
        if (result < 0)
            return -1;
    }
    /* No command starts with #, but a value may. */
    if (more == 0 && values && comments > 0)
        sheaf_warn(ctx, "%s: skipped %s %s with #", sheaf_input_name(in),
                   sheaf_show_count(comments).text,
                   comments == 1 ? "line that starts" : "lines that start");
    return more;
}

static const struct sheaf_format ops = {.match = match, .read = read_lines};
SHEAF_FORMAT(ops, .name = "lines", .summary = "One shell command per line");

/* A list: one shell command on each line or, with --command, one value. */
#include <sheaf/format.h>
#include <string.h>

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    /* Where the plugin for one of these is missing, its lines must not be run as commands. */
    static const char *const structured[] = {"csv", "tsv", "json", "xml", "dax", "yml", "yaml"};
    (void)head;
    (void)length;
    for (size_t i = 0; i < sizeof structured / sizeof *structured; i++)
        if (strcmp(suffix, structured[i]) == 0)
            return SHEAF_MATCH_NONE;
    return SHEAF_MATCH_FALLBACK;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_skipped(const char *line)
{
    while (is_blank(*line))
        line++;
    return *line == '\0' || *line == '#';
}

/* A script's way of going on to the next line. Here each half would run as a task of its own. */
static bool is_continued(const char *line)
{
    size_t length = strlen(line);
    return length >= 2 && line[length - 1] == '\\' && is_blank(line[length - 2]);
}

static int read_lines(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    bool values = sheaf_workflow_has_template(flow);
    char *line;
    int more;
    while ((more = sheaf_input_line(in, &line)) > 0) {
        if (is_skipped(line))
            continue;
        uint64_t number = sheaf_input_line_number(in);
        if (!values && is_continued(line))
            return sheaf_fail_at(ctx, sheaf_input_name(in), number,
                                 "the line ends in a backslash, but each line is a task of its "
                                 "own; put the whole command on one line");
        uint32_t task = sheaf_task_add(flow, NULL, number);
        if (task == SHEAF_NONE)
            return -1;
        if (values ? sheaf_task_bind(flow, task, "", line)
                   : sheaf_task_set_text(flow, task, SHEAF_TASK_COMMAND, line))
            return -1;
    }
    return more;
}

static const struct sheaf_format ops = {.match = match, .read = read_lines};
SHEAF_FORMAT(ops, .name = "lines", .summary = "One shell command per line");

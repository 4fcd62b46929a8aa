/* Try it: echo 'greet: echo hello' | SHEAF_PLUGIN_PATH=. sheaf run - --from mine */
#include <sheaf/format.h>
#include <string.h>

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)head, (void)length;
    return strcmp(suffix, "mine") == 0 ? SHEAF_MATCH_NAME : SHEAF_MATCH_NONE;
}

static int read_tasks(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    char *line;
    int more;
    while ((more = sheaf_input_line(in, &line)) > 0) {
        uint64_t number = sheaf_input_line_number(in);
        char *colon = strchr(line, ':');
        if (!*sheaf_trim(line))
            continue;
        if (!colon)
            return sheaf_fail_at(ctx, sheaf_input_name(in), number, "expected ID: COMMAND");
        *colon = '\0';
        uint32_t task = sheaf_task_add(flow, sheaf_trim(line), number);
        if (sheaf_task_set_text(flow, task, SHEAF_TASK_COMMAND, sheaf_trim(colon + 1)) < 0)
            return -1;
    }
    return more;
}

/* A writer refuses what its format cannot hold, rather than dropping it. */
static int write_plan(struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
                      struct sheaf_output *out)
{
    const struct sheaf_workflow *flow = sheaf_plan_workflow(plan);
    for (uint32_t task = 0; task < sheaf_task_count(flow); task++) {
        const char *id = sheaf_task_id(flow, task);
        const char *command = sheaf_task_text(flow, task, SHEAF_TASK_COMMAND);
        if (!command || strpbrk(command, "\r\n") || strpbrk(id, ":\r\n") ||
            sheaf_task_parents(flow, task).count)
            return sheaf_task_fail(ctx, flow, task, "cannot be written as ID: COMMAND");
        sheaf_output_printf(out, "%s: %s\n", id, command);
    }
    return 0;
}

static const struct sheaf_format ops = {.match = match, .read = read_tasks, .write = write_plan};
SHEAF_FORMAT(ops, .name = "mine", .summary = "Lines of ID: COMMAND");

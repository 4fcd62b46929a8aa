/* sheaf logs: what tasks wrote, each stream to its own. */
#include "cli/cli.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int print_task(struct sheaf_ctx *ctx, struct sheaf_log *log, uint32_t task,
                      struct sheaf_output *out)
{
    int stream;
    const char *bytes;
    ssize_t length = sheaf_log_seek(log, task);
    while (length >= 0 && (length = sheaf_log_read(log, &stream, &bytes)) > 0) {
        if (stream == STDOUT_FILENO) {
            sheaf_output_write(out, bytes, (size_t)length);
            continue;
        }
        /* Flushed first, since the two may well go to one place. */
        if (sheaf_output_flush(out) < 0)
            return -1;
        if (fwrite(bytes, (size_t)length, 1, stderr) != 1)
            return sheaf_fail_system(ctx, errno, "cannot write to stderr");
    }
    return sheaf_fault(ctx) ? -1 : 0;
}

/* Several former tasks may have had one id. Returns whether any did. */
static bool choose_former(struct sheaf_run *run, const char *id, bool *chosen)
{
    uint32_t first = sheaf_task_count(sheaf_run_workflow(run));
    bool found = false;
    for (uint32_t task = first; *id && task < first + sheaf_run_former_count(run); task++)
        if (strcmp(sheaf_run_task_id(run, task), id) == 0)
            found = chosen[task] = true;
    return found;
}

/* Marks the tasks that --task names, of `count`; all of them if it names none. */
static int choose_tasks(struct sheaf_ctx *ctx, struct sheaf_run *run, const struct call *call,
                        bool *chosen, uint32_t count)
{
    const struct sheaf_workflow *flow = sheaf_run_workflow(run);
    SHEAF_AUTOFREE const char **ids = flag_values(ctx, call, "task");
    if (!ids)
        return -1;
    for (uint32_t task = 0; !*ids && task < count; task++)
        chosen[task] = true;
    bool all = flag_value(call, "all");
    for (const char **id = ids; *id; id++) {
        bool is_present = sheaf_task_find(flow, *id) != SHEAF_NONE;
        bool is_former = (all || !is_present) && choose_former(run, *id, chosen);
        int64_t found = is_former && !is_present ? 0 : sheaf_workflow_choose(flow, *id, chosen);
        if (found < 0)
            return -1;
        if (found == 0 && (!all || !is_former))
            return sheaf_fail(ctx, "--task: %s has no task \"%s\"%s", sheaf_workflow_source(flow),
                              *id, is_former ? " any more; add --all" : "");
    }
    return 0;
}

static int print_logs(struct sheaf_ctx *ctx, struct sheaf_run *run, const struct call *call)
{
    uint32_t present = sheaf_task_count(sheaf_run_workflow(run));
    uint32_t all = present + sheaf_run_former_count(run);
    uint32_t count = flag_value(call, "all") ? all : present;
    SHEAF_AUTOFREE bool *chosen = sheaf_alloc(ctx, all, sizeof *chosen);
    if (!chosen || choose_tasks(ctx, run, call, chosen, count) < 0)
        return -1;
    struct sheaf_log *log = sheaf_log_open(run);
    struct sheaf_output *out = log ? sheaf_output_open(ctx, "-") : NULL;
    bool only_failed = flag_value(call, "failed");
    int result = out ? 0 : -1;
    for (uint32_t task = 0; result == 0 && task < count; task++)
        if (chosen[task] && (!only_failed || sheaf_run_result(run, task)->state == SHEAF_FAILED))
            result = print_task(ctx, log, task, out);
    if (out && sheaf_output_close(out) < 0)
        result = -1;
    sheaf_log_close(log);
    return result;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    struct sheaf_run *opened = open_run(ctx, call);
    int result = opened ? print_logs(ctx, opened, call) : -1;
    sheaf_run_close(opened);
    return result;
}

static const struct flag flags[] = {
    {"task", 0, "TASKS", "Only these: an id, a glob or NAME=VALUE; may repeat"},
    {"failed", 0, NULL, "Only tasks that failed"},
    {"all", 0, NULL, "Also tasks that have left the input, after the others"},
    {0},
};

const struct command logs_command = {
    .name = "logs",
    .summary = "Print the tasks' output in task order, during or after a run",
    .examples = "sheaf logs > all.txt\nsheaf logs --task 17\nsheaf logs --failed 2>&1 | less\n",
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .flags = flags,
    .run = run,
};

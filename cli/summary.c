#include "cli/summary.h"
#include <string.h>

enum { FAILURES_SHOWN = 10, LINES_SHOWN = 5, LINE_BYTES = 300 };

static void add_count(struct sheaf_text *text, uint32_t count, enum sheaf_task_state state)
{
    if (count > 0)
        sheaf_text_printf(text, ", %s %s", sheaf_show_count(count).text, sheaf_state_name(state));
}

void describe_counts(const struct sheaf_counts *counts, struct sheaf_text *text)
{
    sheaf_text_printf(text, "%s task%s: %s done", sheaf_show_count(counts->total).text,
                      counts->total == 1 ? "" : "s", sheaf_show_count(counts->done).text);
    add_count(text, counts->failed, SHEAF_FAILED);
    add_count(text, counts->blocked, SHEAF_BLOCKED);
    if (counts->excused > 0)
        sheaf_text_printf(text, " (%s added and excused)", sheaf_show_count(counts->excused).text);
    add_count(text, counts->running, SHEAF_RUNNING);
    add_count(text, counts->pending - counts->left_out, SHEAF_PENDING);
    if (counts->left_out > 0)
        sheaf_text_printf(text, ", %s left out", sheaf_show_count(counts->left_out).text);
}

static void add_line(struct sheaf_text *text, const char *margin, const char *line, size_t length)
{
    sheaf_text_add(text, margin);
    sheaf_text_add_printable(text, line, length < LINE_BYTES ? length : LINE_BYTES);
    sheaf_text_add(text, length > LINE_BYTES ? "...\n" : "\n");
}

static int describe_failure(struct sheaf_ctx *ctx, struct sheaf_run *run, struct sheaf_log *log,
                            uint32_t task, struct sheaf_text *text)
{
    const struct sheaf_result *result = sheaf_run_result(run, task);
    const char *id = sheaf_task_id(sheaf_run_workflow(run), task);
    const char *command = sheaf_task_text(sheaf_run_workflow(run), task, SHEAF_TASK_COMMAND);
    sheaf_text_add(text, "task ");
    sheaf_text_add_printable(text, id, strlen(id));
    sheaf_text_add(text, " failed: ");
    sheaf_result_describe(result, text);
    if (result->attempts > 1)
        sheaf_text_printf(text, " (attempt %u)", result->attempts);
    sheaf_text_add(text, "\n");
    if (command)
        add_line(text, "  $ ", command, strlen(command));

    SHEAF_AUTOTEXT struct sheaf_text tail = {0};
    if (sheaf_log_tail(log, task, LINES_SHOWN, &tail) < 0 || !sheaf_text_get(ctx, &tail))
        return -1;
    for (size_t at = 0, length; at < tail.length; at += length + 1) {
        const char *line = tail.data + at, *end = memchr(line, '\n', tail.length - at);
        length = end ? (size_t)(end - line) : tail.length - at;
        add_line(text, "  | ", line, length);
    }
    return 0;
}

static void describe_rest(const struct sheaf_run *run, const char *prefix, uint32_t count,
                          struct sheaf_text *text)
{
    SHEAF_AUTOTEXT struct sheaf_text word = {0};
    sheaf_text_add_word(&word, sheaf_run_directory(run));
    sheaf_text_printf(
        text, "%s%s more failed; see sheaf status --tasks and sheaf logs --failed, with -d ",
        prefix, sheaf_show_count(count).text);
    sheaf_text_add_printable(text, word.data, word.length);
    sheaf_text_add(text, "\n");
}

int describe_failures(struct sheaf_ctx *ctx, struct sheaf_run *run, const char *prefix,
                      struct sheaf_text *text)
{
    uint32_t failed = sheaf_run_counts(run)->failed;
    struct sheaf_log *log = sheaf_log_open(run);
    int result = log ? 0 : -1;
    for (uint32_t task = 0, shown = 0; result == 0 && shown < failed && shown < FAILURES_SHOWN;
         task++) {
        if (sheaf_run_result(run, task)->state != SHEAF_FAILED)
            continue;
        shown++;
        sheaf_text_add(text, prefix);
        result = describe_failure(ctx, run, log, task, text);
    }
    if (failed > FAILURES_SHOWN)
        describe_rest(run, prefix, failed - FAILURES_SHOWN, text);
    sheaf_log_close(log);
    return result;
}

double task_weight(const struct sheaf_run *run, uint32_t task)
{
    /* Even a task estimated at nothing takes a moment to start. */
    const double least = 0.001;
    const struct sheaf_plan *plan = sheaf_run_plan(run);
    if (!plan || !sheaf_plan_prediction(plan))
        return 1;
    return least + sheaf_task_number(sheaf_run_workflow(run), task, SHEAF_TASK_RUNTIME, 0);
}

double time_left(const struct workload *work, double seconds_so_far)
{
    return work->finished > 0 ? seconds_so_far * work->left / work->finished : -1;
}

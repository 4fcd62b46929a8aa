#include "cli/summary.h"
#include "core/base/context.h"
#include "core/base/printable.h"
#include "engine/rundir/output.h"
#include <string.h>

enum { FAILURES_SHOWN = 10, LINES_SHOWN = 5, LINE_BYTES = 300 };

void describe_tally(const struct tally *tally, struct sheaf_text *text)
{
    const uint32_t counts[] = {tally->failed, tally->blocked, tally->running, tally->pending};
    const enum task_state states[] = {TASK_FAILED, TASK_BLOCKED, TASK_RUNNING, TASK_PENDING};
    sheaf_text_printf(text, "%s task%s: %s done", sheaf_show_count(tally->total).text,
                      plural(tally->total), sheaf_show_count(tally->done).text);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i])
            sheaf_text_printf(text, ", %s %s", sheaf_show_count(counts[i]).text,
                              state_name(states[i]));
}

static void add_line(struct sheaf_text *text, const char *margin, const char *line, size_t length)
{
    sheaf_text_add(text, margin);
    sheaf_text_add_printable(text, line, length < LINE_BYTES ? length : LINE_BYTES);
    sheaf_text_add(text, length > LINE_BYTES ? "...\n" : "\n");
}

static int describe_failure(const struct run *run, struct output_reader *reader, uint32_t task,
                            struct sheaf_text *text)
{
    const struct result *result = &run->results[task];
    const char *id = sheaf_task_id(run->flow, task);
    const char *command = sheaf_task_text(run->flow, task, SHEAF_TASK_COMMAND);
    sheaf_text_add(text, "task ");
    sheaf_text_add_printable(text, id, strlen(id));
    sheaf_text_add(text, " failed: ");
    describe_ending(result, text);
    if (result->attempt > 1)
        sheaf_text_printf(text, " (attempt %u)", result->attempt);
    sheaf_text_add(text, "\n");
    if (command)
        add_line(text, "  $ ", command, strlen(command));

    SHEAF_AUTOTEXT struct sheaf_text tail = {0};
    if (output_tail(reader, result, LINES_SHOWN, &tail) < 0 || !sheaf_text_get(run->ctx, &tail))
        return -1;
    for (size_t at = 0, length; at < tail.length; at += length + 1) {
        const char *line = tail.data + at, *end = memchr(line, '\n', tail.length - at);
        length = end ? (size_t)(end - line) : tail.length - at;
        add_line(text, "  | ", line, length);
    }
    return 0;
}

int describe_failures(const struct run *run, const char *prefix, struct sheaf_text *text)
{
    struct output_reader *reader = output_reader_new(run);
    uint32_t failed = 0;
    int result = reader ? 0 : -1;
    for (uint32_t task = 0; result == 0 && task < run->count; task++) {
        if (run->results[task].state != TASK_FAILED || ++failed > FAILURES_SHOWN)
            continue;
        sheaf_text_add(text, prefix);
        result = describe_failure(run, reader, task, text);
    }
    if (failed > FAILURES_SHOWN)
        sheaf_text_printf(text,
                          "%s%s more failed; see sheaf status --tasks and sheaf logs --failed\n",
                          prefix, sheaf_show_count(failed - FAILURES_SHOWN).text);
    output_reader_free(reader);
    return result;
}

double task_weight(const struct run *run, uint32_t task)
{
    /* Even a task estimated at nothing takes a moment to start. */
    const double least = 0.001;
    bool known = run->plan && run->plan->predicted;
    return known ? least + sheaf_task_number(run->flow, task, SHEAF_TASK_RUNTIME, 0) : 1;
}

double time_left(const struct workload *work, double seconds_so_far)
{
    return work->finished > 0 ? seconds_so_far * work->left / work->finished : -1;
}

#include "cli/answer.h"
#include "cli/signals.h"
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static _Atomic(struct sheaf_adder *) current;

struct sheaf_workflow *lone_task(struct sheaf_ctx *ctx, const char *id, const char *command)
{
    if (!command[strspn(command, " \t\n")]) {
        sheaf_fail(ctx, "the command is empty");
        return NULL;
    }
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "the command line");
    uint32_t task = !flow ? SHEAF_NONE
                    : id  ? sheaf_task_add(flow, id, 0)
                          : sheaf_task_add_numbered(flow, 0);
    if (task != SHEAF_NONE && sheaf_task_set_text(flow, task, SHEAF_TASK_COMMAND, command) == 0 &&
        sheaf_workflow_finish(flow) == 0)
        return flow;
    sheaf_workflow_free(flow);
    return NULL;
}

const char *const flags_of_plans[] = {"on-finish", "fail-fast", "max-failures", "sample",
                                      "history",   "budget",    "dispatch",     "clusterer",
                                      "packer",    "locality",  "line-buffer",  "rerun",
                                      "only",      "skip",      "dry-run",      NULL};

int refuse_flags_of_plans(struct sheaf_ctx *ctx, const struct call *call)
{
    for (const char *const *name = flags_of_plans; *name; name++)
        if (flag_value(call, *name))
            return sheaf_fail(
                ctx, "--%s is for an input that is run whole, and does not apply to added tasks",
                *name);
    return 0;
}

void warn_of_idle_flags(struct sheaf_ctx *ctx, const struct call *call,
                        const struct sheaf_adder *adder)
{
    static const char *const keys[][3] = {
        {"slots", "run", "slots"},          {"job-time", "run", "job_time"},
        {"job-cores", "run", "job_cores"},  {"linger", "run", "linger"},
        {"shell", "run", "shell"},          {"pipefail", "run", "pipefail"},
        {"overhead", "run", "overhead"},    {"delay", "run", "delay"},
        {"executor", "plugins", "executor"}};
    for (size_t i = 0; i < SHEAF_COUNT_OF(keys); i++) {
        const char *own = sheaf_host_get(ctx, keys[i][1], keys[i][2]),
                   *runs = sheaf_adder_setting(adder, keys[i][1], keys[i][2]);
        if (flag_value(call, keys[i][0]) && own && (!runs || strcmp(own, runs) != 0))
            say("warning: --%s has no effect, since the run has its settings; sheaf open changes "
                "them",
                keys[i][0]);
    }
}

static void stop(void)
{
    struct sheaf_adder *adder = current;
    if (adder)
        sheaf_adder_stop(adder);
}

void stop_adder_on_signals(struct sheaf_adder *adder)
{
    current = adder;
    stop_signals_catch(stop, 0);
}

void close_adder(struct sheaf_adder *adder)
{
    current = NULL;
    sheaf_adder_close(adder);
}

/* Printing. */

static void write_tagged(FILE *file, const char *tag, const char *bytes, size_t length,
                         bool *in_line)
{
    for (size_t part; length > 0; bytes += part, length -= part) {
        const char *newline = memchr(bytes, '\n', length);
        part = newline ? (size_t)(newline + 1 - bytes) : length;
        if (!*in_line)
            fprintf(file, "%s\t", tag);
        fwrite(bytes, 1, part, file);
        *in_line = !newline;
    }
}

static int print_output(struct answers *self, uint32_t task)
{
    const char *tag = setting_is_on(self->ctx, "tag") ? sheaf_adder_id(self->adder, task) : NULL,
               *bytes;
    bool in_line[STDERR_FILENO + 1] = {false};
    int stream;
    ssize_t length = sheaf_adder_seek(self->adder, task);
    while (length >= 0 && !self->lost_reader &&
           (length = sheaf_adder_read(self->adder, &stream, &bytes)) > 0) {
        FILE *file = stream == STDOUT_FILENO ? stdout : stderr;
        if (tag)
            write_tagged(file, tag, bytes, (size_t)length, &in_line[stream]);
        else
            fwrite(bytes, 1, (size_t)length, file);
        if ((fflush(file) != 0 || ferror(file)) && !(self->lost_reader = errno == EPIPE))
            return sheaf_fail_system(self->ctx, errno, "cannot write task output");
    }
    for (stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (in_line[stream])
            dprintf(stream, "\n");
    return length < 0 ? -1 : 0;
}

static int exit_status_of(const struct sheaf_result *result)
{
    if (result->state == SHEAF_DONE || (result->ending == SHEAF_ENDING_EXIT && result->status))
        return result->state == SHEAF_DONE ? EXIT_SUCCESS : result->status;
    if (result->ending == SHEAF_ENDING_SIGNAL)
        return EXIT_SIGNAL_BASE + result->status;
    return result->ending == SHEAF_ENDING_CANCELLED ? EXIT_SIGNAL_BASE + SIGTERM : EXIT_TASK_FAILED;
}

static int answer(struct answers *self, uint32_t task)
{
    const struct sheaf_result *result = sheaf_adder_result(self->adder, task);
    if (!result || (result->has_output && !self->quiet && print_output(self, task) < 0))
        return -1;
    self->counts.done += result->state == SHEAF_DONE;
    self->counts.failed += result->state == SHEAF_FAILED;
    self->counts.blocked += result->state == SHEAF_BLOCKED;
    self->last_status = exit_status_of(result);
    SHEAF_AUTOTEXT struct sheaf_text reason = {0};
    if (result->state == SHEAF_BLOCKED)
        sheaf_text_add(&reason, "a task that it waits for has failed");
    else if (result->state == SHEAF_FAILED &&
             (self->names_failures || result->ending != SHEAF_ENDING_EXIT))
        sheaf_result_describe(result, &reason);
    if (reason.length > 0 && !reason.failed)
        say("task %s %s: %s", sheaf_adder_id(self->adder, task),
            result->state == SHEAF_FAILED ? "failed" : "is blocked", reason.data);
    return 0;
}

static int answer_in_order(struct answers *self, bool all)
{
    for (; self->held.count > 0 && (all || self->held.entries->item == self->next); self->next++)
        if (answer(self, sheaf_heap_pop(&self->held).item) < 0)
            return -1;
    return 0;
}

static int task_ended(struct answers *self, uint32_t task)
{
    if (!setting_is_on(self->ctx, "keep_order"))
        return answer(self, task);
    return sheaf_heap_push(self->ctx, &self->held, task, task) < 0 ? -1
                                                                   : answer_in_order(self, false);
}

int answers_collect(struct answers *answers, double seconds)
{
    while (!answers->lost_reader) {
        const struct sheaf_event *event = sheaf_adder_next(answers->adder, seconds);
        if (!event || (event->type == SHEAF_EVENT_TASK && task_ended(answers, event->task) < 0))
            return -1;
        if (event->type != SHEAF_EVENT_TASK)
            return (int)event->outcome;
    }
    return SHEAF_RUN_STOPPED;
}

int answers_finish(struct answers *answers, int outcome)
{
    int result = outcome < 0 ? -1 : answer_in_order(answers, true);
    free(answers->held.entries);
    if (result < 0)
        return -1;
    if (outcome == SHEAF_RUN_CANCELLED) {
        say("the run was cancelled");
        return EXIT_SIGNAL_BASE + SIGTERM;
    }
    if (outcome != SHEAF_RUN_STOPPED)
        return 0;
    return sheaf_adder_withdraw(answers->adder) < 0
               ? -1
               : EXIT_SIGNAL_BASE + (stop_signal() ? stop_signal() : SIGPIPE);
}

int add_and_answer(struct sheaf_ctx *ctx, struct sheaf_adder *adder,
                   const struct sheaf_workflow *flow, const struct sheaf_add_options *options)
{
    uint32_t count = sheaf_task_count(flow);
    struct answers answers = {.ctx = ctx, .adder = adder, .names_failures = count > 1};
    stop_adder_on_signals(adder);
    if (sheaf_adder_add(adder, flow, options) == SHEAF_NONE)
        return -1;
    int status = answers_finish(&answers, answers_collect(&answers, -1));
    if (status != 0)
        return status;
    return count == 1 ? answers.last_status : answers.counts.done < count;
}

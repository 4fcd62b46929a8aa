/* sheaf logs: what tasks wrote, each stream to its own. */
#include "cli/cli.h"
#include "cli/relay.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define POLL_SECONDS 0.1

struct listing {
    struct sheaf_ctx *ctx;
    const struct call *call;
    struct sheaf_run *run;
    struct relay *relay;
    struct sheaf_output *out;
    bool *chosen;
    uint32_t count, attempt;
    bool only_failed, follows, any_found;
};

static int print_task(struct listing *self, uint32_t task, bool is_last)
{
    int stream;
    const char *bytes;
    ssize_t length = relay_seek(self->relay, task, self->attempt, is_last);
    self->any_found |= length > 0;
    while (length >= 0 && (length = relay_read(self->relay, &stream, &bytes)) > 0) {
        if (stream == STDOUT_FILENO) {
            sheaf_output_write(self->out, bytes, (size_t)length);
            continue;
        }
        /* Flushed first, since the two may well go to one place. */
        if (sheaf_output_flush(self->out) < 0)
            return -1;
        if (fwrite(bytes, (size_t)length, 1, stderr) != 1)
            return sheaf_fail_system(self->ctx, errno, "cannot write to stderr");
    }
    return sheaf_fault(self->ctx) ? -1 : 0;
}

/* One that is added meanwhile counts only if none was named. */
static int consider(struct listing *self, uint32_t task)
{
    enum sheaf_task_state state = sheaf_run_result(self->run, task)->state;
    bool is_chosen = task < self->count ? self->chosen[task] : !flag_value(self->call, "task");
    if (!is_chosen || (self->only_failed && state != SHEAF_FAILED))
        return 0;
    return self->follows && state == SHEAF_RUNNING ? relay_watch(self->relay, task)
                                                   : print_task(self, task, true);
}

static bool has_ended(struct listing *self, uint32_t task)
{
    enum sheaf_task_state state = sheaf_run_result(self->run, task)->state;
    return state == SHEAF_DONE || state == SHEAF_FAILED || state == SHEAF_BLOCKED;
}

static bool named_tasks_have_ended(struct listing *self)
{
    for (uint32_t task = 0; task < self->count; task++)
        if (self->chosen[task] && !has_ended(self, task))
            return false;
    return true;
}

static int print_watched(struct listing *self, bool is_last)
{
    for (uint32_t i = relay_watched(self->relay).count; i-- > 0;)
        if (print_task(self, relay_watched(self->relay).at[i], is_last) < 0)
            return -1;
    return sheaf_output_flush(self->out);
}

static int follow(struct listing *self)
{
    if (sheaf_run_follow(self->run) < 0)
        return -1;
    for (double poll_at = 0;;) {
        const struct sheaf_event *event = sheaf_run_next(self->run, POLL_SECONDS);
        if (!event)
            return -1;
        bool is_idle = event->type == SHEAF_EVENT_IDLE;
        if (event->type == SHEAF_EVENT_END ||
            (is_idle && flag_value(self->call, "task") && named_tasks_have_ended(self)))
            return print_watched(self, true);
        /* A task's end may be known by the time that its start is told. */
        bool is_news = event->type == SHEAF_EVENT_TASK ||
                       (event->type == SHEAF_EVENT_START &&
                        sheaf_run_result(self->run, event->task)->state == SHEAF_RUNNING);
        if (is_news && consider(self, event->task) < 0)
            return -1;
        if (seconds_now() < poll_at)
            continue;
        poll_at = seconds_now() + POLL_SECONDS;
        if (print_watched(self, false) < 0)
            return -1;
    }
}

static int print_logs(struct listing *self)
{
    const struct call *call = self->call;
    uint32_t present = sheaf_task_count(sheaf_run_workflow(self->run));
    uint32_t all = present + sheaf_run_former_count(self->run);
    self->count = flag_value(call, "all") ? all : present;
    if (!(self->chosen = choose_tasks(self->ctx, self->run, call, self->count)) ||
        !(self->relay = relay_new(self->ctx, self->run, flag_value(call, "tag"))) ||
        !(self->out = sheaf_output_open(self->ctx, "-")))
        return -1;
    for (uint32_t task = 0; task < self->count; task++)
        if (consider(self, task) < 0)
            return -1;
    if (self->attempt && !self->any_found)
        return sheaf_fail(self->ctx, "--attempt: no such task has had an attempt %u",
                          self->attempt);
    self->count = present;
    return self->follows ? follow(self) : 0;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    int64_t attempt = flag_count(ctx, call, "attempt");
    if (attempt > 0 && flag_value(call, "follow"))
        return sheaf_fail(ctx, "give --attempt or --follow, not both");
    struct listing self = {.ctx = ctx,
                           .call = call,
                           .run = attempt < 0 ? NULL : open_run(ctx, call),
                           .attempt = (uint32_t)attempt,
                           .only_failed = flag_value(call, "failed"),
                           .follows = flag_value(call, "follow")};
    int result = self.run ? print_logs(&self) : -1;
    if (self.out && sheaf_output_close(self.out) < 0)
        result = -1;
    relay_free(self.relay);
    free(self.chosen);
    sheaf_run_close(self.run);
    return result;
}

static const struct flag flags[] = {
    {"task", 0, "TASKS", "Only these: an id, a glob or NAME=VALUE; may repeat"},
    {"failed", 0, NULL, "Only tasks that failed"},
    {"all", 0, NULL, "Also tasks that have left the input, after the others"},
    {"attempt", 0, "N",
     "That attempt, from 1, instead of the latest; the last three keep their output"},
    {"tag", 0, NULL, "Put its task's values, or else its id, before each line"},
    {"follow", 'f', NULL, "Go on printing lines as they come, until the tasks or the run end"},
    {0},
};

const struct command logs_command = {
    .name = "logs",
    .operands = "[INPUT]",
    .summary = "Print the tasks' output in task order, during or after a run",
    .examples =
        "sheaf logs > all.txt\nsheaf logs --task 17 --attempt 1\nsheaf logs --failed 2>&1 | less\n"
        "sheaf logs tasks.txt --follow --tag\n",
    .most_operands = 1,
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .flags = flags,
    .run = run,
};

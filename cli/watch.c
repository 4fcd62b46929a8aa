#include "cli/watch.h"
#include "cli/cli.h"
#include "cli/printer.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { BAR_WIDTH = 24, LONGEST_WAIT_MS = 100 };
#define REDRAW_SECONDS 0.2
#define POLL_SECONDS 0.05

enum showing { AWAITED, HELD_BACK, SHOWN };

struct watch {
    struct sheaf_ctx *ctx;
    struct sheaf_run *run;
    struct printer *printer; /* NULL when quiet */
    bool keep_order, by_lines;
    uint8_t *showing;
    size_t showing_capacity;
    uint32_t next_shown; /* under keep_order */
    uint32_t total, done, failed, done_before, left_out;
    struct workload work;
    double began, redraw_at, poll_at;
};

/* The order of output. */

static int show(struct watch *self, uint32_t task)
{
    self->showing[task] = SHOWN;
    return self->printer ? printer_add(self->printer, task) : 0;
}

/* Under keep_order, only the first task that has not ended is printed as it goes. */
static int task_started(struct watch *self, uint32_t task)
{
    bool is_due = self->by_lines && self->showing[task] == AWAITED &&
                  (!self->keep_order || task == self->next_shown);
    return is_due && sheaf_run_result(self->run, task)->attempts > 0
               ? printer_watch(self->printer, task)
               : 0;
}

/* With `all`, tasks that never ended no longer hold back those after them. */
static int show_in_order(struct watch *self, bool all)
{
    for (; self->next_shown < self->total; self->next_shown++) {
        enum showing showing = self->showing[self->next_shown];
        if (showing == AWAITED && !all)
            return sheaf_run_result(self->run, self->next_shown)->state == SHEAF_RUNNING
                       ? task_started(self, self->next_shown)
                       : 0;
        if (showing == HELD_BACK && show(self, self->next_shown) < 0)
            return -1;
    }
    return 0;
}

/* Tasks below a failure will never end, so they must not hold back those after them. */
static int pass_over_descendants(struct watch *self, uint32_t failed)
{
    struct sheaf_heap left = {0};
    int result = sheaf_heap_push(self->ctx, &left, 0, failed);
    while (result == 0 && left.count) {
        struct sheaf_span children =
            sheaf_task_children(sheaf_run_workflow(self->run), sheaf_heap_pop(&left).item);
        for (uint32_t i = 0; result == 0 && i < children.count; i++) {
            uint32_t child = children.at[i];
            if (self->showing[child] != AWAITED)
                continue;
            self->showing[child] = SHOWN;
            self->work.left -= task_weight(self->run, child);
            result = sheaf_heap_push(self->ctx, &left, 0, child);
        }
    }
    free(left.entries);
    return result;
}

static int task_ended(struct watch *self, uint32_t task)
{
    if (self->showing[task] != AWAITED)
        return 0;
    bool failed = sheaf_run_result(self->run, task)->state == SHEAF_FAILED;
    self->done += !failed;
    self->failed += failed;
    self->work.finished += task_weight(self->run, task);
    self->work.left -= task_weight(self->run, task);
    self->showing[task] = HELD_BACK;
    if (failed && pass_over_descendants(self, task) < 0)
        return -1;
    return self->keep_order ? show_in_order(self, false) : show(self, task);
}

/* Takes in the tasks that it has yet to know of: at first all, and later those that were added. One
 * of the latter that has ended may still have its event to come. */
static int take_new_tasks(struct watch *self)
{
    uint32_t first = self->total;
    self->total = sheaf_task_count(sheaf_run_workflow(self->run));
    if (SHEAF_RESERVE(self->ctx, self->showing, self->showing_capacity, (size_t)self->total + 1) <
        0)
        return -1;
    for (uint32_t task = first; task < self->total; task++) {
        self->showing[task] = AWAITED;
        self->work.left += task_weight(self->run, task);
    }
    return 0;
}

/* The progress bar. */

static bool line_is_open(const struct watch *self)
{
    return self->printer && printer_left_line_open(self->printer);
}

static void describe_workers(const struct sheaf_workers *workers, struct sheaf_text *text)
{
    uint32_t waiting = workers->queued + workers->held, running = workers->jobs_running;
    if (running == 0 && waiting > 0)
        sheaf_text_printf(text, "; %u job%s queued%s", waiting, waiting == 1 ? "" : "s",
                          workers->held ? " or held" : "");
    else
        sheaf_text_printf(text, "; %u bundle%s running", running, running == 1 ? "" : "s");
}

static void describe_progress(const struct watch *self, struct sheaf_text *text)
{
    double left = time_left(&self->work, seconds_now() - self->began);
    sheaf_text_printf(text, " %s/%s", sheaf_show_count(self->done + self->failed).text,
                      sheaf_show_count(self->total - self->left_out).text);
    if (self->failed)
        sheaf_text_printf(text, ", %s failed", sheaf_show_count(self->failed).text);
    if (left >= 0)
        sheaf_text_printf(text, ", %s left", sheaf_show_duration(ceil(left)).text);
    if (sheaf_run_workers(self->run))
        describe_workers(sheaf_run_workers(self->run), text);
}

static void redraw(struct watch *self)
{
    if (seconds_now() < self->redraw_at)
        return;
    self->redraw_at = seconds_now() + REDRAW_SECONDS;
    /* The last column stays empty, or the terminal would wrap. */
    int room = terminal_width() - BAR_WIDTH - (int)strlen("[] ");
    if (room <= 0 || line_is_open(self))
        return;
    SHEAF_AUTOTEXT struct sheaf_text words = {0};
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    describe_progress(self, &words);
    int filled = (int)((uint64_t)BAR_WIDTH * (self->done + self->failed) /
                       MAX(self->total - self->left_out, 1));
    const char *colour = "";
    if (terminal_has_colour())
        colour = self->failed ? "\033[31m" : "\033[32m";
    sheaf_text_printf(&line, "[%s%.*s%s%*s]%.*s", colour, filled, "########################",
                      *colour ? "\033[0m" : "", BAR_WIDTH - filled, "", room,
                      words.failed ? "" : words.data);
    if (!line.failed)
        terminal_show(line.data);
}

/* Following. */

/* While output waits for its reader, this waits on both, so that neither holds up the other. */
static const struct sheaf_event *next_event(struct watch *self, int waiting_stream)
{
    if (!waiting_stream)
        return sheaf_run_next(self->run, POLL_SECONDS * (self->by_lines ? 1 : 2));
    const struct sheaf_event *event = sheaf_run_next(self->run, 0);
    if (event && event->type == SHEAF_EVENT_IDLE) {
        struct pollfd both[] = {{sheaf_run_descriptor(self->run), POLLIN, 0},
                                {waiting_stream, POLLOUT, 0}};
        poll(both, 2, LONGEST_WAIT_MS);
    }
    return event;
}

static void suspend(struct watch *self)
{
    terminal_clear();
    sheaf_run_suspend(self->run, true);
    suspend_now();
    sheaf_run_suspend(self->run, false);
}

static int poll_output(struct watch *self)
{
    if (!self->by_lines || seconds_now() < self->poll_at)
        return 0;
    self->poll_at = seconds_now() + POLL_SECONDS;
    return printer_poll(self->printer, false);
}

/* Returns a sheaf_outcome or -1. */
static int follow(struct watch *self)
{
    for (int waiting_stream = 0;; redraw(self)) {
        if (suspend_is_asked())
            suspend(self);
        const struct sheaf_event *event = next_event(self, waiting_stream);
        if (!event || take_new_tasks(self) < 0)
            return -1;
        if (event->type == SHEAF_EVENT_END)
            return (int)event->outcome;
        if (event->type == SHEAF_EVENT_TASK && task_ended(self, event->task) < 0)
            return -1;
        if (event->type == SHEAF_EVENT_START && task_started(self, event->task) < 0)
            return -1;
        if (!self->printer)
            continue;
        if (poll_output(self) < 0 || (waiting_stream = printer_print(self->printer)) < 0)
            return -1;
        if (printer_lost_reader(self->printer))
            sheaf_run_stop(self->run);
    }
}

/* The end. */

/* The signal that the exit status stands for, or 0. */
static int cause_of_stop(const struct watch *self, enum sheaf_outcome outcome)
{
    if (stop_signal())
        return stop_signal();
    if (self->printer && printer_lost_reader(self->printer))
        return SIGPIPE;
    return outcome == SHEAF_RUN_CANCELLED ? SIGTERM : 0;
}

static int print_summary(const struct watch *self, bool stopped)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (describe_failures(self->ctx, self->run, "sheaf: ", &text) < 0)
        return -1;
    const struct sheaf_counts *counts = sheaf_run_counts(self->run);
    sheaf_text_add(&text, "sheaf: ");
    describe_counts(counts, &text);
    if (self->done_before)
        sheaf_text_printf(&text, " (%s done earlier)", sheaf_show_count(self->done_before).text);
    sheaf_text_printf(&text, ", in %s", sheaf_show_duration(seconds_now() - self->began).text);
    if (counts->done + counts->left_out + counts->excused < counts->total)
        sheaf_text_printf(&text, "; %sthe same command %s", stopped ? "stopped, and " : "",
                          counts->pending + counts->running > counts->left_out
                              ? "resumes"
                              : "tries the failures again");
    if (!sheaf_text_get(self->ctx, &text))
        return -1;
    terminal_clear();
    fprintf(stderr, "%s%s\n", line_is_open(self) ? "\n" : "", text.data);
    return 0;
}

static int finish(struct watch *self, enum sheaf_outcome outcome)
{
    if (outcome == SHEAF_RUN_UP_TO_DATE && self->left_out > 0) {
        say("nothing to do: the chosen tasks are done, and %s left out",
            sheaf_show_count(self->left_out).text);
        return EXIT_SUCCESS;
    }
    if (outcome == SHEAF_RUN_UP_TO_DATE) {
        say("nothing to do: %s done; sheaf logs shows the output, and --fresh starts over",
            self->total == 1 ? "the task is" : "all tasks are");
        return EXIT_SUCCESS;
    }
    if (outcome == SHEAF_RUN_DETACHED) {
        sheaf_run_mark_printed(self->run, SHEAF_NONE);
        say("sheaf status shows the progress; the same command without --detach waits");
        return EXIT_SUCCESS;
    }
    bool jobs_go_on = outcome == SHEAF_RUN_STOPPED &&
                      (sheaf_run_workers(self->run) || sheaf_run_counts(self->run)->running > 0);
    if (jobs_go_on)
        say("the jobs go on without this process; see sheaf status, or stop them with sheaf "
            "cancel");
    if (show_in_order(self, true) < 0 || (self->printer && (printer_poll(self->printer, true) < 0 ||
                                                            printer_finish(self->printer) < 0)))
        return -1;
    int cause = cause_of_stop(self, outcome);
    if (print_summary(self, cause != 0) < 0)
        return -1;
    bool all_printed = !self->printer || !printer_gave_up(self->printer);
    if (all_printed && !jobs_go_on)
        sheaf_run_mark_printed(self->run, SHEAF_NONE);
    const struct sheaf_counts *counts = sheaf_run_counts(self->run);
    if (counts->done + counts->left_out + counts->excused == self->total && all_printed)
        return EXIT_SUCCESS;
    return cause ? EXIT_SIGNAL_BASE + cause : EXIT_TASK_FAILED;
}

static int prepare(struct watch *self, bool quiet)
{
    self->keep_order = setting_is_on(self->ctx, "keep_order");
    self->by_lines = !quiet && setting_is_on(self->ctx, "line_buffer");
    if (take_new_tasks(self) < 0)
        return -1;
    if (!quiet &&
        !(self->printer = printer_new(self->ctx, self->run, setting_is_on(self->ctx, "tag"))))
        return -1;
    for (uint32_t task = 0; task < self->total; task++) {
        const struct sheaf_result *result = sheaf_run_result(self->run, task);
        enum sheaf_task_state state = result->state;
        self->left_out += result->is_left_out;
        self->done += state == SHEAF_DONE;
        self->failed += state == SHEAF_FAILED;
        if (state == SHEAF_DONE || state == SHEAF_FAILED || result->is_left_out) {
            self->showing[task] = SHOWN;
            self->work.left -= task_weight(self->run, task);
        }
        if (state == SHEAF_RUNNING && task_started(self, task) < 0)
            return -1;
    }
    self->done_before = self->done;
    return self->keep_order ? show_in_order(self, false) : 0;
}

int watch_run(struct sheaf_ctx *ctx, struct sheaf_run *run, bool quiet)
{
    struct watch self = {.ctx = ctx, .run = run, .began = seconds_now()};
    self.redraw_at = self.began + REDRAW_SECONDS;
    int outcome = prepare(&self, quiet) < 0 ? -1 : follow(&self);
    int status = outcome < 0 ? -1 : finish(&self, (enum sheaf_outcome)outcome);
    terminal_clear();
    printer_free(self.printer);
    free(self.showing);
    return status;
}

#include "cli/watch.h"
#include "cli/printer.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include "core/base/system.h"
#include "engine/settings/settings.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BAR_WIDTH = 24 };

enum showing { AWAITED, HELD_BACK, SHOWN };

struct watch {
    struct run *run;
    struct printer *printer; /* NULL when quiet */
    bool keep_order;
    uint8_t *showing;
    uint32_t next_shown; /* under keep_order */
    uint32_t done, failed, done_before;
    struct workload work;
    int64_t began;
};

static int show(struct watch *self, uint32_t task)
{
    self->showing[task] = SHOWN;
    return self->printer ? printer_add(self->printer, task) : 0;
}

static bool line_is_open(const struct watch *self)
{
    return self->printer && printer_left_line_open(self->printer);
}

/* With `all`, tasks that never ended no longer hold back those after them. */
static int show_in_order(struct watch *self, bool all)
{
    for (; self->next_shown < self->run->count; self->next_shown++) {
        enum showing showing = self->showing[self->next_shown];
        if (showing == AWAITED && !all)
            break;
        if (showing == HELD_BACK && show(self, self->next_shown) < 0)
            return -1;
    }
    return 0;
}

/* Tasks below a failure will never end, so they must not hold back those after them. */
static int pass_over_descendants(struct watch *self, uint32_t failed)
{
    struct sheaf_heap left = {0};
    int result = sheaf_heap_push(self->run->ctx, &left, 0, failed);
    while (result == 0 && left.count) {
        struct sheaf_span children =
            sheaf_task_children(self->run->flow, sheaf_heap_pop(&left).item);
        for (uint32_t i = 0; result == 0 && i < children.count; i++) {
            uint32_t child = children.at[i];
            if (self->showing[child] != AWAITED)
                continue;
            self->showing[child] = SHOWN;
            self->work.left -= task_weight(self->run, child);
            result = sheaf_heap_push(self->run->ctx, &left, 0, child);
        }
    }
    free(left.entries);
    return result;
}

/* Only a task's last attempt is printed, so that a retry does not repeat its output. */
static int hear_end(void *listener, uint32_t task)
{
    struct watch *self = listener;
    enum task_state state = self->run->results[task].state;
    if (state == TASK_PENDING || self->showing[task] != AWAITED)
        return 0;
    self->done += state == TASK_DONE;
    self->failed += state == TASK_FAILED;
    self->work.finished += task_weight(self->run, task);
    self->work.left -= task_weight(self->run, task);
    self->showing[task] = HELD_BACK;
    if (state == TASK_FAILED && pass_over_descendants(self, task) < 0)
        return -1;
    return self->keep_order ? show_in_order(self, false) : show(self, task);
}

struct watch *watch_new(struct run *run, bool quiet)
{
    struct watch *self = sheaf_alloc(run->ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    self->run = run;
    self->began = steady_clock();
    self->keep_order = sheaf_option_bool(settings(run->ctx, SECTION_RUN), "keep_order");
    if (!(self->showing = sheaf_alloc(run->ctx, run->count, sizeof *self->showing)) ||
        (!quiet && !(self->printer = printer_new(run)))) {
        watch_free(self);
        return NULL;
    }
    for (uint32_t task = 0; task < run->count; task++) {
        enum task_state state = run->results[task].state;
        self->done += state == TASK_DONE;
        self->failed += state == TASK_FAILED;
        if (state == TASK_DONE || state == TASK_FAILED)
            self->showing[task] = SHOWN;
        else
            self->work.left += task_weight(run, task);
    }
    self->done_before = self->done;
    run->on_end = hear_end;
    run->listener = self;
    return self;
}

void watch_free(struct watch *watch)
{
    if (!watch)
        return;
    terminal_clear();
    watch->run->on_end = NULL;
    printer_free(watch->printer);
    free(watch->showing);
    free(watch);
}

static double seconds_so_far(const struct watch *self)
{
    return (double)(steady_clock() - self->began) / MICROSECONDS;
}

static void describe_progress(const struct watch *self, const char *note, struct sheaf_text *text)
{
    double left = time_left(&self->work, seconds_so_far(self));
    sheaf_text_printf(text, " %s/%s", sheaf_show_count(self->done + self->failed).text,
                      sheaf_show_count(self->run->count).text);
    if (self->failed)
        sheaf_text_printf(text, ", %s failed", sheaf_show_count(self->failed).text);
    if (left >= 0)
        sheaf_text_printf(text, ", %s left", sheaf_show_duration(ceil(left)).text);
    if (note) {
        sheaf_text_add(text, "; ");
        sheaf_text_add_printable(text, note, strlen(note));
    }
}

void watch_tick(struct watch *watch, const char *note)
{
    /* A failure here comes back from the printer's next call. */
    if (watch->printer)
        printer_resume(watch->printer);
    /* The last column stays empty, or the terminal would wrap. */
    int room = terminal_width() - BAR_WIDTH - (int)strlen("[] ");
    if (room <= 0 || line_is_open(watch) || watch->run->count == 0)
        return;
    SHEAF_AUTOTEXT struct sheaf_text words = {0};
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    describe_progress(watch, note, &words);
    int filled = (int)((uint64_t)BAR_WIDTH * (watch->done + watch->failed) / watch->run->count);
    const char *colour = !terminal_has_colour() ? "" : watch->failed ? "\033[31m" : "\033[32m";
    sheaf_text_printf(&line, "[%s%.*s%s%*s]%.*s", colour, filled, "########################",
                      *colour ? "\033[0m" : "", BAR_WIDTH - filled, "", room,
                      words.failed ? "" : words.data);
    if (!line.failed)
        terminal_show(line.data);
}

int watch_finish(struct watch *watch)
{
    struct run *run = watch->run;
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    struct tally tally = run_settle(run);
    if (show_in_order(watch, true) < 0 || (watch->printer && printer_finish(watch->printer) < 0) ||
        describe_failures(run, "sheaf: ", &text) < 0)
        return -1;
    sheaf_text_add(&text, "sheaf: ");
    describe_tally(&tally, &text);
    if (watch->done_before)
        sheaf_text_printf(&text, " (%s done earlier)", sheaf_show_count(watch->done_before).text);
    sheaf_text_printf(&text, ", in %s", sheaf_show_duration(seconds_so_far(watch)).text);
    if (tally.done < tally.total)
        sheaf_text_printf(&text, "; %sthe same command %s", stop_signal() ? "stopped, and " : "",
                          tally.pending || tally.running ? "resumes" : "tries the failures again");
    if (!sheaf_text_get(run->ctx, &text))
        return -1;
    terminal_clear();
    fprintf(stderr, "%s%s\n", line_is_open(watch) ? "\n" : "", text.data);
    if (tally.done == tally.total && !(watch->printer && printer_gave_up(watch->printer)))
        return EXIT_SUCCESS;
    return stop_signal() ? EXIT_SIGNAL_BASE + stop_signal() : EXIT_TASK_FAILED;
}

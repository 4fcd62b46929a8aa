/* sheaf status: how far a run has come, and what failed. */
#include "cli/cli.h"
#include "cli/kinds.h"
#include "cli/summary.h"
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

/* For people. */

/* At the pace of the runners that follow the present plan; negative if it is too early to say. */
static double estimate_time_left(struct sheaf_run *run)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    struct workload work = {0};
    double began = INFINITY;
    for (uint32_t task = 0; task < sheaf_task_count(sheaf_run_workflow(run)); task++) {
        const struct sheaf_result *result = sheaf_run_result(run, task);
        if (sheaf_job_of(sheaf_run_plan(run), task) == SHEAF_NONE && !result->is_added)
            continue;
        if (result->state == SHEAF_DONE || result->state == SHEAF_FAILED) {
            work.finished += task_weight(run, task);
            began = result->start > 0 ? fmin(began, result->start) : began;
        } else if (result->state != SHEAF_BLOCKED) {
            work.left += task_weight(run, task);
        }
    }
    return time_left(&work, fmax(0, (double)now.tv_sec + (double)now.tv_usec / 1e6 - began));
}

static uint32_t count_workers(const struct sheaf_workers *workers)
{
    return workers ? workers->running + workers->queued + workers->held + workers->standing_by : 0;
}

static void write_going(struct sheaf_output *out, struct sheaf_run *run)
{
    const struct sheaf_workers *workers = sheaf_run_workers(run);
    int64_t pid;
    const char *host = sheaf_run_owner(run, &pid);
    bool on_scheduler = !host || count_workers(workers) > 0;
    if (on_scheduler && !workers) {
        sheaf_output_text(out, "running");
        return;
    }
    if (on_scheduler)
        sheaf_output_text(out, workers->running ? "running on " : "submitted to ");
    else
        sheaf_output_printf(out, "running, as pid %lld on ", (long long)pid);
    sheaf_output_printable(out, on_scheduler ? workers->executor : host);
    double left = estimate_time_left(run);
    if (left >= 0 && (!on_scheduler || workers->running > 0))
        sheaf_output_printf(out, "; about %s left", sheaf_show_duration(ceil(left)).text);
}

static void write_state(struct sheaf_output *out, struct sheaf_run *run, int outcome)
{
    if (outcome == SHEAF_RUN_GOING)
        write_going(out, run);
    else if (sheaf_task_count(sheaf_run_workflow(run)) == 0)
        sheaf_output_text(out, "open, for sheaf add");
    else if (outcome == SHEAF_RUN_STOPPED && sheaf_run_result(run, 0)->is_added)
        sheaf_output_text(out, "stopped; sheaf open resumes it");
    else if (outcome == SHEAF_RUN_STOPPED)
        sheaf_output_text(out, "stopped; the same sheaf run resumes it");
    else
        sheaf_output_text(out, sheaf_run_counts(run)->failed ? "ended with failures" : "finished");
}

static void describe_workers(const struct sheaf_run *run, struct sheaf_text *text)
{
    const struct sheaf_workers *workers = sheaf_run_workers(run);
    if (!workers)
        return;
    if (count_workers(workers) > 0) {
        sheaf_text_printf(text, "workers: %u running, %u queued", workers->running,
                          workers->queued);
        if (workers->held > 0)
            sheaf_text_printf(text, ", %u held", workers->held);
        if (workers->standing_by > 0)
            sheaf_text_printf(text, ", %u standing by", workers->standing_by);
        sheaf_text_add(text, "\n");
    }
    sheaf_text_add(text, workers->worker_ids);
    sheaf_text_add(text, workers->troubles);
    if (workers->overhead > 0)
        sheaf_text_printf(text, "overhead per job: %s seen (the median of %u), %s assumed\n",
                          sheaf_show_duration(workers->overhead).text, workers->overhead_samples,
                          sheaf_show_duration(sheaf_plan_goal(sheaf_run_plan(run))->overhead).text);
}

static void describe_core_time(struct sheaf_run *run, struct sheaf_text *text)
{
    const struct sheaf_core_time *time = sheaf_run_core_time(run);
    const struct sheaf_prediction *prediction = sheaf_plan_prediction(sheaf_run_plan(run));
    if (!sheaf_run_workers(run) || time->held <= 0)
        return;
    sheaf_text_printf(text, "core-hours: %s held, %s used by tasks (%.0f%%)",
                      sheaf_show_hours(time->held).text, sheaf_show_hours(time->used).text,
                      fmin(100, 100 * time->used / time->held));
    if (prediction)
        sheaf_text_printf(text, "; %s predicted for the latest plan, with its overhead",
                          sheaf_show_hours(prediction->core_seconds).text);
    sheaf_text_add(text, "\n");
}

static int write_summary(struct sheaf_ctx *ctx, struct sheaf_output *out, struct sheaf_run *run,
                         int outcome, bool by_kind)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    describe_counts(sheaf_run_counts(run), &text);
    sheaf_text_add(&text, "\n");
    describe_workers(run, &text);
    describe_core_time(run, &text);
    if ((by_kind && describe_kinds(ctx, run, &text) < 0) ||
        describe_failures(ctx, run, "\n", &text) < 0 || !sheaf_text_get(ctx, &text))
        return -1;
    sheaf_output_printable(out, sheaf_workflow_source(sheaf_run_workflow(run)));
    sheaf_output_text(out, " in ");
    sheaf_output_printable(out, sheaf_run_directory(run));
    sheaf_output_text(out, ": ");
    write_state(out, run, outcome);
    sheaf_output_printf(out, "\n%s", text.data);
    return 0;
}

/* --watch */

/* On a terminal it replaces the last, and is cut to the screen so that its top stays in sight. */
static int draw_frame(struct sheaf_ctx *ctx, struct sheaf_output *out, struct sheaf_run *run,
                      int outcome)
{
    SHEAF_AUTOTEXT struct sheaf_text frame = {0};
    struct sheaf_output *memory = sheaf_output_memory(ctx, &frame);
    if (!memory ||
        (write_summary(ctx, memory, run, outcome, true) | sheaf_output_close(memory)) < 0)
        return -1;
    struct winsize screen = {0};
    bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) == 0;
    size_t length = screen.ws_row > 1 && outcome == SHEAF_RUN_GOING ? 0 : frame.length;
    for (int rows = 1; length < frame.length && rows < screen.ws_row; rows++)
        length += strcspn(frame.data + length, "\n") + 1;
    sheaf_output_printf(out, "%s%.*s%s", is_terminal ? "\033[H\033[J" : "", (int)length, frame.data,
                        is_terminal ? "" : "\n");
    return sheaf_output_flush(out);
}

static int watch(struct sheaf_ctx *ctx, struct sheaf_output *out, struct sheaf_run *run)
{
    const double period = 1;
    if (sheaf_run_follow(run) < 0)
        return -1;
    bool has_news = true;
    for (double draw_at = 0;;) {
        const struct sheaf_event *event = sheaf_run_next(run, fmax(0, draw_at - seconds_now()));
        if (!event || event->type == SHEAF_EVENT_END)
            return event ? draw_frame(ctx, out, run, (int)event->outcome) : -1;
        has_news |= event->type != SHEAF_EVENT_IDLE;
        if (seconds_now() < draw_at)
            continue;
        if ((has_news || isatty(STDOUT_FILENO)) && draw_frame(ctx, out, run, SHEAF_RUN_GOING) < 0)
            return -1;
        has_news = false;
        draw_at = seconds_now() + period;
    }
}

/* --json */

static void write_workers_json(struct sheaf_output *out, const struct sheaf_workers *workers,
                               const struct sheaf_goal *goal)
{
    if (workers->unanswered)
        sheaf_output_text(out, ", \"workers\": null");
    else
        sheaf_output_printf(out, ", \"workers\": {\"running\": %u, \"queued\": %u, \"held\": %u}",
                            workers->running, workers->queued, workers->held);
    sheaf_output_text(out, ", \"overhead\": {\"assumed\": ");
    sheaf_output_seconds(out, goal->overhead);
    sheaf_output_text(out, ", \"seen\": ");
    if (workers->overhead > 0)
        sheaf_output_seconds(out, workers->overhead);
    else
        sheaf_output_text(out, "null");
    sheaf_output_text(out, "}");
}

static void write_core_time_json(struct sheaf_output *out, const struct sheaf_core_time *time)
{
    sheaf_output_text(out, ", \"core_hours\": {\"held\": ");
    sheaf_output_seconds(out, time->held / 3600);
    sheaf_output_text(out, ", \"used\": ");
    sheaf_output_seconds(out, time->used / 3600);
    sheaf_output_text(out, "}");
}

static void write_json(struct sheaf_output *out, struct sheaf_run *run)
{
    const struct sheaf_counts *counts = sheaf_run_counts(run);
    const struct sheaf_plan *plan = sheaf_run_plan(run);
    sheaf_output_printf(
        out,
        "{\"tasks\": {\"total\": %u, \"done\": %u, \"failed\": %u, \"blocked\": %u, "
        "\"running\": %u, \"pending\": %u}, \"jobs\": {\"total\": %u}",
        counts->total, counts->done, counts->failed, counts->blocked, counts->running,
        counts->pending, sheaf_job_count(plan));
    if (sheaf_run_workers(run)) {
        write_workers_json(out, sheaf_run_workers(run), sheaf_plan_goal(plan));
        write_core_time_json(out, sheaf_run_core_time(run));
    }
    sheaf_output_text(out, "}\n");
}

/* --tasks. Scripts rely on the columns: add only at the end. */

static void text_cell(struct sheaf_output *out, const char *text)
{
    sheaf_output_text(out, "\t");
    sheaf_output_printable(out, text ? text : "");
}

static void number_cell(struct sheaf_output *out, bool applies, int64_t number)
{
    sheaf_output_text(out, "\t");
    if (applies)
        sheaf_output_integer(out, number);
}

static void time_cell(struct sheaf_output *out, bool applies, double seconds)
{
    sheaf_output_text(out, "\t");
    if (applies)
        sheaf_output_seconds(out, seconds);
}

static void write_row(struct sheaf_output *out, struct sheaf_run *run, uint32_t task)
{
    const struct sheaf_workflow *flow = sheaf_run_workflow(run);
    const struct sheaf_plan *plan = sheaf_run_plan(run);
    const struct sheaf_result *result = sheaf_run_result(run, task);
    enum sheaf_ending ending = result->ending;
    bool started = result->attempts != 0;
    bool measured = ending != SHEAF_ENDING_NONE && ending != SHEAF_ENDING_LOST &&
                    ending != SHEAF_ENDING_UNRUNNABLE;
    uint32_t job = sheaf_job_of(plan, task);
    struct sheaf_shown buffer;

    sheaf_output_printable(out, sheaf_task_id(flow, task));
    text_cell(out, sheaf_state_name(result->state));
    text_cell(out, sheaf_ending_name(ending));
    number_cell(out, ending == SHEAF_ENDING_EXIT || ending == SHEAF_ENDING_INCOMPLETE,
                result->status);
    number_cell(out, ending == SHEAF_ENDING_SIGNAL, result->status);
    number_cell(out, true, result->attempts);
    text_cell(out, job == SHEAF_NONE ? NULL : sheaf_job_id(plan, job, &buffer));
    text_cell(out, result->host);
    number_cell(out, started, result->slot);
    time_cell(out, started, result->start);
    time_cell(out, measured, result->runtime);
    time_cell(out, measured, result->cpu);
    number_cell(out, measured, result->peak_memory);
    text_cell(out, sheaf_task_text(flow, task, SHEAF_TASK_COMMAND));
    sheaf_output_text(out, "\n");
}

static void write_tasks(struct sheaf_output *out, struct sheaf_run *run)
{
    sheaf_output_text(out, "id\tstate\tending\texit\tsignal\tattempts\tjob\thost\tslot\tstart\t"
                           "runtime\tcpu\tpeak_memory\tcommand\n");
    for (uint32_t task = 0; task < sheaf_task_count(sheaf_run_workflow(run)); task++)
        write_row(out, run, task);
}

/* --task */

static int write_words(struct sheaf_ctx *ctx, struct sheaf_output *out, const struct call *call,
                       struct sheaf_run *run)
{
    uint32_t count = sheaf_task_count(sheaf_run_workflow(run));
    SHEAF_AUTOFREE bool *chosen = choose_tasks(ctx, run, call, count);
    if (!chosen)
        return -1;
    for (uint32_t task = 0; task < count; task++)
        if (chosen[task])
            sheaf_output_printf(out, "%s\n", sheaf_state_name(sheaf_run_result(run, task)->state));
    return 0;
}

static int write_status(struct sheaf_ctx *ctx, const struct call *call, struct sheaf_run *run)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (!out)
        return -1;
    int result = 0;
    if (flag_value(call, "task"))
        result = write_words(ctx, out, call, run);
    else if (flag_value(call, "json"))
        write_json(out, run);
    else if (flag_value(call, "tasks"))
        write_tasks(out, run);
    else if (flag_value(call, "watch"))
        result = watch(ctx, out, run);
    else
        result = write_summary(ctx, out, run, sheaf_run_wait(run), false);
    return sheaf_output_close(out) < 0 ? -1 : result;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    if (flag_value(call, "json") && flag_value(call, "tasks"))
        return sheaf_fail(ctx, "give --json or --tasks, not both");
    if (flag_value(call, "watch") && (flag_value(call, "json") || flag_value(call, "tasks")))
        return sheaf_fail(ctx, "--watch is for people, and goes with neither --json nor --tasks");
    if (flag_value(call, "task") &&
        (flag_value(call, "json") || flag_value(call, "tasks") || flag_value(call, "watch")))
        return sheaf_fail(ctx, "--task gives one word, and goes with no other form");
    struct sheaf_run *opened =
        flag_value(call, "task") ? open_run_of_tasks(ctx, call) : open_run(ctx, call);
    int result = opened ? write_status(ctx, call, opened) : -1;
    sheaf_run_close(opened);
    return result;
}

static const struct flag flags[] = {
    {"json", 0, NULL, "Write the counts as JSON"},
    {"tasks", 0, NULL, "Write a TSV of every task's result and resources"},
    {"task", 0, "ID", "Write only its state: pending, running, done, failed or blocked"},
    {"watch", 0, NULL, "Keep showing it, by kind, until the run ends"},
    {0},
};

const struct command status_command = {
    .name = "status",
    .operands = "[INPUT]",
    .summary = "Show how far a run has come, what failed, and the time left",
    .examples =
        "sheaf status\nsheaf status -d runs/monday --json\nsheaf status --tasks > tasks.tsv\n",
    .most_operands = 1,
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .flags = flags,
    .run = run,
};

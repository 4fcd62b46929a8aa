/* sheaf status: how far a run has come, and what failed. */
#include "cli/directory.h"
#include "cli/summary.h"
#include "cli/task_table.h"
#include "core/base/system.h"
#include "engine/rundir/owner.h"
#include <math.h>

/* At the pace of the runners that follow the present plan; negative if it is too early to say. */
static double estimate_time_left(const struct run *run)
{
    struct workload work = {0};
    int64_t began = INT64_MAX;
    for (uint32_t task = 0; task < run->count; task++) {
        const struct result *result = &run->results[task];
        if (sheaf_job_of(run->plan, task) == SHEAF_NONE)
            continue;
        if (result->state == TASK_DONE || result->state == TASK_FAILED) {
            work.finished += task_weight(run, task);
            began = result->start < began ? result->start : began;
        } else if (result->state != TASK_BLOCKED) {
            work.left += task_weight(run, task);
        }
    }
    return time_left(&work, fmax(0, (double)(wall_clock() - began) / MICROSECONDS));
}

static int write_json(struct sheaf_output *out, const struct run *run, const struct tally *tally,
                      const struct overview *overview)
{
    sheaf_output_printf(
        out,
        "{\"tasks\": {\"total\": %u, \"done\": %u, \"failed\": %u, \"blocked\": %u, "
        "\"running\": %u, \"pending\": %u}, \"jobs\": {\"total\": %u}",
        tally->total, tally->done, tally->failed, tally->blocked, tally->running, tally->pending,
        sheaf_job_count(run->plan));
    int result = overview_write_json(overview, run, out);
    sheaf_output_text(out, "}\n");
    return result;
}

static void write_state(struct sheaf_output *out, const struct run *run, const struct tally *tally,
                        const struct owner *owner, const struct overview *overview)
{
    bool has_workers = tally->pending + tally->running > 0 &&
                       (census_live(&overview->census) > 0 || overview->unanswered);
    if (owner->state == OWNER_NONE && !has_workers) {
        sheaf_output_text(out, tally->pending  ? "stopped; the same sheaf run resumes it\n"
                               : tally->failed ? "ended with failures\n"
                                               : "finished\n");
        return;
    }
    if (has_workers)
        sheaf_output_text(out, overview->census.running ? "running on " : "submitted to ");
    else
        sheaf_output_printf(out, "running, as pid %ld on ", owner->pid);
    write_printable(out, has_workers ? overview->campaign->executor_name : owner->host);
    double left = estimate_time_left(run);
    if (left >= 0 && (!has_workers || overview->census.running > 0))
        sheaf_output_printf(out, "; about %s left", sheaf_show_duration(ceil(left)).text);
    sheaf_output_text(out, "\n");
}

static int write_summary(struct sheaf_output *out, const struct run *run, const struct tally *tally,
                         const struct overview *overview)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    struct owner owner;
    describe_tally(tally, &text);
    sheaf_text_add(&text, "\n");
    if (owner_find(run->ctx, run->path, &owner) < 0 ||
        overview_describe(overview, run, &text) < 0 || describe_failures(run, "\n", &text) < 0 ||
        !sheaf_text_get(run->ctx, &text))
        return -1;
    write_printable(out, run->flow->source);
    sheaf_output_text(out, " in ");
    write_printable(out, run->path);
    sheaf_output_text(out, ": ");
    write_state(out, run, tally, &owner, overview);
    sheaf_output_text(out, text.data);
    return 0;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    if (flag_value(call, "json") && flag_value(call, "tasks"))
        return sheaf_fail(ctx, "give --json or --tasks, not both");
    SHEAF_AUTOFREE char *path = directory_of_call(ctx, call);
    struct tally tally;
    struct overview overview = {0};
    struct run *inspected = path ? inspect_run_and_workers(ctx, path, &tally, &overview) : NULL;
    struct sheaf_output *out = inspected ? sheaf_output_open(ctx, "-") : NULL;
    int result = out ? 0 : -1;
    if (out && flag_value(call, "json"))
        result = write_json(out, inspected, &tally, &overview);
    else if (out && flag_value(call, "tasks"))
        write_task_table(out, inspected);
    else if (out)
        result = write_summary(out, inspected, &tally, &overview);
    if (out && sheaf_output_close(out) < 0)
        result = -1;
    overview_free(&overview);
    run_free(inspected);
    return result;
}

static const struct flag flags[] = {
    {"json", 0, NULL, "Write the counts as JSON"},
    {"tasks", 0, NULL, "Write a TSV of every task's result and resources"},
    {0},
};

const struct command status_command = {
    .name = "status",
    .summary = "Show how far a run has come, what failed, and the time left",
    .examples =
        "sheaf status\nsheaf status -d runs/monday --json\nsheaf status --tasks > tasks.tsv\n",
    .takes = TAKES_DIRECTORY,
    .flags = flags,
    .run = run,
};

/* Whole runs on an executor, with real workers, as `sheaf run` would make them. */
#include "cli/kit/check/executor_runs.h"
#include "engine/kinds/executor.h"
#include <errno.h>
#include <sheaf/run.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUN "run"
enum { PAUSE = 100000 };

struct step {
    const char *command;
    int parent; /* an earlier step, or -1 */
};

struct scenario {
    struct step steps[5]; /* then {0} */
    const char *job_time; /* or NULL */
    int (*play)(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow);
};

/* Tasks leave their marks in the file "ran". */
static int expect_marks(struct sheaf_ctx *ctx, const char *expected)
{
    char marks[64] = "";
    FILE *file = fopen("ran", "re");
    if (file) {
        marks[fread(marks, 1, sizeof marks - 1, file)] = '\0';
        fclose(file);
    }
    if (strcmp(marks, expected) != 0)
        return sheaf_fail(ctx, "the tasks wrote \"%s\", not \"%s\"", marks, expected);
    return 0;
}

static struct sheaf_run *start(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                               bool detach)
{
    struct sheaf_run_options options = {.size = sizeof options, .directory = RUN, .detach = detach};
    return sheaf_run_start(ctx, flow, &options);
}

static int await_outcome(struct sheaf_ctx *ctx, struct sheaf_run *run, enum sheaf_outcome expected)
{
    for (int idle = 0; run && idle < JOB_PATIENCE_SECONDS;) {
        const struct sheaf_event *event = sheaf_run_next(run, 1);
        if (!event)
            return -1;
        if (event->type == SHEAF_EVENT_END)
            return event->outcome == expected ? 0 : sheaf_fail(ctx, "the run ended too soon");
        idle += event->type == SHEAF_EVENT_IDLE;
    }
    return sheaf_fail(ctx, "the run did not end in %d seconds", JOB_PATIENCE_SECONDS);
}

static int run_through(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t done,
                       const char *marks)
{
    struct sheaf_run *run = start(ctx, flow, false);
    int result = await_outcome(ctx, run, SHEAF_RUN_ENDED);
    if (result == 0 && sheaf_run_counts(run)->done != done)
        result = sheaf_fail(ctx, "%u tasks are done, not %u", sheaf_run_counts(run)->done, done);
    sheaf_run_close(run);
    return result < 0 ? -1 : expect_marks(ctx, marks);
}

static int play_graph(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    setenv("CHECKED_TEXT", "a '$b\"", true);
    return run_through(ctx, flow, 2, "a '$b\"-b");
}

static int play_second_try(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    return run_through(ctx, flow, 2, "abb");
}

static int play_cancelling(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    struct sheaf_run *run = start(ctx, flow, true);
    int result = await_outcome(ctx, run, SHEAF_RUN_DETACHED);
    sheaf_run_close(run);
    for (int i = 0; result == 0 && access("ran", F_OK) < 0; i++, usleep(PAUSE))
        if (i == JOB_PATIENCE_SECONDS * 10)
            return sheaf_fail(ctx, "no task started in %d seconds", JOB_PATIENCE_SECONDS);
    if (result < 0)
        return -1;

    run = start(ctx, flow, true);
    result = await_outcome(ctx, run, SHEAF_RUN_DETACHED);
    sheaf_run_close(run);
    int had_workers = result < 0 ? -1 : sheaf_run_cancel_at(ctx, RUN);
    if (had_workers <= 0)
        return sheaf_fail(ctx, "there was no worker to cancel");
    /* A task that still lives would answer. */
    if (mkdir("cancelled", 0777) < 0)
        return sheaf_fail_system(ctx, errno, "cannot make a directory");
    usleep(5 * PAUSE);
    return expect_marks(ctx, "a");
}

#define ONCE "printf b >>ran; mkdir tried || exit 0; "

static const struct scenario scenarios[] = {
    [RUN_GRAPH] = {{{"printf %s- \"$CHECKED_TEXT\" >>ran", -1},
                    {"printf b >>ran", 0},
                    {"false", 0},
                    {"printf never >>ran", 2}},
                   NULL,
                   play_graph},
    /* A task's parent is a shepherd, whose parent is the worker. */
    [RUN_KILLED] = {{{"printf a >>ran", -1},
                     {ONCE "set -- $(cat /proc/$PPID/stat); kill -KILL $4; sleep 100", 0}},
                    NULL,
                    play_second_try},
    [RUN_LATE] = {{{"printf a >>ran", -1}, {ONCE "sleep 100", 0}}, "3s", play_second_try},
    [RUN_CANCELLED] = {{{"printf a >>ran; for i in $(seq 1500); do "
                         "test -e cancelled && break; sleep 0.1; done; printf b >>ran",
                         -1}},
                       NULL,
                       play_cancelling},
};

/* So that the checks take seconds, whatever the site's pace. */
static int choose_settings(const struct subject *subject, const struct scenario *scenario)
{
    const char *const chosen[][3] = {
        {"plugins", "executor", subject->name},
        {"plugins", "clusterer", "whole"},
        {"run", "slots", "1"},
        {"run", "retries", "0"},
        {"dispatch", "poll", "1s"},
        {"dispatch", "standbys", "0"},
        {"run", "job_time", scenario->job_time ? scenario->job_time : "5m"},
    };
    for (size_t i = 0; i < SHEAF_COUNT_OF(chosen); i++)
        if (sheaf_host_set(subject->ctx, chosen[i][0], chosen[i][1], chosen[i][2],
                           "plugins check") < 0)
            return -1;
    return 0;
}

static struct sheaf_workflow *build(struct sheaf_ctx *ctx, const struct step *steps)
{
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "the check");
    for (uint32_t i = 0; flow && steps[i].command; i++) {
        uint32_t task = sheaf_task_add(flow, sheaf_show_integer(i).text, 0);
        sheaf_task_set_text(flow, task, SHEAF_TASK_COMMAND, steps[i].command);
        if (steps[i].parent >= 0)
            sheaf_edge_add(flow, (uint32_t)steps[i].parent, task);
    }
    return flow;
}

int check_run(const struct subject *subject)
{
    struct sheaf_ctx *ctx = subject->ctx;
    const struct scenario *scenario = &scenarios[subject->variant];
    if (!executor_has_workers(subject->plugin) || !subject->may_submit)
        return CHECK_NOT_APPLICABLE;
    SHEAF_AUTOFREE char *directory =
        sheaf_asprintf(ctx, "%s/run-%d", subject->scratch, subject->variant);
    if (!directory || mkdir(directory, 0777) < 0 || chdir(directory) < 0)
        return sheaf_fail_system(ctx, errno, "cannot make a temporary directory");
    struct sheaf_workflow *flow = build(ctx, scenario->steps);
    int result = flow && sheaf_workflow_finish(flow) == 0 && choose_settings(subject, scenario) == 0
                     ? scenario->play(ctx, flow)
                     : -1;
    if (result < 0) {
        struct isolated cause;
        context_adopt_failure(context_isolate(&cause, ctx), ctx);
        sheaf_run_cancel_at(ctx, RUN);
        sheaf_recover(ctx);
        context_adopt_failure(ctx, &cause.ctx);
    }
    sheaf_workflow_free(flow);
    return result;
}

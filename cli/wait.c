/* sheaf wait: block until a run ends, or some of its tasks. */
#include "cli/cli.h"
#include "cli/summary.h"
#include <signal.h>
#include <stdio.h>
#include <string.h>

static int wait_for_run(struct sheaf_ctx *ctx, struct sheaf_run *run)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (sheaf_run_attend(run) < 0 || sheaf_run_wait(run) < 0 ||
        describe_failures(ctx, run, "sheaf: ", &text) < 0)
        return -1;
    int status = sheaf_run_exit_status(run);
    sheaf_text_add(&text, "sheaf: ");
    describe_counts(sheaf_run_counts(run), &text);
    if (!sheaf_text_get(ctx, &text))
        return -1;
    fprintf(stderr, "%s%s\n", text.data, status > EXIT_TASK_FAILED ? "; it was stopped" : "");
    return status;
}

/* Moves *next past the chosen tasks that have ended. */
static bool all_have_ended(struct sheaf_run *run, const bool *chosen, uint32_t count,
                           uint32_t *next)
{
    while (*next < count && (!chosen[*next] || sheaf_run_result(run, *next)->state > SHEAF_RUNNING))
        ++*next;
    return *next == count;
}

static int sum_up(struct sheaf_run *run, const bool *chosen, uint32_t count)
{
    enum { MOST_NAMED = 10 };
    int status = EXIT_SUCCESS;
    for (uint32_t task = 0, named = 0; task < count; task++) {
        const struct sheaf_result *result = sheaf_run_result(run, task);
        if (!chosen[task] || result->state == SHEAF_DONE)
            continue;
        bool has_ended = result->state > SHEAF_RUNNING;
        status = !has_ended ? EXIT_SIGNAL_BASE + SIGTERM : status ? status : EXIT_TASK_FAILED;
        SHEAF_AUTOTEXT struct sheaf_text text = {0};
        sheaf_text_add(&text, result->state == SHEAF_FAILED ? "failed: "
                              : has_ended                   ? "is blocked"
                                          : "has not ended, but the run was stopped");
        if (result->state == SHEAF_FAILED)
            sheaf_result_describe(result, &text);
        if (named++ < MOST_NAMED && !text.failed)
            say("task %s %s", sheaf_run_task_id(run, task), text.data);
    }
    return status;
}

static int wait_for_tasks(struct sheaf_run *run, const bool *chosen, uint32_t count)
{
    const double pause = 0.02;
    uint32_t next = 0;
    if (!all_have_ended(run, chosen, count, &next) && sheaf_run_attend(run) < 0)
        return -1;
    while (!all_have_ended(run, chosen, count, &next)) {
        const struct sheaf_event *event = sheaf_run_next(run, pause);
        if (!event)
            return -1;
        if (event->type == SHEAF_EVENT_END)
            break;
    }
    return sum_up(run, chosen, count);
}

static int refuse_own_task(struct sheaf_ctx *ctx, const struct sheaf_run *run, const bool *chosen)
{
    const char *enclosing = getenv("SHEAF_RUN"), *id = getenv("SHEAF_TASK_ID");
    SHEAF_AUTOFREE char *path = realpath(sheaf_run_directory(run), NULL);
    bool is_within = enclosing && id && path && strcmp(enclosing, path) == 0;
    uint32_t task = is_within ? sheaf_task_find(sheaf_run_workflow(run), id) : SHEAF_NONE;
    return task != SHEAF_NONE && chosen[task]
               ? sheaf_fail(ctx, "task \"%s\" would wait for itself", id)
               : 0;
}

static int wait_for(struct sheaf_ctx *ctx, struct sheaf_run *run, char *const *patterns)
{
    const struct sheaf_workflow *flow = sheaf_run_workflow(run);
    uint32_t count = sheaf_task_count(flow);
    SHEAF_AUTOFREE bool *chosen = sheaf_alloc(ctx, count, sizeof *chosen);
    if (!chosen)
        return -1;
    if (!*patterns && sheaf_run_choose_own(run, chosen) < 0)
        return wait_for_run(ctx, run);
    for (; *patterns; patterns++) {
        int64_t found = sheaf_workflow_choose(flow, *patterns, chosen);
        if (found <= 0)
            return found < 0 ? -1
                             : sheaf_fail(ctx, "%s has no task \"%s\"", sheaf_run_directory(run),
                                          *patterns);
    }
    return refuse_own_task(ctx, run, chosen) < 0 ? -1 : wait_for_tasks(run, chosen, count);
}

/* Unless -d names the run, the first operand does if there is a run of such an input. */
static char *find_run(struct sheaf_ctx *ctx, const struct call *call, bool *has_input)
{
    *has_input = call->operand_count > 0 && !flag_value(call, "directory");
    char *directory = *has_input ? chosen_run(ctx, call) : NULL;
    if (directory)
        return directory;
    sheaf_recover(ctx);
    *has_input = false;
    return run_at_hand(ctx, call);
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    bool has_input;
    SHEAF_AUTOFREE char *directory = find_run(ctx, call, &has_input);
    struct sheaf_run *opened = directory ? sheaf_run_open(ctx, directory) : NULL;
    int status = opened ? wait_for(ctx, opened, call->operands + has_input) : -1;
    sheaf_run_close(opened);
    return status;
}

const struct command wait_command = {
    .name = "wait",
    .operands = "[INPUT] [TASKS...]",
    .summary = "Wait until a run ends, or some of its tasks, and exit as sheaf run would",
    .examples = "sheaf wait && sheaf results > all.csv\nsheaf wait -d q b\n",
    .most_operands = -1,
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .run = run,
};

/* sheaf wait: block until a run ends. */
#include "cli/cli.h"
#include "cli/summary.h"
#include <stdio.h>

static int wait_for_run(struct sheaf_ctx *ctx, struct sheaf_run *run)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (sheaf_run_follow(run) < 0 || sheaf_run_wait(run) < 0 ||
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

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    struct sheaf_run *opened = open_run(ctx, call);
    int status = opened ? wait_for_run(ctx, opened) : -1;
    sheaf_run_close(opened);
    return status;
}

const struct command wait_command = {
    .name = "wait",
    .operands = "[INPUT]",
    .summary = "Wait until a run ends, and exit as sheaf run would",
    .examples = "sheaf wait && sheaf results > all.csv\n",
    .most_operands = 1,
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .run = run,
};

/* sheaf cancel: stop a run, keeping what it has finished. */
#include "cli/cli.h"

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    SHEAF_AUTOFREE char *path = chosen_run(ctx, call);
    int stopped = path ? sheaf_run_cancel_at(ctx, path) : -1;
    if (stopped < 0)
        return -1;
    say(stopped ? "%s is stopped; the same sheaf run resumes it" : "%s was not running", path);
    return EXIT_SUCCESS;
}

const struct command cancel_command = {
    .name = "cancel",
    .operands = "[INPUT]",
    .summary = "Stop a run and its scheduler jobs, keeping what is done",
    .examples = "sheaf cancel\nsheaf cancel -d runs/monday\n",
    .most_operands = 1,
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .run = run,
};

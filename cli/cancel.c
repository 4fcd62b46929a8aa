/* sheaf cancel: stop a run, keeping what it has finished. */
#include "cli/cli.h"

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    const char *given = flag_value(call, "directory");
    SHEAF_AUTOFREE char *path = given ? sheaf_strdup(ctx, given) : sheaf_run_latest(ctx);
    int stopped = path ? sheaf_run_cancel_at(ctx, path) : -1;
    if (stopped < 0)
        return -1;
    say(stopped ? "%s is stopped; the same sheaf run resumes it" : "%s was not running", path);
    return EXIT_SUCCESS;
}

const struct command cancel_command = {
    .name = "cancel",
    .summary = "Stop a run and its scheduler jobs, keeping what is done",
    .examples = "sheaf cancel\nsheaf cancel -d runs/monday\n",
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .run = run,
};

/* sheaf open: make a run for tasks to be added to. */
#include "cli/answer.h"
#include <string.h>

static bool gives_settings(const struct call *call)
{
    for (size_t i = 0; i < call->given_count; i++) {
        const char *name = call->given[i].flag->name;
        if (strcmp(name, "directory") != 0 && strcmp(name, "take-over") != 0 &&
            strcmp(name, "retry-failed") != 0)
            return true;
    }
    return false;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    struct sheaf_run_options options = {.size = sizeof options,
                                        .directory = flag_value(call, "directory"),
                                        .fresh = flag_value(call, "fresh"),
                                        .take_over = flag_value(call, "take-over"),
                                        .retry_failed = flag_value(call, "retry-failed"),
                                        .keep_settings = !gives_settings(call)};
    SHEAF_AUTOFREE char *directory =
        refuse_flags_of_plans(ctx, call) < 0 ? NULL : sheaf_run_create(ctx, &options);
    if (directory && !options.directory)
        say("opened %s", directory);
    return directory ? EXIT_SUCCESS : -1;
}

static const struct flag flags[] = {
    {"fresh", 0, NULL, "Forget earlier results and start over"},
    {"retry-failed", 0, NULL, "Run again the added tasks that have failed"},
    {"take-over", 0, NULL, "Take the run from an owner on another host that has gone"},
    {0},
};

const struct command open_command = {
    .name = "open",
    .operands = "",
    .summary = "Make an empty run with these settings, for sheaf add",
    .examples = "sheaf open -d q --executor slurm -j 50\nsheaf open -d q --retry-failed\n",
    .takes = TAKES_SETTINGS | TAKES_DIRECTORY,
    .flags = flags,
    .refused = flags_of_plans,
    .run = run,
};

/* sheaf cancel: stop a run or some of its tasks, keeping what has finished. */
#include "cli/cli.h"

static int withdraw(struct sheaf_ctx *ctx, const struct call *call, struct sheaf_run *run)
{
    uint32_t count = sheaf_task_count(sheaf_run_workflow(run));
    SHEAF_AUTOFREE bool *chosen = choose_tasks(ctx, run, call, count);
    int64_t ended = chosen ? sheaf_run_withdraw(run, chosen) : -1;
    if (ended > 0)
        say("cancelled %s task%s", sheaf_show_count((uint64_t)ended).text, ended == 1 ? "" : "s");
    else if (ended == 0)
        say("nothing to cancel: each of those tasks has ended");
    return ended < 0 ? -1 : EXIT_SUCCESS;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    if (flag_value(call, "task")) {
        struct sheaf_run *opened = open_run_of_tasks(ctx, call);
        int status = opened ? withdraw(ctx, call, opened) : -1;
        sheaf_run_close(opened);
        return status;
    }
    SHEAF_AUTOFREE char *path = chosen_run(ctx, call);
    int stopped = path ? sheaf_run_cancel_at(ctx, path) : -1;
    if (stopped < 0)
        return -1;
    say(stopped ? "%s is stopped; the same sheaf run resumes it, or sheaf open if it has no input"
                : "%s was not running",
        path);
    return EXIT_SUCCESS;
}

static const struct flag flags[] = {
    {"task", 0, "TASKS", "Only withdraw or end these: an id, a glob or NAME=VALUE; may repeat"},
    {0},
};

const struct command cancel_command = {
    .name = "cancel",
    .operands = "[INPUT]",
    .summary = "Stop a run and its scheduler jobs, keeping what is done",
    .examples = "sheaf cancel\nsheaf cancel -d runs/monday\nsheaf cancel -d q --task 17\n",
    .most_operands = 1,
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .flags = flags,
    .run = run,
};

/* sheaf run: plan what is left to do, do it, and wait. */
#include "cli/cli.h"
#include "cli/signals.h"
#include "cli/stream.h"
#include "cli/watch.h"

static _Atomic(struct sheaf_run *) current;

static void stop(void)
{
    struct sheaf_run *run = current;
    if (run)
        sheaf_run_stop(run);
}

static int preview(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_run_options *options)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    int has_work = out ? sheaf_run_preview(ctx, flow, options, out) : -1;
    if (has_work < 0) {
        sheaf_output_discard(out);
        return -1;
    }
    if (!has_work)
        say("nothing to do");
    return sheaf_output_close(out);
}

static int start_and_watch(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                           const struct sheaf_run_options *options, bool quiet)
{
    stop_signals_catch(stop, 0);
    suspend_signal_catch();
    struct sheaf_run *run = sheaf_run_start(ctx, flow, options);
    current = run;
    if (stop_signal())
        stop();
    int status = run ? watch_run(ctx, run, quiet) : -1;
    current = NULL;
    sheaf_run_close(run);
    /* A signal can cut a call to the scheduler short. */
    if (status < 0 && stop_signal()) {
        say("%s", sheaf_error(ctx));
        return EXIT_SIGNAL_BASE + stop_signal();
    }
    return status;
}

static int run_workflow(struct sheaf_ctx *ctx, const struct call *call,
                        const struct sheaf_workflow *flow, const char *directory)
{
    SHEAF_AUTOFREE const char **rerun = flag_values(ctx, call, "rerun");
    SHEAF_AUTOFREE const char **only = flag_values(ctx, call, "only");
    SHEAF_AUTOFREE const char **skip = flag_values(ctx, call, "skip");
    if (!rerun || !only || !skip)
        return -1;
    if (sheaf_task_count(flow) == 0 && !*rerun) {
        say("%s holds no tasks: nothing to do", sheaf_workflow_source(flow));
        return EXIT_SUCCESS;
    }
    struct sheaf_run_options options = {.size = sizeof options,
                                        .directory = directory,
                                        .rerun = rerun,
                                        .only = only,
                                        .skip = skip,
                                        .fresh = flag_value(call, "fresh"),
                                        .take_over = flag_value(call, "take-over"),
                                        .detach = flag_value(call, "detach")};
    if (flag_value(call, "dry-run"))
        return preview(ctx, flow, &options);
    return start_and_watch(ctx, flow, &options, flag_value(call, "quiet"));
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    if (flag_value(call, "stream"))
        return run_stream(ctx, call);
    SHEAF_AUTOFREE char *directory = NULL;
    struct sheaf_workflow *flow = read_input_to_run(ctx, call, &directory);
    int status = flow ? run_workflow(ctx, call, flow, directory) : -1;
    sheaf_workflow_free(flow);
    return status;
}

static const struct flag flags[] = {
    {"quiet", 'q', NULL, "Send task output only to the log"},
    {"keep-going", 0, NULL, "After a failure, run all that does not depend on it (the default)"},
    {"rerun", 0, "TASKS",
     "Run these and their descendants again: an id, a glob or NAME=VALUE; may repeat"},
    {"only", 0, "TASKS", "Run only these, and what they need; may repeat"},
    {"skip", 0, "TASKS", "Leave these and their descendants pending; may repeat"},
    {"fresh", 0, NULL, "Forget earlier results and start over"},
    {"detach", 0, NULL, "Return once the jobs are submitted"},
    {"stream", 0, NULL, "Start tasks as the lines of the input come, until it ends"},
    {"dry-run", 0, NULL, "Show what would be submitted or run, and why, and change nothing"},
    {"take-over", 0, NULL, "Take the run from an owner on another host that has gone"},
    {0},
};

const struct command run_command = {
    .name = "run",
    .operands = "INPUT | COMMAND ::: VALUE...",
    .summary = "Plan, run and wait; the same command again resumes",
    .examples = "sheaf run commands.txt -j 8\n"
                "sheaf run 'gzip {}' ::: *.txt\n"
                "sheaf run files.txt --command 'gzip -9 {}' --retries 2\n"
                "sheaf run variants.steps --each samples.csv --only sample=s3\n"
                "sheaf run 1:1000 --command './simulate {i} {rate}' --with rate=1,5\n"
                "sheaf run commands.txt --executor slurm,partition=short --detach\n",
    .most_operands = -1,
    .takes = TAKES_INPUT | TAKES_SETTINGS | TAKES_DIRECTORY,
    .flags = flags,
    .run = run,
};

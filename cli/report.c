/* sheaf report: one page on where a run's time went. */
#include "cli/cli.h"
#include <unistd.h>

int trace_run(struct sheaf_ctx *ctx, const char *directory, const char *format, const char *output)
{
    struct sheaf_listener listener = {.size = sizeof listener, .threads = 1};
    struct sheaf_trace_writer *writer = sheaf_trace_writer_new(ctx, output, format, &listener);
    struct sheaf_run *run = writer ? sheaf_run_open(ctx, directory) : NULL;
    int result = run ? sheaf_run_trace(run, &listener) : -1;
    sheaf_run_close(run);
    sheaf_trace_writer_free(writer);
    return result;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    const char *output = flag_value(call, "output");
    if (!output && isatty(STDOUT_FILENO))
        return sheaf_fail(ctx, "the report is a web page: name a file for it, as in -o run.html");
    SHEAF_AUTOFREE char *directory = chosen_run(ctx, call);
    return directory ? trace_run(ctx, directory, "html", output ? output : "-") : -1;
}

static const struct flag flags[] = {
    {"output", 'o', "FILE", "Write to a file instead of stdout"},
    {0},
};

const struct command report_command = {
    .name = "report",
    .operands = "[INPUT]",
    .summary = "Write a web page on where a run's time went, and what to change",
    .examples = "sheaf report -o run.html\n"
                "sheaf report -d my-run -o run.html\n",
    .most_operands = 1,
    .takes = TAKES_DIRECTORY,
    .heeds = HEEDS_WHAT_IT_USES,
    .flags = flags,
    .run = run,
};

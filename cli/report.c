/* sheaf report: one page on where a run's time went. */
#include "cli/directory.h"
#include "cli/trace.h"
#include <unistd.h>

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    const char *output = flag_value(call, "output");
    if (!output && isatty(STDOUT_FILENO))
        return sheaf_fail(ctx, "the report is a web page: name a file for it, as in -o run.html");
    SHEAF_AUTOFREE char *directory = directory_of_call(ctx, call);
    return directory ? trace_directory(ctx, directory, "html", output ? output : "-") : -1;
}

static const struct flag flags[] = {
    {"output", 'o', "FILE", "Write to a file instead of stdout"},
    {0},
};

const struct command report_command = {
    .name = "report",
    .operands = "",
    .summary = "Write a web page on where a run's time went, and what to change",
    .examples = "sheaf report -o run.html\n"
                "sheaf report -d my-run -o run.html\n",
    .takes = TAKES_DIRECTORY,
    .flags = flags,
    .run = run,
};

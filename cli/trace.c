/* sheaf trace: decode or convert a trace, or a run directory. */
#include "cli/cli.h"
#include <string.h>
#include <sys/stat.h>

static int trace_file(struct sheaf_ctx *ctx, const struct call *call, const char *format,
                      const char *output, uint32_t threads)
{
    struct sheaf_listener listener = {.size = sizeof listener, .threads = threads};
    struct sheaf_trace_writer *writer = sheaf_trace_writer_new(ctx, output, format, &listener);
    int result =
        writer ? sheaf_trace_read(ctx, call->operands[0], flag_value(call, "from"), &listener) : -1;
    sheaf_trace_writer_free(writer);
    return result;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    const char *input = call->operands[0], *threads = flag_value(call, "threads");
    const char *format = flag_value(call, "to"), *output = flag_value(call, "output");
    output = output ? output : "-";
    int64_t count = 0;
    if (threads &&
        (!sheaf_parse_integer(threads, &count) || count < 1 || count > SHEAF_MAX_THREADS))
        return sheaf_fail(ctx, "--threads: \"%s\" is not a number from 1 to %d", threads,
                          SHEAF_MAX_THREADS);
    struct stat file;
    if (strcmp(input, "-") == 0 || stat(input, &file) < 0 || !S_ISDIR(file.st_mode))
        return trace_file(ctx, call, format, output, (uint32_t)count);
    const char *from = flag_value(call, "from");
    if (from && *from)
        return sheaf_fail(ctx, "%s is a directory, so --from does not apply", input);
    return trace_run(ctx, input, format, output);
}

static const struct flag flags[] = {
    {"from", 0, "FORMAT", "Read this format; by default the first bytes tell"},
    {"to", 0, "FORMAT", "Write this format: tsv (the default), chrome, html, native or packets"},
    {"output", 'o', "FILE", "Write to a file instead of stdout"},
    {"threads", 'j', "N", "Decode on this many threads; by default one for each processor"},
    {0},
};

const struct command trace_command = {
    .name = "trace",
    .operands = "FILE|DIRECTORY",
    .summary = "Decode or convert a trace, or a run's timelines",
    .examples =
        "sheaf trace trace.db --to html -o trace.html\n"
        "sheaf trace reply.bin --from packets,compression=1,count=256 --to native -o t.sheaf\n"
        "sheaf trace my-run --to chrome -o perfetto.json\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = flags,
    .run = run,
};

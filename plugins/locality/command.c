/* Blocks and hosts from a site's own script, which is given paths and prints their block map. */
#include "common/block_table.h"
#include <sheaf/command.h>
#include <string.h>

enum {
    LONGEST_BATCH = 64 << 10, /* bytes of paths; well inside any ARG_MAX */
    TIMED_OUT = 124,          /* statuses of timeout(1) and the shell */
    NOT_EXECUTABLE = 126,
};

/* timeout(1) ends all that the script started, and takes 0 for no limit. */
static void add_command(struct sheaf_ctx *ctx, struct sheaf_command *tool)
{
    SHEAF_COMMAND_ADD(tool, "timeout", "--kill-after=5");
    sheaf_command_addf(tool, "%llde-3",
                       (long long)(1000 * sheaf_option_real(ctx, "timeout") + 0.999));
    SHEAF_COMMAND_ADD(tool, "/bin/sh", "-c");
    sheaf_command_addf(tool, "%s \"$@\"", sheaf_option_text(ctx, "run"));
    SHEAF_COMMAND_ADD(tool, "sh");
}

/* Adds the paths of the batch that starts at `first`, and returns where it ends. */
static uint32_t add_paths(struct sheaf_ctx *ctx, struct sheaf_command *tool,
                          const char *const *paths, uint32_t first, uint32_t count)
{
    int64_t batch = sheaf_option_integer(ctx, "batch");
    size_t full = tool->words.length + LONGEST_BATCH;
    uint32_t end = first;
    for (; end < count && end - first < batch && tool->words.length < full; end++)
        sheaf_command_addf(tool, "%s%s", *paths[end] == '-' ? "./" : "",
                           paths[end]); /* not an option */
    return end;
}

static int fail_script(struct sheaf_ctx *ctx, struct sheaf_command *tool)
{
    const char *script = sheaf_option_text(ctx, "run");
    const char *errors = sheaf_trim(tool->errors.data), *last_line = strrchr(errors, '\n');
    errors = last_line ? last_line + 1 : errors;
    if (tool->status == SHEAF_COMMAND_MISSING || tool->status == NOT_EXECUTABLE)
        return sheaf_option_fail(ctx, "run", "%s", errors);
    if (tool->status == TIMED_OUT)
        return sheaf_fail_system(ctx, 0, "the locality script `%s` gave no answer in %s", script,
                                 sheaf_show_duration(sheaf_option_real(ctx, "timeout")).text);
    return sheaf_fail_system(ctx, 0, "the locality script `%s` exited with status %d%s%s", script,
                             tool->status, *errors ? ": " : "", errors);
}

static int locate(struct sheaf_ctx *ctx, const char *const *paths, uint32_t count,
                  struct sheaf_blocks *blocks)
{
    if (!sheaf_option_text(ctx, "run"))
        return sheaf_fail(ctx,
                          "locality \"command\" needs a script: --locality command,run=SCRIPT");
    for (uint32_t first = 0, end; first < count; first = end) {
        SHEAF_AUTOCOMMAND struct sheaf_command tool = {0};
        add_command(ctx, &tool);
        end = add_paths(ctx, &tool, paths, first, count);
        if (sheaf_command_run(ctx, &tool) < 0)
            return -1;
        if (tool.status != 0)
            return fail_script(ctx, &tool);
        struct sheaf_input *in = sheaf_input_memory(ctx, "the locality script's output",
                                                    tool.output.data, tool.output.length);
        if (block_table_read(ctx, in, paths, first, end, blocks) < 0)
            return -1;
    }
    return 0;
}

static const struct sheaf_option options[] = {
    {"run", SHEAF_TEXT, NULL,
     "A shell command that takes paths as arguments and prints their block map"},
    {"batch", SHEAF_COUNT, "1000", "The most paths in one call"},
    {"timeout", SHEAF_DURATION, "5m", "How long one call may take; 0 for no limit"},
    {0},
};
static const struct sheaf_locality ops = {.locate = locate};
SHEAF_LOCALITY(ops, .name = "command", .summary = "Ask a site's own script", .options = options);

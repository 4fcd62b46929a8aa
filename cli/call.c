/* Reading a parsed command line. */
#include "cli/cli.h"
#include <string.h>
#include <unistd.h>

const char *flag_value(const struct call *call, const char *name)
{
    for (size_t i = call->given_count; i-- > 0;)
        if (strcmp(call->given[i].flag->name, name) == 0)
            return call->given[i].value;
    return NULL;
}

const char **flag_values(struct sheaf_ctx *ctx, const struct call *call, const char *name)
{
    const char **values = sheaf_alloc(ctx, call->given_count + 1, sizeof *values);
    for (size_t i = 0, count = 0; values && i < call->given_count; i++)
        if (strcmp(call->given[i].flag->name, name) == 0)
            values[count++] = call->given[i].value;
    return values;
}

struct sheaf_workflow *read_input(struct sheaf_ctx *ctx, const struct call *call)
{
    const char *input = call->operands[0];
    SHEAF_AUTOFREE const char **with = flag_values(ctx, call, "with");
    SHEAF_AUTOFREE const char **each = flag_values(ctx, call, "each");
    struct sheaf_read_options options = {.size = sizeof options,
                                         .format = flag_value(call, "from"),
                                         .command = flag_value(call, "command"),
                                         .with = with,
                                         .each = each};
    struct sheaf_range range;
    bool guessed = options.format ? !*options.format : !sheaf_host_get(ctx, "plugins", "from");
    if (guessed && sheaf_parse_range(input, &range) && access(input, F_OK) < 0) {
        sheaf_fail_at(ctx, input, 0, "there is no such file; for a range, add --from range");
        return NULL;
    }
    return with && each ? sheaf_workflow_read_with(ctx, input, &options) : NULL;
}

struct sheaf_run *open_run(struct sheaf_ctx *ctx, const struct call *call)
{
    return sheaf_run_open(ctx, flag_value(call, "directory"));
}

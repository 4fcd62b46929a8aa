/* The kit for plugins' authors. `sheaf plugins new` and `sheaf plugins check` start it with their
 * own command line, so that no run has to carry its code. */
#include "cli/flags.h"
#include "cli/kit/kit.h"
#include "cli/plugins.h"
#include <string.h>

static int run_new(struct sheaf_ctx *ctx, struct sheaf_output *out, const struct call *call)
{
    if (call->operand_count != 3)
        return sheaf_fail(ctx, "plugins new needs KIND and NAME; see sheaf plugins --help");
    enum sheaf_kind kind = parse_kind(ctx, call->operands[1]);
    return kind ? plugins_new(ctx, out, kind, call->operands[2]) : -1;
}

static int run_check(struct sheaf_ctx *ctx, struct sheaf_output *out, const struct call *call)
{
    if (call->operand_count != 2)
        return sheaf_fail(ctx, "plugins check needs one FILE; see sheaf plugins --help");
    SHEAF_AUTOFREE const char **samples = flag_values(ctx, call, "sample");
    bool may_submit = flag_value(call, "submit");
    return samples ? plugins_check(ctx, out, call->operands[1], samples, may_submit) : -1;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    if (!plugins_command.helper(call))
        return plugins_command.run(ctx, call);
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (!out)
        return -1;
    bool is_new = strcmp(call->operands[0], "new") == 0;
    int status = is_new ? run_new(ctx, out, call) : run_check(ctx, out, call);
    if (status < 0) {
        sheaf_output_discard(out);
        return -1;
    }
    return sheaf_output_close(out) < 0 ? -1 : status;
}

int main(int argc, char **argv)
{
    struct command command = plugins_command;
    command.helper = NULL;
    command.run = run;
    return run_program((const struct command *const[]){&command, NULL}, argc, argv);
}

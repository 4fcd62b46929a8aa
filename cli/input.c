/* The INPUT of run, plan and compare. */
#include "cli/cli.h"
#include "engine/plan/formats.h"
#include <unistd.h>

struct sheaf_workflow *read_input(struct sheaf_ctx *ctx, const struct call *call)
{
    SHEAF_AUTOFREE const char **with = flag_values(ctx, call, "with");
    struct input_choice choice = {call->operands[0], flag_value(call, "from"),
                                  flag_value(call, "command"), with};
    struct sheaf_range range;
    if (!choice.format && sheaf_parse_range(choice.input, &range) &&
        access(choice.input, F_OK) < 0) {
        sheaf_fail_at(ctx, choice.input, 0, "there is no such file; for a range, add --from range");
        return NULL;
    }
    return with ? workflow_read(ctx, &choice) : NULL;
}

/* Writing a plan in the format that the caller or the settings choose. */
#include "engine/kinds/format.h"
#include "engine/settings/choices.h"
#include <sheaf/host.h>

int sheaf_plan_write(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, const char *format,
                     struct sheaf_output *out)
{
    struct choice choice = format_choice(ctx, "to", "--to", format);
    if (!choice.text)
        return sheaf_fail(ctx, "no format is chosen for the plan; name one, or set [plugins] to");
    return format_write(ctx, choice.text, choice.origin, plan, out);
}

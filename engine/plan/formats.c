#include "engine/plan/formats.h"
#include "core/kinds/format.h"
#include "engine/plan/template/template.h"
#include <string.h>

struct sheaf_workflow *workflow_read(struct sheaf_ctx *ctx, const struct input_choice *choice)
{
    static const char *const nothing[] = {NULL};
    const char *const *with = choice->with ? choice->with : nothing;
    struct sheaf_workflow *flow =
        workflow_new(ctx, strcmp(choice->input, "-") == 0 ? "stdin" : choice->input);
    if (!flow)
        return NULL;
    flow->bindings.replace_commands = choice->command != NULL;
    flow->bindings.command = choice->command;
    flow->bindings.wanted = choice->command || *with;
    if (format_read(ctx, choice->input, choice->format, flow) < 0 || workflow_finish(flow) < 0) {
        sheaf_workflow_free(flow);
        return NULL;
    }
    return flow->bindings.wanted ? template_apply(ctx, flow, choice->command, with) : flow;
}

struct sheaf_workflow *sheaf_workflow_read(struct sheaf_ctx *ctx, const char *input,
                                           const char *format)
{
    return workflow_read(ctx, &(struct input_choice){.input = input, .format = format});
}

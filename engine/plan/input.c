/* From an input, and a template if there is one, to a finished workflow. */
#include "core/model/workflow.h"
#include "engine/kinds/format.h"
#include "engine/plan/own_files.h"
#include "engine/plan/steps/pipeline.h"
#include "engine/plan/template/template.h"
#include "engine/settings/choices.h"
#include "engine/settings/settings.h"
#include <string.h>
#include <sys/param.h>

/* Scripts that have such a column must go on as they are. */
static void hint_at_files(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    for (uint32_t task = 0; flow->list[SHEAF_TASK_PROPERTIES].names && task < flow->count; task++) {
        if (sheaf_task_property(flow, task, "outputs")) {
            sheaf_note(
                ctx,
                "%s: the column \"outputs\" is only text; with --files time, tasks run again "
                "when their inputs change or their outputs are missing",
                flow->source);
            return;
        }
    }
}

static struct sheaf_workflow *read_and_fill(struct sheaf_ctx *ctx, const char *input,
                                            const struct sheaf_read_options *options)
{
    if (options->command && !options->command[strspn(options->command, " \t\n")]) {
        sheaf_fail(ctx, "--command is empty");
        return NULL;
    }
    struct sheaf_workflow *flow =
        sheaf_workflow_new(ctx, strcmp(input, "-") == 0 ? "stdin" : input);
    if (!flow)
        return NULL;
    bool has_each = options->each && *options->each;
    flow->bindings = (struct bindings){
        .command = options->command,
        .wanted = options->command || (options->with && *options->with) || has_each,
        .replace_commands = options->command != NULL,
        .heeds_files = has_each || files_setting(ctx) > SHEAF_FILES_IGNORE,
    };
    struct choice format = format_choice(ctx, "from", "--from", options->format);
    if (format_read(ctx, format.text, format.origin, input, flow) < 0 ||
        sheaf_workflow_finish(flow) < 0) {
        sheaf_workflow_free(flow);
        return NULL;
    }
    if (has_each || flow->bindings.are_steps)
        return pipeline_expand(flow, options);
    if (files_setting(ctx) < 0)
        hint_at_files(ctx, flow);
    if (options->command && !(flow = skip_own_files(ctx, flow)))
        return NULL;
    return template_apply(ctx, flow, options->command, options->with);
}

struct sheaf_workflow *sheaf_workflow_read_with(struct sheaf_ctx *ctx, const char *input,
                                                const struct sheaf_read_options *options)
{
    struct sheaf_read_options whole = {0};
    if (options && options->size == 0) {
        sheaf_fail(ctx, "the size of struct sheaf_read_options must be set");
        return NULL;
    }
    if (options)
        memcpy(&whole, options, MIN(options->size, sizeof whole));
    struct sheaf_workflow *flow = read_and_fill(ctx, input, &whole);
    if (!flow)
        return NULL;
    flow->input = sheaf_strdup(ctx, input);
    flow->template = whole.command ? sheaf_strdup(ctx, whole.command) : NULL;
    if (!sheaf_fault(ctx))
        return flow;
    sheaf_workflow_free(flow);
    return NULL;
}

struct sheaf_workflow *sheaf_workflow_read(struct sheaf_ctx *ctx, const char *input,
                                           const char *format)
{
    struct sheaf_read_options options = {.size = sizeof options, .format = format};
    return sheaf_workflow_read_with(ctx, input, &options);
}

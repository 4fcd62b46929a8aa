/* From an input, and a template if there is one, to a finished workflow. */
#include "core/model/workflow.h"
#include "engine/kinds/format.h"
#include "engine/plan/arguments.h"
#include "engine/plan/own_files.h"
#include "engine/plan/steps/pipeline.h"
#include "engine/plan/template/template.h"
#include "engine/settings/choices.h"
#include "engine/settings/run_names.h"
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

static bool has_any(const char *const *list)
{
    return list && *list;
}

/* Without an input, the template is one task or one step, which --with or --each multiplies. */
static int add_tasks(struct sheaf_workflow *flow, const char *input,
                     const struct sheaf_read_options *options)
{
    struct sheaf_ctx *ctx = flow->ctx;
    if (has_any(options->arguments))
        return input || has_any(options->each)
                   ? sheaf_fail(ctx, "values after ::: go with neither an input nor --each")
                   : arguments_read(flow, options->arguments);
    if (input) {
        struct choice format = format_choice(ctx, "from", "--from", options->format);
        if (options->bytes)
            return format_read_bytes(ctx, format.text, format.origin, options->bytes,
                                     options->length, flow);
        return format_read(ctx, format.text, format.origin, input, flow);
    }
    if (!options->command || !(has_any(options->with) || has_any(options->each)))
        return sheaf_fail(
            ctx, "there is no input; name one, or give a command with :::, --with or --each");
    return sheaf_task_add(flow, has_any(options->each) ? "task" : NULL, 1) == SHEAF_NONE ? -1 : 0;
}

static struct sheaf_workflow *read_source(struct sheaf_ctx *ctx, const char *input,
                                          const struct sheaf_read_options *options)
{
    const char *name = input && strcmp(input, "-") == 0 ? "stdin" : input;
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, name ? name : NO_INPUT);
    if (!flow)
        return NULL;
    bool has_each = has_any(options->each);
    flow->bindings = (struct bindings){
        .command = options->command,
        .wanted = options->command || has_any(options->with) || has_each,
        .replace_commands = options->command != NULL,
        .heeds_files = has_each || files_setting(ctx) > SHEAF_FILES_IGNORE,
        .has_other_shell = !shell_is_sh(ctx),
        .are_arguments = has_any(options->arguments),
    };
    if (add_tasks(flow, input, options) == 0 && sheaf_workflow_finish(flow) == 0)
        return flow;
    sheaf_workflow_free(flow);
    return NULL;
}

static int check_options(struct sheaf_ctx *ctx, const struct sheaf_read_options *options)
{
    if (options->command && !options->command[strspn(options->command, " \t\n")])
        return sheaf_fail(ctx, "--command is empty");
    if (options->values_per_task > 0 && (has_any(options->each) || !options->command))
        return sheaf_fail(ctx,
                          "-n needs a command to put the values in, and cannot go with --each");
    return 0;
}

static struct sheaf_workflow *read_and_fill(struct sheaf_ctx *ctx, const char *input,
                                            const struct sheaf_read_options *options)
{
    struct sheaf_workflow *flow =
        check_options(ctx, options) < 0 ? NULL : read_source(ctx, input, options);
    if (!flow)
        return NULL;
    if (has_any(options->each) || flow->bindings.are_steps)
        return pipeline_expand(flow, options);
    if (files_setting(ctx) < 0)
        hint_at_files(ctx, flow);
    if (options->command)
        flow = skip_own_files(ctx, flow);
    if (flow && options->values_per_task > 0)
        flow = arguments_group(flow, options->values_per_task, options->earlier);
    if (!flow || !flow->bindings.are_arguments)
        return flow ? template_apply(ctx, flow, options->command, options->with) : NULL;
    SHEAF_AUTOFREE char *template = arguments_template(ctx, options->command);
    if (template)
        return template_apply(ctx, flow, template, options->with);
    sheaf_workflow_free(flow);
    return NULL;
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
    flow->input = sheaf_strdup(ctx, input ? input : NO_INPUT);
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

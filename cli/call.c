/* Reading a parsed command line. */
#include "cli/cli.h"
#include <string.h>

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

int64_t flag_count(struct sheaf_ctx *ctx, const struct call *call, const char *name)
{
    const char *text = flag_value(call, name);
    int64_t count = 0;
    if (text && (!sheaf_parse_integer(text, &count) || count < 1 || count > INT32_MAX))
        return sheaf_fail(ctx, "--%s: \"%s\" is not a whole number from 1", name, text);
    return count;
}

bool setting_is_on(const struct sheaf_ctx *ctx, const char *key)
{
    bool value;
    return sheaf_parse_bool(sheaf_host_get(ctx, "run", key), &value) && value;
}

char *chosen_run(struct sheaf_ctx *ctx, const struct call *call)
{
    const char *given = flag_value(call, "directory");
    if (given && call->operand_count > 0) {
        sheaf_fail(ctx, "give -d or an input, not both");
        return NULL;
    }
    if (call->operand_count > 0)
        return sheaf_run_find(ctx, call->operands[0], NULL);
    return given ? sheaf_strdup(ctx, given) : sheaf_run_latest(ctx);
}

char *run_at_hand(struct sheaf_ctx *ctx, const struct call *call)
{
    const char *given = flag_value(call, "directory");
    if (!given)
        given = getenv("SHEAF_RUN");
    return given && *given ? sheaf_strdup(ctx, given) : sheaf_run_latest(ctx);
}

struct sheaf_run *open_run(struct sheaf_ctx *ctx, const struct call *call)
{
    SHEAF_AUTOFREE char *directory = chosen_run(ctx, call);
    return directory ? sheaf_run_open(ctx, directory) : NULL;
}

/* Several former tasks may have had one id. Returns whether any did. */
static bool choose_former(struct sheaf_run *run, const char *id, bool *chosen)
{
    uint32_t first = sheaf_task_count(sheaf_run_workflow(run));
    bool found = false;
    for (uint32_t task = first; *id && task < first + sheaf_run_former_count(run); task++)
        if (strcmp(sheaf_run_task_id(run, task), id) == 0)
            found = chosen[task] = true;
    return found;
}

struct sheaf_run *open_run_of_tasks(struct sheaf_ctx *ctx, const struct call *call)
{
    SHEAF_AUTOFREE char *directory =
        call->operand_count > 0 ? chosen_run(ctx, call) : run_at_hand(ctx, call);
    return directory ? sheaf_run_open(ctx, directory) : NULL;
}

static int mark_tasks(struct sheaf_ctx *ctx, struct sheaf_run *run, const struct call *call,
                      bool *chosen, uint32_t count)
{
    const struct sheaf_workflow *flow = sheaf_run_workflow(run);
    SHEAF_AUTOFREE const char **ids = flag_values(ctx, call, "task");
    if (!ids)
        return -1;
    for (uint32_t task = 0; !*ids && task < count; task++)
        chosen[task] = true;
    bool all = flag_value(call, "all");
    for (const char **id = ids; *id; id++) {
        bool is_present = sheaf_task_find(flow, *id) != SHEAF_NONE;
        bool is_former = (all || !is_present) && choose_former(run, *id, chosen);
        int64_t found = is_former && !is_present ? 0 : sheaf_workflow_choose(flow, *id, chosen);
        if (found < 0)
            return -1;
        if (found == 0 && (!all || !is_former))
            return sheaf_fail(ctx, "--task: %s has no task \"%s\"%s", sheaf_workflow_source(flow),
                              *id, is_former ? " any more; add --all" : "");
    }
    return 0;
}

bool *choose_tasks(struct sheaf_ctx *ctx, struct sheaf_run *run, const struct call *call,
                   uint32_t count)
{
    size_t all = (size_t)sheaf_task_count(sheaf_run_workflow(run)) + sheaf_run_former_count(run);
    bool *chosen = sheaf_alloc(ctx, all, sizeof *chosen);
    if (chosen && mark_tasks(ctx, run, call, chosen, count) == 0)
        return chosen;
    free(chosen);
    return NULL;
}

/* sheaf add: give a run more tasks, at any time. */
#include "cli/answer.h"
#include "cli/cli.h"
#include <string.h>

/* Words after -- are a program and its arguments, whatever they hold. */
static bool is_program(const struct call *call)
{
    return call->operand_count > 0 && call->literal_operands == call->operand_count;
}

static struct sheaf_workflow *program_task(struct sheaf_ctx *ctx, const struct call *call)
{
    if (flag_value(call, "command")) {
        sheaf_fail(ctx, "\"%s\" and --command both give the command", *call->operands);
        return NULL;
    }
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    /* The program, and not the shell's keyword. */
    sheaf_text_add(&line, strcmp(*call->operands, "time") == 0 ? "\\" : "");
    for (int i = 0; i < call->operand_count; i++) {
        sheaf_text_add(&line, i ? " " : "");
        sheaf_text_add_word(&line, call->operands[i]);
    }
    return sheaf_text_get(ctx, &line) ? lone_task(ctx, flag_value(call, "id"), line.data) : NULL;
}

static struct sheaf_workflow *read_tasks(struct sheaf_ctx *ctx, const struct call *call)
{
    const char *command = flag_value(call, "command");
    bool has_values = flag_value(call, "with") || flag_value(call, "each");
    if (is_program(call) && !has_values)
        return program_task(ctx, call);
    if (call->operand_count == 0 && command && !has_values)
        return lone_task(ctx, flag_value(call, "id"), command);
    if (call->operand_count == 0 && !has_values)
        sheaf_fail(ctx, "add needs -- PROGRAM, --command or INPUT; see sheaf add --help");
    else if (flag_value(call, "id"))
        sheaf_fail(ctx, "--id names one task; for many, give a table an id column");
    else if (call->operand_count > 1 && !call->literal_operands && !has_separator(call))
        sheaf_fail(ctx, "add did not expect \"%s\"; to run %s as a program, put -- before it",
                   call->operands[1], *call->operands);
    else
        return read_input(ctx, call);
    return NULL;
}

/* Each --after may hold several ids, as a table's column does. The caller frees them. */
static const char **split_ids(struct sheaf_ctx *ctx, const struct call *call,
                              struct sheaf_text *words)
{
    SHEAF_AUTOFREE const char **given = flag_values(ctx, call, "after");
    for (const char **value = given; given && *value; value++)
        sheaf_text_printf(words, "%s ", *value);
    const char **ids = given && sheaf_text_get(ctx, words)
                           ? sheaf_alloc(ctx, words->length + 1, sizeof *ids)
                           : NULL;
    char *rest = NULL;
    for (size_t i = 0;
         ids && words->length > 0 && (ids[i] = strtok_r(i ? NULL : words->data, " \t\n", &rest));)
        i++;
    return ids;
}

static int print_ids(struct sheaf_ctx *ctx, struct sheaf_adder *adder, uint32_t count)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    for (uint32_t task = 0; out && task < count; task++)
        sheaf_output_printf(out, "%s\n", sheaf_adder_id(adder, task));
    return out ? sheaf_output_close(out) : -1;
}

static int add(struct sheaf_ctx *ctx, const struct call *call, struct sheaf_adder *adder,
               const struct sheaf_workflow *flow)
{
    SHEAF_AUTOTEXT struct sheaf_text words = {0};
    SHEAF_AUTOFREE const char **after = split_ids(ctx, call, &words);
    struct sheaf_add_options options = {
        .size = sizeof options, .after = after, .answered = flag_value(call, "wait")};
    warn_of_idle_flags(ctx, call, adder);
    if (!after)
        return -1;
    if (options.answered)
        return add_and_answer(ctx, adder, flow, &options);
    return sheaf_adder_add(adder, flow, &options) == SHEAF_NONE
               ? -1
               : print_ids(ctx, adder, sheaf_task_count(flow));
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    if (refuse_flags_of_plans(ctx, call) < 0)
        return -1;
    struct sheaf_workflow *flow = read_tasks(ctx, call);
    SHEAF_AUTOFREE char *directory = flow ? run_at_hand(ctx, call) : NULL;
    struct sheaf_adder *adder = directory ? sheaf_adder_open(ctx, directory) : NULL;
    int status = adder ? add(ctx, call, adder, flow) : -1;
    close_adder(adder);
    sheaf_workflow_free(flow);
    return status;
}

static const struct flag flags[] = {
    {"id", 0, "ID", "The task's id; by default a number"},
    {"after", 0, "IDS", "Start once these tasks are done; may repeat"},
    {"wait", 0, NULL, "Wait, and give the task's output and exit status in place of its id"},
    {0},
};

const struct command add_command = {
    .name = "add",
    .operands = "-- PROGRAM [ARGUMENT...] | --command LINE | INPUT",
    .summary = "Add tasks to a run, live or not, and print their ids",
    .examples = "sheaf add -d q -- ./simulate 0.1\n"
                "sheaf add -d q --id b --after 1 --cores 4 --command './fit > fit.txt'\n"
                "sheaf add -d q --wait -- ./score\n"
                "sheaf add -d q more.csv\n",
    .most_operands = -1,
    .takes = TAKES_INPUT | TAKES_SETTINGS | TAKES_DIRECTORY,
    .flags = flags,
    .refused = flags_of_plans,
    .run = run,
};

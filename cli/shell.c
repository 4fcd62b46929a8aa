/* sheaf-sh: a shell whose -c is a task of the run in $SHEAF_RUN, as make's SHELL. */
#include "cli/answer.h"
#include <string.h>
#include <unistd.h>

/* make's job server is a pair of descriptors, which a task does not have. Without that word, an
 * inner make keeps the -j and says nothing. */
static int leave_job_server(struct sheaf_ctx *ctx)
{
    const char *flags = getenv("MAKEFLAGS"), *word = flags ? strstr(flags, "--jobserver-") : NULL;
    if (!word)
        return 0;
    SHEAF_AUTOFREE char *rest =
        sheaf_asprintf(ctx, "%.*s%s", (int)(word - flags), flags, strchrnul(word, ' '));
    return rest && setenv("MAKEFLAGS", rest, true) == 0 ? 0 : sheaf_fail_memory(ctx);
}

/* Options such as -e and -o pipefail come before the line, and the last ends with the c. */
static int compose_line(struct sheaf_ctx *ctx, const struct call *call, struct sheaf_text *line)
{
    int count = call->operand_count - 1;
    const char *last = count > 0 ? call->operands[count - 1] : "";
    if (last[0] != '-' || last[1] == '-' || !strchr(last, 'c'))
        return sheaf_fail(ctx, "sheaf-sh takes a shell's options, and then -c LINE");
    SHEAF_AUTOFREE char *letters =
        sheaf_asprintf(ctx, "%.*s%s", (int)strcspn(last, "c"), last, strchr(last, 'c') + 1);
    if (!letters)
        return -1;
    bool has_options = count > 1 || letters[1];
    sheaf_text_add(line, has_options ? "set" : "");
    for (int i = 0; i < count - !letters[1]; i++) {
        sheaf_text_add(line, " ");
        sheaf_text_add_word(line, i < count - 1 ? call->operands[i] : letters);
    }
    const char *command = call->operands[count];
    sheaf_text_printf(line, "%s%s", has_options ? "; " : "",
                      command[strspn(command, " \t\n")] ? command : ":");
    return sheaf_text_get(ctx, line) ? 0 : -1;
}

/* make -C enters a directory, but leaves $PWD as it was where SHEAF_RUN was typed. */
static char *find_run(struct sheaf_ctx *ctx, const char *given)
{
    const char *typed_in = getenv("PWD");
    bool is_relative = *given != '/' && typed_in && *typed_in == '/';
    char *there = is_relative ? sheaf_asprintf(ctx, "%s/%s", typed_in, given) : NULL;
    if (there && access(given, F_OK) < 0 && access(there, F_OK) == 0)
        return there;
    free(there);
    return sheaf_strdup(ctx, given);
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    const char *directory = getenv("SHEAF_RUN");
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    if (!directory || !*directory)
        return sheaf_fail(ctx, "sheaf-sh needs a run's directory in SHEAF_RUN, as in: SHEAF_RUN=q "
                               "make -j 200 SHELL=sheaf-sh");
    if (compose_line(ctx, call, &line) < 0 || leave_job_server(ctx) < 0)
        return -1;
    struct sheaf_workflow *flow = lone_task(ctx, NULL, line.data);
    SHEAF_AUTOFREE char *path = find_run(ctx, directory);
    struct sheaf_adder *adder = flow && path ? sheaf_adder_open(ctx, path) : NULL;
    struct sheaf_add_options options = {.size = sizeof options, .answered = true};
    int status = adder ? add_and_answer(ctx, adder, flow, &options) : -1;
    close_adder(adder);
    sheaf_workflow_free(flow);
    return status;
}

const struct command shell_command = {
    .name = "sh",
    .operands = "-c LINE",
    .most_operands = -1,
    .heeds = HEEDS_WHAT_IT_USES,
    .run = run,
};

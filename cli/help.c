/* --help, from the tables of commands and flags. */
#include "cli/flags.h"
#include <string.h>

enum { HELP_COLUMN = 27, WIDTH = 100 };

static const struct {
    const char *name, *placeholder;
} types[] = {
    [SHEAF_TEXT] = {"text", "TEXT"},    [SHEAF_BOOL] = {"bool", "yes|no"},
    [SHEAF_INTEGER] = {"integer", "N"}, [SHEAF_COUNT] = {"count", "N"},
    [SHEAF_REAL] = {"real", "NUMBER"},  [SHEAF_DURATION] = {"duration", "TIME"},
    [SHEAF_SIZE] = {"size", "SIZE"},    [SHEAF_CHOICE] = {"choice", NULL},
    [SHEAF_SHARE] = {"share", "N|P%"},
};

const char *option_type_name(const struct sheaf_option *option)
{
    return types[option->type].name;
}

const char *option_placeholder(const struct sheaf_option *option)
{
    return option->type == SHEAF_CHOICE ? option->preset : types[option->type].placeholder;
}

int print_version(struct sheaf_ctx *ctx)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (!out)
        return -1;
    sheaf_output_printf(out, "sheaf %s\n", sheaf_version());
    return sheaf_output_close(out);
}

int print_overview(struct sheaf_ctx *ctx, const struct command *const *table)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (!out)
        return -1;
    sheaf_output_text(out, "Usage: sheaf COMMAND [ARGUMENT...]\n\n"
                           "Runs many short tasks, here or on a cluster, in the bundles that "
                           "finish soonest.\n\nCommands:\n");
    for (const struct command *const *command = table; *command; command++)
        if ((*command)->summary)
            sheaf_output_printf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    sheaf_output_text(out, "\nExamples:\n"
                           "  sheaf run commands.txt\n"
                           "  sheaf run commands.txt --executor slurm\n"
                           "  sheaf run files.txt --command 'gzip -9 {}'\n\n"
                           "sheaf COMMAND --help says more; sheaf --version gives the version.\n");
    return sheaf_output_close(out);
}

static void write_wrapped(struct sheaf_output *out, const char *text)
{
    while (strlen(text) > WIDTH - HELP_COLUMN) {
        const char *space = memrchr(text, ' ', WIDTH - HELP_COLUMN + 1);
        if (!space)
            break;
        sheaf_output_printf(out, "%.*s\n%*s", (int)(space - text), text, HELP_COLUMN, "");
        text = space + 1;
    }
    sheaf_output_printf(out, "%s\n", text);
}

static void write_flag(struct sheaf_output *out, const struct flag *flag)
{
    uint64_t start = sheaf_output_offset(out);
    if (flag->letter)
        sheaf_output_printf(out, "  -%c, --%s", flag->letter, flag->name);
    else
        sheaf_output_printf(out, "      --%s", flag->name);
    if (flag->value)
        sheaf_output_printf(out, " %s", flag->value);
    int used = (int)(sheaf_output_offset(out) - start);
    if (used + 2 <= HELP_COLUMN)
        sheaf_output_printf(out, "%*s", HELP_COLUMN - used, "");
    else
        sheaf_output_printf(out, "\n%*s", HELP_COLUMN, "");
    write_wrapped(out, flag->help);
}

static bool is_refused(const struct command *command, const char *flag)
{
    for (const char *const *name = command->refused; name && *name; name++)
        if (strcmp(*name, flag) == 0)
            return true;
    return false;
}

static void write_help(struct sheaf_output *out, const struct command *command,
                       const struct flag_set *set)
{
    const char *operands = command->operands ? command->operands : "";
    sheaf_output_printf(out, "Usage: sheaf %s [FLAG...]%s%s\n\n", command->name,
                        *operands ? " " : "", operands);
    if (command->summary)
        sheaf_output_printf(out, "%s.\n\n", command->summary);
    sheaf_output_text(out, "Flags:\n");
    for (size_t i = 0; i < set->count; i++)
        if (!is_refused(command, set->at[i].name))
            write_flag(out, &set->at[i].flag);
    if (!command->examples)
        return;
    sheaf_output_text(out, "\nExamples:\n");
    for (const char *line = command->examples; *(line += strspn(line, " \n"));) {
        int length = (int)strcspn(line, "\n");
        sheaf_output_printf(out, "  %.*s\n", length, line);
        line += length;
    }
}

int print_help(struct sheaf_ctx *ctx, const struct command *command)
{
    struct flag_set set;
    struct sheaf_output *out = NULL;
    if (flags_of(ctx, command, &set) == 0 && (out = sheaf_output_open(ctx, "-")))
        write_help(out, command, &set);
    free(set.at);
    return out ? sheaf_output_close(out) : -1;
}

/* The sheaf command, and its subcommands in the order that help lists them. */
#include "cli/flags.h"
#include <string.h>

extern const struct command run_command, plan_command, compare_command, status_command,
    logs_command, cancel_command, report_command, trace_command, locate_command, plugins_command,
    config_command, worker_command, results_command, wait_command, list_command, clean_command,
    open_command, add_command, shell_command;

static const struct command *const commands[] = {
    &run_command,     &plan_command,   &compare_command, &open_command,  &add_command,
    &status_command,  &logs_command,   &results_command, &wait_command,  &cancel_command,
    &list_command,    &clean_command,  &report_command,  &trace_command, &locate_command,
    &plugins_command, &config_command, &worker_command,  &shell_command, NULL,
};

/* Under the name sheaf-sh, no argument is a flag of sheaf's. */
static int run_as_shell(int argc, char **argv)
{
    SHEAF_AUTOFREE char **words = calloc((size_t)argc + 3, sizeof *words);
    if (!words) {
        say("out of memory");
        return SHEAF_FAULT_SYSTEM;
    }
    memcpy(words, (char *[]){*argv, "sh", "--"}, 3 * sizeof *words);
    memcpy(words + 3, argv + 1, (size_t)(argc - 1) * sizeof *words);
    return run_program(commands, argc + 2, words);
}

int main(int argc, char **argv)
{
    if (argc > 0 && strcmp(basename(*argv), "sheaf-sh") == 0)
        return run_as_shell(argc, argv);
    return run_program(commands, argc, argv);
}

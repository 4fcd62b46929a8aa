/* The sheaf command, and its subcommands in the order that help lists them. */
#include "cli/flags.h"

extern const struct command run_command, plan_command, compare_command, status_command,
    logs_command, cancel_command, report_command, trace_command, locate_command, plugins_command,
    config_command, worker_command, results_command, wait_command, list_command, clean_command;

static const struct command *const commands[] = {
    &run_command,     &plan_command,  &compare_command, &status_command,  &logs_command,
    &results_command, &wait_command,  &cancel_command,  &list_command,    &clean_command,
    &report_command,  &trace_command, &locate_command,  &plugins_command, &config_command,
    &worker_command,  NULL,
};

int main(int argc, char **argv)
{
    return run_program(commands, argc, argv);
}

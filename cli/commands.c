/* The table of commands, in the order that help lists them. */
#include "cli/flags.h"

extern const struct command run_command, plan_command, compare_command, status_command,
    logs_command, cancel_command, report_command, trace_command, locate_command, plugins_command,
    config_command, exec_command;

const struct command *const commands[] = {
    &run_command,
    &plan_command,
    &compare_command,
    &status_command,
    &logs_command,
    &cancel_command,
    &report_command,
    &trace_command,
    &locate_command,
    &plugins_command,
    &config_command,
    &exec_command,
    NULL,
};

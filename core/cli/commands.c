/* The table of commands, in the order that help lists them. */
#include "core/cli/flags.h"

static const struct command absent = {.name = ""};
#define PENDING(name) extern const struct command name##_command __attribute__((weak))
PENDING(run);
PENDING(plan);
PENDING(compare);
PENDING(status);
PENDING(logs);
PENDING(cancel);
PENDING(report);
PENDING(trace);
PENDING(locate);
PENDING(plugins);
PENDING(config);
PENDING(exec);

const struct command *commands[13];

__attribute__((constructor)) static void gather(void)
{
    const struct command *all[] = {&run_command,     &plan_command,   &compare_command,
                                   &status_command,  &logs_command,   &cancel_command,
                                   &report_command,  &trace_command,  &locate_command,
                                   &plugins_command, &config_command, &exec_command};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        commands[i] = all[i] ? all[i] : &absent;
}

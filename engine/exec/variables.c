#include "engine/exec/variables.h"
#include "engine/exec/caller.h"
#include "engine/rundir/survivors.h"
#include <argz.h>
#include <envz.h>
#include <string.h>

static void add_variable(struct sheaf_text *variables, const char *variable)
{
    sheaf_text_add_bytes(variables, variable, strlen(variable) + 1);
}

void variables_add_all(struct sheaf_text *variables, char *const *environment)
{
    for (; *environment; environment++)
        add_variable(variables, *environment);
}

/* The first after NULL, and NULL after the last. */
static const char *next_of(const struct sheaf_text *variables, const char *variable)
{
    return argz_next(variables->data, variables->length, variable);
}

bool variable_is_runners(const char *variable)
{
    static const char names[] = TOKEN_VARIABLE "\0" RUN_VARIABLE "\0" CALLER_VARIABLE
                                               "\0SHEAF_TASK_ID\0SHEAF_SLOT\0SHEAF_CORES"
                                               "\0SHEAF_MEMORY\0SHEAF_INPUTS";
    return envz_entry(names, sizeof names, variable);
}

void variables_add_changes(struct sheaf_text *changes, const struct sheaf_text *from,
                           const struct sheaf_text *to)
{
    changes->failed |= from->failed || to->failed;
    for (const char *variable = NULL; (variable = next_of(to, variable));) {
        const char *old = envz_entry(from->data, from->length, variable);
        if ((!old || strcmp(old, variable) != 0) && !variable_is_runners(variable))
            add_variable(changes, variable);
    }
    for (const char *variable = NULL; (variable = next_of(from, variable));) {
        if (envz_entry(to->data, to->length, variable) || variable_is_runners(variable))
            continue;
        sheaf_text_add_bytes(changes, variable, strcspn(variable, "="));
        sheaf_text_add_bytes(changes, "", 1);
    }
}

void variables_change(struct sheaf_text *changed, const struct sheaf_text *from,
                      const char *changes, size_t length)
{
    sheaf_text_clear(changed);
    for (const char *variable = NULL; (variable = next_of(from, variable));)
        if (!envz_entry(changes, length, variable))
            add_variable(changed, variable);
    for (const char *change = NULL; (change = argz_next(changes, length, change));)
        if (strchr(change, '='))
            add_variable(changed, change);
}

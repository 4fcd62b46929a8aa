/* The layers of settings: the system's file, the user's, -c, and flags. */
#include "cli/flags.h"
#include <stdio.h>
#include <string.h>

static int set_one(struct sheaf_ctx *ctx, const char *assignment)
{
    SHEAF_AUTOFREE char *section = sheaf_strdup(ctx, assignment);
    if (!section)
        return -1;
    char *value = strchr(section, '=');
    if (value)
        *value++ = '\0';
    char *key = strrchr(section, '.');
    if (!value || !key)
        return sheaf_fail(ctx, "-s: \"%s\" is not SECTION.KEY=VALUE, such as run.slots=8",
                          assignment);
    *key++ = '\0';
    return sheaf_host_set(ctx, sheaf_trim(section), sheaf_trim(key), value, "-s");
}

static int apply_flag(struct sheaf_ctx *ctx, const struct flag_set *set,
                      const struct given_flag *given)
{
    const struct known_flag *known = set->at;
    while (&known->flag != given->flag)
        known++;
    char origin[sizeof known->name + 2];
    snprintf(origin, sizeof origin, "--%s", known->name);
    if (strcmp(known->name, "set") == 0)
        return set_one(ctx, given->value);
    if (strcmp(known->name, "keep-going") == 0)
        return sheaf_host_set(ctx, "run", "fail_fast", "no", origin) < 0
                   ? -1
                   : sheaf_host_set(ctx, "run", "max_failures", "", origin);
    if (strcmp(known->name, "null") == 0)
        return sheaf_host_set(ctx, "format.lines", "null", "yes", origin);
    if (!known->section)
        return 0;
    return sheaf_host_set(ctx, known->section, known->key, known->flag.value ? given->value : "yes",
                          origin);
}

int configure(struct sheaf_ctx *ctx, const struct flag_set *set, const struct call *call)
{
    if (call->command->heeds == HEEDS_NONE)
        return 0;
    SHEAF_AUTOFREE const char **files = flag_values(ctx, call, "config");
    if (!files || sheaf_host_read_defaults(ctx) < 0)
        return -1;
    for (const char **file = files; *file; file++)
        if (sheaf_host_read_config(ctx, *file) < 0)
            return -1;
    for (size_t i = 0; i < call->given_count; i++)
        if (apply_flag(ctx, set, &call->given[i]) < 0)
            return -1;
    return call->command->heeds == HEEDS_ALL ? sheaf_host_check(ctx) : 0;
}

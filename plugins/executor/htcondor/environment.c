/* How the environment of `sheaf run` meets what HTCondor gives a job. Many pools forbid getenv. */
#include "../../common/enclosing.h"
#include "htcondor.h"

/* What HTCondor sets for the job stays, except where it is only a default. */
static bool yields_to_htcondor(const char *variable)
{
    static const char *const defaulted[] = {"PATH=", "HOME=", NULL};
    return !starts_with_any(variable, defaulted) && !counts_threads(variable);
}

int store_environment(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                      char *const *environment)
{
    /* HTCondor gives each of these the slot's cores, where a task should get its own. */
    SHEAF_AUTOTEXT struct sheaf_text first = {0};
    sheaf_text_add(&first, "sheaf_cores=$CUBACORES\nfor sheaf_name in");
    for (const char *const *name = thread_variables; *name; name++)
        sheaf_text_printf(&first, " %s", *name);
    sheaf_text_add(&first, "; do\n"
                           "    test \"${!sheaf_name}\" != \"$sheaf_cores\" || unset $sheaf_name\n"
                           "done\n");
    struct entry_script entry = {sheaf_text_get(ctx, &first), yields_to_htcondor,
                                 "/bin/bash \"./$2\" \"$1\""};
    return entry.first ? write_entry_script(ctx, campaign, &entry, environment) : -1;
}

/* Bringing the environment of `sheaf run` to a worker's `setup` line through a file. A scheduler's
 * own way may be forbidden, may mangle values, and shows them to whoever can list the job. */
#ifndef PLUGINS_COMMON_ENTRY_H
#define PLUGINS_COMMON_ENTRY_H

#include <sheaf/executor.h>

#define ENTRY_SCRIPT "enter.sh"

struct entry_script {
    const char *first; /* lines of bash */
    /* Whether NAME=VALUE is only for a node that does not set this variable itself. */
    bool (*yields)(const char *variable);
    const char *command; /* that it ends in, as text for bash */
};

/* Writes ENTRY_SCRIPT in the campaign's directory, unless it is there. */
int write_entry_script(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                       const struct entry_script *entry, char *const *environment);

#endif

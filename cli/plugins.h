/* What `sheaf plugins` shares with the program in kit/. */
#ifndef CLI_PLUGINS_H
#define CLI_PLUGINS_H

#include "cli/cli.h"
#include "core/host/host.h"

extern const struct command plugins_command;

/* The kind that a user named, or 0 with a failure that lists the kinds. */
enum sheaf_kind parse_kind(struct sheaf_ctx *ctx, const char *word);

#endif

/* A run's tasks, counted by kind. */
#ifndef CLI_KINDS_H
#define CLI_KINDS_H

#include <sheaf/run.h>

/* Adds a table, safe for a terminal. */
int describe_kinds(struct sheaf_ctx *ctx, struct sheaf_run *run, struct sheaf_text *text);

#endif

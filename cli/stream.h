/* sheaf run --stream: tasks start as the lines of the input come. */
#ifndef CLI_STREAM_H
#define CLI_STREAM_H

#include "cli/cli.h"

/* Returns the exit status, or -1. */
int run_stream(struct sheaf_ctx *ctx, const struct call *call);

#endif

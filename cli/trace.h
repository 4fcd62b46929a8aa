/* What `sheaf trace` and `sheaf report` share. */
#ifndef CLI_TRACE_H
#define CLI_TRACE_H

#include "cli/cli.h"

/* Writes the timelines of the run in `directory` to `output`, which may be "-". */
int trace_directory(struct sheaf_ctx *ctx, const char *directory, const char *format,
                    const char *output);

#endif

/* Choosing a format plugin, and calling it. */
#ifndef ENGINE_PLAN_FORMATS_H
#define ENGINE_PLAN_FORMATS_H

#include <sheaf/workflow.h>

/* Adds an input's tasks. `choice` is "NAME[,key=value...]", or NULL to tell from the input. */
int format_read(struct sheaf_ctx *ctx, const char *input, const char *choice,
                struct sheaf_workflow *flow);

#endif

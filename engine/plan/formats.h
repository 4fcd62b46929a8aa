/* Choosing a format plugin, and calling it. */
#ifndef ENGINE_PLAN_FORMATS_H
#define ENGINE_PLAN_FORMATS_H

#include <sheaf/workflow.h>

/* Adds an input's tasks. The format is `given` as for sheaf_workflow_read(). */
int format_read(struct sheaf_ctx *ctx, const char *input, const char *given,
                struct sheaf_workflow *flow);

#endif

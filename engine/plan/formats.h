/* Reading workflows, and writing plans, through format plugins. */
#ifndef ENGINE_PLAN_FORMATS_H
#define ENGINE_PLAN_FORMATS_H

#include "core/model/workflow.h"

struct input_choice {
    const char *input;
    const char *format;      /* NULL to tell from the input */
    const char *command;     /* the template, or NULL */
    const char *const *with; /* "NAME=VALUES", then NULL; or NULL */
};

struct sheaf_workflow *workflow_read(struct sheaf_ctx *ctx, const struct input_choice *choice);

#endif

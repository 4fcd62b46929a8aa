/* One-liners: tasks made from values on the command line, and several values to a task. */
#ifndef ENGINE_PLAN_ARGUMENTS_H
#define ENGINE_PLAN_ARGUMENTS_H

#include "core/model/workflow.h"

/* Adds a task for each combination, whose values are named 1, 2 and so on. */
int arguments_read(struct sheaf_workflow *flow, const char *const *arguments);

/* Takes a finished workflow whose tasks have only values, even on failure. Returns one with up to
 * `per_task` of them in each task, ready for the template. `earlier` may be NULL. */
struct sheaf_workflow *arguments_group(struct sheaf_workflow *flow, uint32_t per_task,
                                       const struct sheaf_workflow *earlier);

/* The template, with {} after it if it names no value. The caller frees it. */
char *arguments_template(struct sheaf_ctx *ctx, const char *command);

#endif

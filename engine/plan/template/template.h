/* Command templates: --command and --with. */
#ifndef ENGINE_PLAN_TEMPLATE_TEMPLATE_H
#define ENGINE_PLAN_TEMPLATE_TEMPLATE_H

#include <sheaf/workflow.h>

/* Fills in each task's command from `command` or, if that is NULL, from the task's own. `with` is
 * NULL or a NULL-terminated list of "NAME=a,b,c" and "NAME=FROM:TO[:STEP]"; each combination of
 * their values gets its own copy of the graph, in which task ID becomes ID.1, ID.2 and so on.
 *
 * Takes a finished workflow, even on failure, and returns a finished one. */
struct sheaf_workflow *template_apply(struct sheaf_ctx *ctx, struct sheaf_workflow *flow,
                                      const char *command, const char *const *with);

#endif

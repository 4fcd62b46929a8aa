/* Braces that seem meant as placeholders, but that nothing fills. */
#ifndef ENGINE_PLAN_TEMPLATE_UNFILLED_H
#define ENGINE_PLAN_TEMPLATE_UNFILLED_H

#include "core/model/workflow.h"
#include "engine/plan/template/placeholder.h"

/* Warns of the first few in a command, saying that it is at `place`. Returns 1 if there was one. */
int warn_of_unfilled(struct sheaf_ctx *ctx, const struct vocabulary *vocabulary,
                     const char *command, const char *place);
/* Warns of the first task whose own command has any, which nothing will fill. */
int warn_of_idle_placeholder(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                             const struct vocabulary *vocabulary);
/* Refuses the first in a path, where braces can be nothing else. */
int refuse_unfilled(struct sheaf_ctx *ctx, const struct vocabulary *vocabulary, const char *path);

#endif

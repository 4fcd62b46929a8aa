/* Giving tasks what the [kind.NAME] sections say. */
#ifndef ENGINE_PLAN_KINDS_H
#define ENGINE_PLAN_KINDS_H

#include <sheaf/workflow.h>

/* A finished workflow of the same tasks, which may be another reference to this one. What a task
 * states itself beats its kind's. */
struct sheaf_workflow *workflow_with_kinds(struct sheaf_ctx *ctx,
                                           const struct sheaf_workflow *flow);

#endif

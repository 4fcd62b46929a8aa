/* Placing jobs near their data. */
#ifndef ENGINE_PLAN_PLACEMENT_PLACEMENT_H
#define ENGINE_PLAN_PLACEMENT_PLACEMENT_H

#include "core/model/plan.h"

/* What each task reads, and where that lies. */
struct placement;

/* Asks the configured locality plugin about the files that a workflow reads, and sets
 * SHEAF_TASK_HOSTS in it, so it must be an overlay. NULL only on failure. */
struct placement *placement_survey(struct sheaf_ctx *ctx, struct sheaf_workflow *flow);
/* Sets the hosts and the local share of a plan for any of the surveyed workflow's tasks. The plan
 * may outlive the placement. */
int placement_assign(struct sheaf_ctx *ctx, const struct placement *placement,
                     struct sheaf_plan *plan);
/* Accepts NULL. */
void placement_free(struct placement *placement);

#endif

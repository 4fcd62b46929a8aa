/* From tasks to jobs. */
#ifndef ENGINE_PLAN_CLUSTER_H
#define ENGINE_PLAN_CLUSTER_H

#include "core/model/plan.h"

/* A finished plan with a job for each task that `wanted` marks, in input order; NULL means all. */
struct sheaf_plan *plan_unclustered(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                    const struct sheaf_goal *goal, const bool *wanted);
/* Runs clusterers, "NAME[,key=value...][+NAME...]", and checks their plan. It is neither placed
 * nor simulated. */
struct sheaf_plan *plan_cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                const struct sheaf_goal *goal, const char *chain);
/* The same for only the tasks that `wanted` marks; NULL means all. */
struct sheaf_plan *plan_cluster_some(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                     const struct sheaf_goal *goal, const char *chain,
                                     const bool *wanted);

#endif

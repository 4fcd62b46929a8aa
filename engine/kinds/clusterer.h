/* Calling a clusterer, and checking its plan. */
#ifndef ENGINE_KINDS_CLUSTERER_H
#define ENGINE_KINDS_CLUSTERER_H

#include <sheaf/plan.h>

/* A finished plan that has every task, or NULL. */
struct sheaf_plan *clusterer_run(struct sheaf_ctx *ctx, struct sheaf_ctx *clusterer,
                                 const struct sheaf_workflow *flow, const struct sheaf_goal *goal);

#endif

/* The cost model: what a plan will take, and what no plan can beat. */
#ifndef ENGINE_PLAN_COST_COST_H
#define ENGINE_PLAN_COST_COST_H

#include "core/model/plan.h"
#include <sheaf/cost.h>

/* Fills in `job_runtime`, `predicted` and `prediction` of a finished plan. It may be called again
 * after the plan's goal or its tasks' runtimes have changed. */
int plan_predict(struct sheaf_ctx *ctx, struct sheaf_plan *plan);

/* Its two halves, given each job's and each task's microseconds. */
int plan_simulate(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, const int64_t *job_time,
                  struct sheaf_prediction *prediction);
/* Microseconds, or -1. */
int64_t plan_lower_bound(struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
                         const int64_t *runtime);

#endif

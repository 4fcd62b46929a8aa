/* The cost model: what a plan will take, and what no plan can beat. */
#ifndef ENGINE_PLAN_COST_COST_H
#define ENGINE_PLAN_COST_COST_H

#include "core/model/plan.h"
#include "engine/resources/pool.h"
#include "engine/resources/sites.h"
#include <sheaf/cost.h>

/* The scheduler that a plan's jobs go to. */
struct destination {
    const struct sites *sites;
    const struct offers *offers;
    bool demand_hosts;
};

/* What the simulators need to know of a plan. Times are microseconds. */
struct costing {
    const struct sheaf_plan *plan;
    int64_t *task_time, *job_time;
    /* Without a destination these are empty, and every worker has `job_cores`. */
    const struct destination *destination;
    struct job_size *sizes; /* by job */
    uint32_t *class;        /* by job */
    struct size_classes classes;
};
/* `destination` may be NULL. Call costing_close() even if this fails. */
int costing_open(struct sheaf_ctx *ctx, struct costing *costing, const struct sheaf_plan *plan,
                 const struct destination *destination);
void costing_close(struct costing *costing);
/* The cores that are paid for while a job runs. */
uint32_t costing_cores(const struct costing *costing, uint32_t job);

/* Fills in `job_runtime`, `predicted` and `prediction` of a finished plan. It may be called again
 * after the plan's goal or its tasks' runtimes have changed. */
int plan_predict(struct sheaf_ctx *ctx, struct sheaf_plan *plan);
int plan_predict_at(struct sheaf_ctx *ctx, struct sheaf_plan *plan,
                    const struct destination *destination);

/* The makespan and core time under each dispatch. The pool has at most `workers`. */
int simulate_fixed(struct sheaf_ctx *ctx, const struct costing *costing,
                   struct sheaf_prediction *prediction);
int simulate_pull(struct sheaf_ctx *ctx, const struct costing *costing, uint32_t workers,
                  struct sheaf_prediction *prediction);
/* Microseconds, or -1. */
int64_t plan_lower_bound(struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
                         const int64_t *runtime);

#endif

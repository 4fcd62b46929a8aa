/* How long tasks and jobs take under the cost model. Times are whole microseconds, so that sums
 * and ties are exact. */
#ifndef SHEAF_COST_H
#define SHEAF_COST_H

#include <sheaf/plan.h>

/* Microseconds in a second. */
#define SHEAF_SECOND 1000000
/* Runtimes that add up to more seconds than this are refused, so no sum of them can overflow. */
#define SHEAF_MAX_WORK 1e12

SHEAF_BEGIN_DECLS

/* The nearest whole number of microseconds, to at most SHEAF_MAX_WORK seconds. */
int64_t sheaf_microseconds(double seconds);

/* How many tasks have a runtime of their own. */
uint32_t sheaf_runtimes_known(const struct sheaf_workflow *flow);

/* A runtime for every task: its own, else the mean of its kind, else the mean of all that have one.
 * If none has, each gets one second, which is a weight and no estimate. The caller frees the array.
 * NULL on failure. */
int64_t *sheaf_estimate_tasks(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow);

/* How long each of `jobs` takes on `cores` cores, without overhead, if its tasks take `runtime`.
 * Of the tasks whose parents have ended, the first in the job starts as soon as it has its cores.
 * The caller frees the array. NULL on failure. */
int64_t *sheaf_estimate_jobs(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                             const int64_t *runtime, const struct sheaf_groups *jobs,
                             uint32_t cores);

/* How many of a job's `cores` the task takes: from 1 to all of them. */
uint32_t sheaf_task_width(const struct sheaf_workflow *flow, uint32_t task, uint32_t cores);

SHEAF_END_DECLS
#endif

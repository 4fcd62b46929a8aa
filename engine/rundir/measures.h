/* What planning and reports both read from a run. */
#ifndef ENGINE_RUNDIR_MEASURES_H
#define ENGINE_RUNDIR_MEASURES_H

#include "engine/rundir/run.h"

/* The median seconds from submitting a worker to its being ready for work, over the workers of
 * the current plan or else of the run; 0 if there are none, and -1 on failure. `count` may be NULL.
 */
double overhead_seen(const struct run *run, uint32_t *count);

/* The mean seconds of the tasks that have ended under the current plan, or those of one that has
 * been running for longer at `now`. 0 if none has started. */
double task_pace(const struct run *run, int64_t now);

/* Of the plan's jobs that have begun: the seconds that they have taken so far, and that they were
 * to take in all. Zeroes if the plan has no prediction. */
void jobs_pace(const struct run *run, int64_t now, double *spent, double *expected);

/* The cores that an attempt kept from others. `task` is SHEAF_NONE if it has left the input. */
uint32_t attempt_cores(const struct run *run, uint32_t task, const struct result *result);
/* Over all the runners and attempts that the run remembers, up to `now`. */
struct sheaf_core_time core_time(const struct run *run, int64_t now);

#endif

/* What planning and reports both read from a run. */
#ifndef ENGINE_RUNDIR_MEASURES_H
#define ENGINE_RUNDIR_MEASURES_H

#include "engine/rundir/run.h"

/* The median seconds from submitting a worker to its being ready for work, over the workers of
 * the current plan or else of the run; 0 if there are none, and -1 on failure. `count` may be NULL.
 */
double overhead_seen(const struct run *run, uint32_t *count);

#endif

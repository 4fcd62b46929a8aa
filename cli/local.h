/* Running a plan in this process. */
#ifndef CLI_LOCAL_H
#define CLI_LOCAL_H

#include "cli/watch.h"
#include "engine/plan/planner.h"
#include "engine/rundir/owner.h"

/* Runs the stored plan until it is finished or stopped, and writes a checkpoint. Returns a
 * runner_end, or -1. */
int run_locally(struct run *run, const struct planner *planner, const struct ownership *ownership,
                struct watch *watch);

#endif

/* Running a plan in this process. */
#ifndef CORE_CLI_LOCAL_H
#define CORE_CLI_LOCAL_H

#include "core/cli/watch.h"
#include "core/plan/planner.h"
#include "core/run/owner.h"

/* Runs the stored plan until it is finished or stopped, and writes a checkpoint. Returns a
 * runner_end, or -1. */
int run_locally(struct run *run, const struct planner *planner, const struct ownership *ownership,
                struct watch *watch);

#endif

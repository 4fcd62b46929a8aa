/* The checks of an executor that make whole runs. */
#ifndef CLI_KIT_CHECK_EXECUTOR_RUNS_H
#define CLI_KIT_CHECK_EXECUTOR_RUNS_H

#include "cli/kit/check/check.h"

/* A check gives up on jobs before its own time is up, so that it can still remove them. */
enum { JOB_PATIENCE_SECONDS = 100 };

/* Its variants. */
enum { RUN_GRAPH, RUN_KILLED, RUN_LATE, RUN_CANCELLED };
int check_run(const struct subject *subject);

#endif

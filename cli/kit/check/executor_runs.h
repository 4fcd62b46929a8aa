/* The checks of an executor that make whole runs. */
#ifndef CLI_KIT_CHECK_EXECUTOR_RUNS_H
#define CLI_KIT_CHECK_EXECUTOR_RUNS_H

#include "cli/kit/check/check.h"

/* Its variants. */
enum { RUN_GRAPH, RUN_KILLED, RUN_LATE, RUN_CANCELLED };
int check_run(const struct subject *subject);

#endif

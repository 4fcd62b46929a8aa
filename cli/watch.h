/* Showing a run as it goes: task output, the progress bar, and the summary at the end. */
#ifndef CLI_WATCH_H
#define CLI_WATCH_H

#include <sheaf/run.h>

/* Follows a run that was just started to its end, printing tasks' output unless `quiet`. Returns
 * the exit status, or -1. */
int watch_run(struct sheaf_ctx *ctx, struct sheaf_run *run, bool quiet);

#endif

/* Inside a parallel job, qrsh starts a worker on each of its hosts. */
#ifndef PLUGINS_EXECUTOR_GRIDENGINE_ALLOCATION_H
#define PLUGINS_EXECUTOR_GRIDENGINE_ALLOCATION_H

#include <sheaf/executor.h>

/* Returns 1 if this process is in one and is to use it, and then fills in `site`. */
int allocation_describe(struct sheaf_ctx *ctx, struct sheaf_site *site);
extern const struct sheaf_executor allocation_operations;

/* Reads a time as qstat shows it. Returns false for "infinity". */
bool read_time(const char *text, double *seconds);

#endif

/* The variables by which Slurm or HTCondor describes the job that this process is in. A new job
 * must not inherit them, on either scheduler. */
#ifndef PLUGINS_COMMON_ENCLOSING_H
#define PLUGINS_COMMON_ENCLOSING_H

#include <sheaf/context.h>

/* As an executor's `withholds`. */
bool describes_enclosing_job(struct sheaf_ctx *ctx, const char *variable);
/* Whether NAME=VALUE is one that HTCondor sets to a slot's cores, unless the job has its own. */
bool counts_threads(const char *variable);
/* Their names, then NULL. */
extern const char *const thread_variables[];

#endif

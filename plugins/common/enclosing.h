/* The variables by which a scheduler describes the job that this process is in. A new job must not
 * inherit them, on any scheduler. */
#ifndef PLUGINS_COMMON_ENCLOSING_H
#define PLUGINS_COMMON_ENCLOSING_H

#include <sheaf/context.h>

/* Set by job.h's scripts, in a worker and all that it starts. */
#define JOB_VARIABLE "SHEAF_JOB"

/* As an executor's `withholds`. */
bool describes_enclosing_job(struct sheaf_ctx *ctx, const char *variable);
/* Whether a worker's node, if it sets this variable, knows better than whoever submitted. */
bool belongs_to_node(const char *variable);
bool in_gridengine_job(void);
/* Whether NAME=VALUE is OMP_NUM_THREADS as PBS sets it, to all of the job's cores. */
bool counts_threads_of_pbs_job(const char *variable);
/* Whether NAME=VALUE is one that HTCondor sets to a slot's cores, unless the job has its own. */
bool counts_threads(const char *variable);
/* Their names, then NULL. */
extern const char *const thread_variables[];

#endif

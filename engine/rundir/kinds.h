/* The kind of a task, by which its figures are gathered with those of others. */
#ifndef ENGINE_RUNDIR_KINDS_H
#define ENGINE_RUNDIR_KINDS_H

#include <sheaf/workflow.h>

/* The code in `kinds`, added if new, of the task's kind or else its program's name. */
uint32_t kind_code(struct sheaf_names *kinds, const struct sheaf_workflow *flow, uint32_t task);

#endif

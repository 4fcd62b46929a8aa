/* `find .` also lists what sheaf keeps under .sheaf/, and a task must not be let loose on that. */
#ifndef ENGINE_PLAN_OWN_FILES_H
#define ENGINE_PLAN_OWN_FILES_H

#include <sheaf/workflow.h>

/* Leaves out, with a note, each task that stands alone and has such a file as a value. Takes a
 * finished workflow whose template is not yet applied, even on failure, and returns one. */
struct sheaf_workflow *skip_own_files(struct sheaf_ctx *ctx, struct sheaf_workflow *flow);

#endif

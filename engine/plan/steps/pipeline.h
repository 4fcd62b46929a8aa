/* Pipelines. A step is one task for each distinct combination of the values that it names. */
#ifndef ENGINE_PLAN_STEPS_PIPELINE_H
#define ENGINE_PLAN_STEPS_PIPELINE_H

#include <sheaf/host.h>

/* Takes a finished workflow whose tasks are steps, even on failure, and returns a finished one. Its
 * edges are those of `after`; workflow_prepare() adds the rest. */
struct sheaf_workflow *pipeline_expand(struct sheaf_workflow *steps,
                                       const struct sheaf_read_options *options);

#endif

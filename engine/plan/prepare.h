/* What the settings make of a workflow, before it is planned or run. */
#ifndef ENGINE_PLAN_PREPARE_H
#define ENGINE_PLAN_PREPARE_H

#include "engine/resources/file_index.h"

/* The tasks get their kinds' settings. Where files count, the task that makes one becomes a parent
 * of those that read it, and `files` is their index; else it is left as zeroes. Free that even if
 * this fails, and before the workflow. */
struct sheaf_workflow *workflow_prepare(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                        struct file_index *files);

#endif

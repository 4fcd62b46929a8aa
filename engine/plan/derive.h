/* Workflows made from the tasks of another. */
#ifndef ENGINE_PLAN_DERIVE_H
#define ENGINE_PLAN_DERIVE_H

#include "core/model/workflow.h"

/* An empty workflow that shares the strings and splits of `from`, and may outlive it. */
struct sheaf_workflow *workflow_derive(struct sheaf_ctx *ctx, const struct sheaf_workflow *from);
/* Gives a task of a derived workflow the texts, numbers and split of one of `from`. */
void workflow_copy_fields(struct sheaf_workflow *flow, uint32_t copy,
                          const struct sheaf_workflow *from, uint32_t task);
/* Adds to a derived workflow a copy of a task without its edges, under an id known to be new. */
uint32_t workflow_copy_task(struct sheaf_workflow *flow, const struct sheaf_workflow *from,
                            uint32_t task, const char *id);

#endif

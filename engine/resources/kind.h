/* Kinds of task. */
#ifndef ENGINE_RESOURCES_KIND_H
#define ENGINE_RESOURCES_KIND_H

#include <sheaf/workflow.h>

/* A task's kind or else its program's name. It need not end in a NUL. */
const char *kind_of(const struct sheaf_workflow *flow, uint32_t task, size_t *length);
/* Its code in `kinds`, added if new. */
uint32_t kind_code(struct sheaf_names *kinds, const struct sheaf_workflow *flow, uint32_t task);

#endif

/* Kinds of task. */
#ifndef ENGINE_RESOURCES_KIND_H
#define ENGINE_RESOURCES_KIND_H

#include <sheaf/host.h>

/* The code of a task's kind in `kinds`, added if new. */
uint32_t kind_code(struct sheaf_names *kinds, const struct sheaf_workflow *flow, uint32_t task);

#endif

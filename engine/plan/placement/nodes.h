/* From a storage system's names for hosts to the scheduler's. */
#ifndef ENGINE_PLAN_PLACEMENT_NODES_H
#define ENGINE_PLAN_PLACEMENT_NODES_H

#include "core/kinds/locality.h"
#include "engine/settings/settings.h"

/* The nodes that `hosts` stand for under the [placement] settings, with codes in the order of
 * their names. Sets node_of[h] to the code of host h's node. */
struct sheaf_names *nodes_for_hosts(struct sheaf_ctx *ctx,
                                    const struct placement_settings *settings,
                                    const struct sheaf_names *hosts, uint32_t *node_of);

#endif

/* From a storage system's names for hosts to the scheduler's. */
#ifndef CORE_PLAN_PLACEMENT_NODES_H
#define CORE_PLAN_PLACEMENT_NODES_H

#include <sheaf/collections.h>

/* Refuses what could not stand as one name in a list of hosts. */
int node_check_name(struct sheaf_ctx *ctx, const char *name, size_t length);
/* The nodes that `hosts` stand for under the [placement] settings, with codes in the order of
 * their names. Sets node_of[h] to the code of host h's node. */
struct sheaf_names *nodes_for_hosts(struct sheaf_ctx *ctx, const struct sheaf_names *hosts,
                                    uint32_t *node_of);

#endif

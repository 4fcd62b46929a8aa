/* Peers are tasks of one level, kind and site. None depends on another, and any way of bundling
 * them leaves the job graph without a cycle. */
#ifndef CLUSTERER_COMMON_PEERS_H
#define CLUSTERER_COMMON_PEERS_H

#include "names.h"
#include <sheaf/clusterer.h>

struct peers {
    const struct sheaf_workflow *flow;
    struct sheaf_span tasks; /* in input order; never empty */
    uint32_t level;
    struct job_namer *namer;
};

typedef int peers_fn(struct sheaf_ctx *ctx, const struct peers *peers);

/* Calls `bundle` for each group of peers, level by level, until one call fails. */
int for_each_peer_group(struct sheaf_ctx *ctx, struct sheaf_plan *plan, peers_fn *bundle);

/* Replaces `count` with the group's own value for a property such as clusters.size, if it has one.
 * As in Pegasus, the first task speaks for the group. */
int read_peer_count(struct sheaf_ctx *ctx, const struct peers *peers, const char *key,
                    uint32_t *count);

#endif

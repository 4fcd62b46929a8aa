/* The vote: each replica of each block that is read speaks for its host. */
#ifndef ENGINE_PLAN_PLACEMENT_VOTE_H
#define ENGINE_PLAN_PLACEMENT_VOTE_H

#include "engine/plan/placement/blocks.h"
#include "engine/plan/placement/readings.h"

/* Doubles, which are exact up to 8 PiB and cannot overflow beyond. */
struct votes {
    double blocks, bytes;
};

struct file_total;
struct host_total;

/* One vote after another over the same map. */
struct ballot {
    struct sheaf_ctx *ctx;
    const struct block_map *map;
    bool by_bytes;

    struct votes *tally; /* of each host */
    uint32_t *voters;    /* the hosts whose tally is not zero */
    uint32_t voter_count;
    double bytes; /* read in this vote, counting each once however many hosts hold it */

    /* A file of many blocks is added up once, for any number of tasks may read all of it. */
    struct file_total *totals;
    struct host_total *host_totals;
    uint32_t *total_of; /* of each file: 1 + its index in `totals`, or 0 */

    /* The results so far: each vote's winners, and the bytes of all votes. */
    struct sheaf_groups winners;
    size_t winner_capacity;
    double all_bytes, local_bytes;
};

/* Prepares for this many votes. Free the ballot even on failure. */
int ballot_open(struct sheaf_ctx *ctx, struct ballot *ballot, const struct block_map *map,
                uint32_t files, uint32_t votes);
void ballot_cast(struct ballot *ballot, const struct reading *reading);
/* Ends a vote, adding the hosts that are tied for most to `winners`. */
int ballot_decide(struct ballot *ballot);
void ballot_free(struct ballot *ballot);

#endif

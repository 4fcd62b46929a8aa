/* The inside of a pool: pool.c is the side that adds packets, and worker.c the side that takes
 * them. */
#ifndef CORE_KINDS_TRACE_POOL_H
#define CORE_KINDS_TRACE_POOL_H

#include "core/base/context.h"
#include "core/kinds/trace/packet.h"
#include <pthread.h>

#define NO_PACKET UINT64_MAX

/* Past this many, packets with a wrong end time are only counted. */
enum { MISMATCHES_SHOWN = 3 };

/* The codec of one wire type, open once for each worker. Each instance has a context of its own,
 * so that it can be opened while its worker runs. */
struct decoders {
    struct decoders *next;
    uint32_t wire_type;
    struct decoder {
        struct isolated context;
        struct sheaf_ctx *codec;
    } of_worker[];
};

/* A place in the queue. Whoever takes it leaves a used buffer in exchange for `body`. */
struct entry {
    struct sheaf_packet packet;
    struct bytes body;
    struct decoders *decoders;
};

struct worker {
    struct sheaf_pool *pool;
    pthread_t thread;
    struct isolated context;
    struct entry entry;
    struct records records;
};

struct sheaf_pool {
    /* Fixed before the first thread starts. */
    struct sheaf_listener listener;
    struct sheaf_legend legend;
    struct worker *workers;
    struct entry *queue; /* packet p is in queue[p % depth] */
    uint32_t depth;
    int interrupt; /* an eventfd that ends a blocked read of `in` */

    /* For the adding thread alone. */
    struct sheaf_ctx *ctx;
    struct sheaf_input *in;
    struct decoders *decoders;
    uint32_t started;
    uint64_t announced;
    bool in_packets, begun;

    /* For the worker that is handing on a timeline. */
    uint64_t mismatches;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t work, room, turn;
    uint64_t added, taken, handed_on;
    bool closed, handing_on;
    uint64_t failed; /* the earliest packet that failed, or NO_PACKET; later ones are dropped */
    bool listener_failed;
    struct isolated failure;
};

/* `data` is a worker. */
void *worker_run(void *data);
/* Takes the failure in `from` as that of a packet, unless an earlier one has failed. */
void pool_fail(struct sheaf_pool *pool, uint64_t packet, struct sheaf_ctx *from, bool listener);

#endif

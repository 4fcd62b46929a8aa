/* A thread of the pool. */
#include "core/kinds/trace/pool.h"
#include <inttypes.h>
#include <sys/eventfd.h>

void pool_fail(struct sheaf_pool *pool, uint64_t packet, struct sheaf_ctx *from, bool listener)
{
    pthread_mutex_lock(&pool->lock);
    if (packet < pool->failed) {
        pool->failed = packet;
        pool->listener_failed = listener;
        sheaf_recover(&pool->failure.ctx);
        context_adopt_failure(&pool->failure.ctx, from);
    }
    pthread_cond_broadcast(&pool->work);
    pthread_cond_broadcast(&pool->turn);
    pthread_cond_signal(&pool->room);
    pthread_mutex_unlock(&pool->lock);
    sheaf_recover(from);
    eventfd_write(pool->interrupt, 1);
}

/* Moves the next packet to the worker's own entry and returns its number, or NO_PACKET. */
static uint64_t take(struct worker *worker)
{
    struct sheaf_pool *pool = worker->pool;
    uint64_t packet = NO_PACKET;
    pthread_mutex_lock(&pool->lock);
    while (pool->taken == pool->added && !pool->closed && pool->failed == NO_PACKET)
        pthread_cond_wait(&pool->work, &pool->lock);
    if (pool->taken < pool->added && pool->taken < pool->failed) {
        packet = pool->taken++;
        struct entry *queued = &pool->queue[packet % pool->depth];
        struct bytes used = worker->entry.body;
        worker->entry = *queued;
        queued->body = used;
        pthread_cond_signal(&pool->room);
    }
    pthread_mutex_unlock(&pool->lock);
    return packet;
}

/* Waits until the listener is free for this packet. False if the packet is to be dropped. */
static bool begin_turn(struct sheaf_pool *pool, uint64_t packet)
{
    pthread_mutex_lock(&pool->lock);
    while (packet < pool->failed && !pool->listener_failed &&
           (pool->handing_on || (pool->listener.in_order && pool->handed_on != packet)))
        pthread_cond_wait(&pool->turn, &pool->lock);
    bool wanted = packet < pool->failed && !pool->listener_failed;
    pool->handing_on |= wanted;
    pthread_mutex_unlock(&pool->lock);
    return wanted;
}

static void end_turn(struct sheaf_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->handing_on = false;
    pool->handed_on++;
    pthread_cond_broadcast(&pool->turn);
    pthread_mutex_unlock(&pool->lock);
}

static int hand_on(struct worker *worker, uint64_t number)
{
    struct sheaf_pool *pool = worker->pool;
    struct sheaf_ctx *ctx = &worker->context.ctx;
    const struct sheaf_packet *packet = &worker->entry.packet;
    struct sheaf_timeline timeline = {number, packet->rank, (size_t)packet->count,
                                      worker->records.time, worker->records.context};
    int64_t end = timeline.count ? timeline.time[timeline.count - 1] : packet->end;
    if (end != packet->end && pool->mismatches++ < MISMATCHES_SHOWN)
        sheaf_warn(ctx,
                   "%s: packet %" PRIu64 ": rank %" PRId64 " should end at %" PRId64
                   " but its records end at %" PRId64 ", so its times are probably wrong",
                   pool->legend.title, number + 1, packet->rank, packet->end, end);
    if (pool->listener.timeline(ctx, pool->listener.data, &timeline) < 0)
        return sheaf_fail(ctx, "the listener refused rank %" PRId64, packet->rank);
    return 0;
}

void *worker_run(void *data)
{
    struct worker *worker = data;
    struct sheaf_pool *pool = worker->pool;
    const struct sheaf_packet *packet = &worker->entry.packet;
    for (uint64_t number; (number = take(worker)) != NO_PACKET;) {
        struct decoder *decoder = &worker->entry.decoders->of_worker[worker - pool->workers];
        struct sheaf_ctx *ctx = &decoder->context.ctx;
        if (packet_decode(ctx, decoder->codec, packet, &worker->records) < 0) {
            sheaf_fail_within(ctx, "rank %" PRId64, packet->rank);
            pool_fail(pool, number, ctx, false);
        } else if (begin_turn(pool, number)) {
            if (hand_on(worker, number) < 0)
                pool_fail(pool, number, &worker->context.ctx, true);
            end_turn(pool);
        }
    }
    return NULL;
}

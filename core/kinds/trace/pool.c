/* Filling the pool's queue, and winding the pool up. */
#include "core/kinds/trace/pool.h"
#include "core/base/stream.h"
#include "core/base/system.h"
#include "core/kinds/trace/legend.h"
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <sheaf/codec.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>

static uint32_t thread_count(uint32_t wanted)
{
    cpu_set_t allowed;
    if (!wanted)
        wanted = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (uint32_t)CPU_COUNT(&allowed);
    return MIN(wanted, SHEAF_MAX_THREADS);
}

static void pool_free(struct sheaf_pool *pool)
{
    for (struct decoders *decoders; (decoders = pool->decoders);) {
        pool->decoders = decoders->next;
        for (uint32_t i = 0; i < pool->listener.threads; i++)
            sheaf_close(decoders->of_worker[i].codec);
        free(decoders);
    }
    for (uint32_t i = 0; i < pool->started; i++) {
        free(pool->workers[i].entry.body.at);
        records_free(&pool->workers[i].records);
    }
    for (uint32_t i = 0; pool->queue && i < pool->depth; i++)
        free(pool->queue[i].body.at);
    if (pool->in)
        input_set_interrupt(pool->in, -1);
    close_fd(&pool->interrupt);
    legend_free(&pool->legend);
    free(pool->queue);
    free(pool->workers);
    free(pool);
}

struct sheaf_pool *sheaf_pool_new(struct sheaf_ctx *ctx, struct sheaf_input *in,
                                  const struct sheaf_listener *listener)
{
    struct sheaf_pool *pool = sheaf_alloc(ctx, 1, sizeof *pool);
    if (!pool)
        return NULL;
    *pool = (struct sheaf_pool){.ctx = ctx,
                                .in = in,
                                .interrupt = eventfd(0, EFD_CLOEXEC),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .work = PTHREAD_COND_INITIALIZER,
                                .room = PTHREAD_COND_INITIALIZER,
                                .turn = PTHREAD_COND_INITIALIZER,
                                .failed = NO_PACKET};
    if (pool->interrupt < 0)
        sheaf_fail_system(ctx, errno, "cannot make a pool of threads");
    memcpy(&pool->listener, listener, MIN(listener->size, sizeof *listener));
    if (!pool->listener.timeline)
        sheaf_fail(ctx, "a trace listener needs its size and a timeline function");
    context_isolate(&pool->failure, NULL);
    pool->listener.threads = thread_count(pool->listener.threads);
    pool->depth = pool->listener.threads + 2;
    pool->queue = sheaf_alloc(ctx, pool->depth, sizeof *pool->queue);
    pool->workers = sheaf_alloc(ctx, pool->listener.threads, sizeof *pool->workers);
    legend_init(ctx, &pool->legend, in ? sheaf_input_name(in) : "trace");
    if (sheaf_fault(ctx)) {
        pool_free(pool);
        return NULL;
    }
    if (in)
        input_set_interrupt(in, pool->interrupt);
    return pool;
}

struct sheaf_legend *sheaf_pool_legend(struct sheaf_pool *pool)
{
    return &pool->legend;
}

void sheaf_pool_announce(struct sheaf_pool *pool, uint64_t packets)
{
    pool->in_packets = true;
    pool->announced = packets;
}

/* Loading is not thread-safe, so this thread opens the workers' codecs for them. */
static struct decoders *find_decoders(struct sheaf_pool *pool, uint32_t wire_type)
{
    struct decoders *decoders = pool->decoders;
    while (decoders && decoders->wire_type != wire_type)
        decoders = decoders->next;
    if (decoders)
        return decoders;
    uint32_t count = pool->listener.threads;
    if (!(decoders = sheaf_alloc(pool->ctx, 1, sizeof *decoders + count * sizeof(struct decoder))))
        return NULL;
    decoders->wire_type = UINT32_MAX; /* until all are open */
    decoders->next = pool->decoders;
    pool->decoders = decoders;
    for (struct decoder *each = decoders->of_worker; each < decoders->of_worker + count; each++) {
        struct sheaf_ctx *own = context_isolate(&each->context, pool->ctx);
        if (!(each->codec = sheaf_codec_open_wire(own, wire_type))) {
            context_adopt_failure(pool->ctx, own);
            return NULL;
        }
    }
    decoders->wire_type = wire_type;
    return decoders;
}

static int start_worker(struct sheaf_pool *pool)
{
    struct worker *worker = &pool->workers[pool->started];
    worker->pool = pool;
    context_isolate(&worker->context, pool->ctx);
    int error = pthread_create(&worker->thread, NULL, worker_run, worker);
    if (error)
        return sheaf_fail_system(pool->ctx, error, "cannot start a thread");
    pool->started++;
    return 0;
}

static int begin_listening(struct sheaf_pool *pool)
{
    const struct sheaf_listener *listener = &pool->listener;
    if (pool->begun || !listener->begin ||
        listener->begin(pool->ctx, listener->data, &pool->legend) == 0) {
        pool->begun = true;
        return 0;
    }
    sheaf_fail(pool->ctx, "the listener refused the trace");
    pool_fail(pool, 0, pool->ctx, true);
    return -1;
}

/* The next place in the queue, which no worker touches until it is added. NULL after a failure. */
static struct entry *wait_for_room(struct sheaf_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->added - pool->taken == pool->depth && pool->failed == NO_PACKET)
        pthread_cond_wait(&pool->room, &pool->lock);
    bool failed = pool->failed != NO_PACKET;
    pthread_mutex_unlock(&pool->lock);
    return failed ? NULL : &pool->queue[pool->added % pool->depth];
}

static int fetch_body(struct sheaf_pool *pool, struct entry *entry)
{
    size_t length = (size_t)entry->packet.length;
    if (SHEAF_RESERVE(pool->ctx, entry->body.at, entry->body.capacity, length + 1) < 0)
        return -1;
    ssize_t got = 0;
    if (entry->packet.body) {
        memcpy(entry->body.at, entry->packet.body, length);
        got = (ssize_t)length;
    } else if (pool->in && (got = sheaf_input_read(pool->in, entry->body.at, length)) < 0) {
        return -1;
    }
    entry->packet.body = entry->body.at;
    if ((size_t)got < length)
        return sheaf_fail(pool->ctx, "the input ends after %zd of its %zu bytes", got, length);
    return 0;
}

int sheaf_pool_add(struct sheaf_pool *pool, const struct sheaf_packet *packet)
{
    struct entry *entry = wait_for_room(pool);
    if (!entry)
        return -1;
    entry->packet = (struct sheaf_packet){0};
    memcpy(&entry->packet, packet, MIN(packet->size, sizeof *packet));
    if (packet_check(pool->ctx, &entry->packet) < 0 ||
        !(entry->decoders = find_decoders(pool, packet_wire_type(&entry->packet))) ||
        fetch_body(pool, entry) < 0 || begin_listening(pool) < 0 ||
        (pool->started < pool->listener.threads && start_worker(pool) < 0))
        return -1;
    pthread_mutex_lock(&pool->lock);
    pool->added++;
    pthread_cond_signal(&pool->work);
    pthread_mutex_unlock(&pool->lock);
    return 0;
}

static void end_threads(struct sheaf_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    pthread_cond_broadcast(&pool->work);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
}

/* Tells the listener, and rewords the failure as "INPUT: packet N of M: cause". */
static void place_failure(struct sheaf_pool *pool)
{
    struct sheaf_ctx *failure = &pool->failure.ctx;
    const char *title = pool->legend.title;
    char *why = pool->failure.diagnostics.error;
    size_t named = strlen(title);
    /* The input stream gives its own name. */
    if (strncmp(why, title, named) == 0 && strncmp(why + named, ": ", 2) == 0)
        memmove(why, why + named + 2, strlen(why + named + 2) + 1);
    if (pool->listener.failed)
        pool->listener.failed(pool->listener.data, pool->failed, why);
    if (pool->announced > pool->failed)
        sheaf_fail_within(failure, "packet %" PRIu64 " of %" PRIu64, pool->failed + 1,
                          pool->announced);
    else if (pool->in_packets)
        sheaf_fail_within(failure, "packet %" PRIu64, pool->failed + 1);
    sheaf_fail_within(failure, "%s", title);
}

int sheaf_pool_finish(struct sheaf_pool *pool)
{
    struct sheaf_ctx *ctx = pool->ctx;
    const struct sheaf_listener *listener = &pool->listener;
    if (pool->added < pool->announced)
        sheaf_fail(ctx, "the input ends before it");
    if (sheaf_fault(ctx))
        pool_fail(pool, pool->added, ctx, false);
    end_threads(pool);
    if (pool->mismatches > MISMATCHES_SHOWN)
        sheaf_warn(ctx, "%s: %s packets in all do not end when they should", pool->legend.title,
                   sheaf_show_count(pool->mismatches).text);
    if (pool->failed == NO_PACKET)
        begin_listening(pool);
    else if (!pool->listener_failed)
        place_failure(pool);
    if (pool->begun && listener->end && listener->end(ctx, listener->data) < 0) {
        sheaf_fail(ctx, "the listener refused the trace");
        context_adopt_failure(&pool->failure.ctx, ctx);
    }
    int result =
        sheaf_fault(&pool->failure.ctx) ? context_adopt_failure(ctx, &pool->failure.ctx) : 0;
    pool_free(pool);
    return result;
}

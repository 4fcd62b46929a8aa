/* The decompression pool. tests/tsan runs this suite under ThreadSanitizer too. */
#include "tests/unit/unit.h"
#include <endian.h>
#include <semaphore.h>
#include <sheaf/codec.h>
#include <sheaf/trace.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

enum { PACKETS = 120, MOST_RECORDS = 1500, STEP = 1000 };

/* Check's assertions are for the main thread, so the listener only takes notes. */
struct heard {
    bool seen[PACKETS];
    atomic_uint count;
    unsigned wrong, out_of_order, begun, ended, failures;
    uint64_t refuse, failed; /* packets */
    char why[200];
    sem_t delivered;
};

static size_t records_of(int64_t rank)
{
    return (size_t)rank * 7919 % MOST_RECORDS;
}

static int hear(struct sheaf_ctx *own, void *data, const struct sheaf_timeline *timeline)
{
    struct heard *heard = data;
    if (heard->refuse && timeline->packet == heard->refuse)
        return sheaf_fail_system(own, 0, "no room");
    heard->out_of_order += timeline->packet != heard->count;
    heard->wrong += timeline->count != records_of(timeline->rank) || heard->begun != 1 ||
                    timeline->packet != (uint64_t)timeline->rank || heard->seen[timeline->rank];
    for (size_t i = 0; i < timeline->count; i++)
        heard->wrong += timeline->time[i] != timeline->rank + (int64_t)i * STEP ||
                        timeline->context[i] != i % 7;
    heard->seen[timeline->rank] = true;
    heard->count++;
    sem_post(&heard->delivered);
    return 0;
}

static int hear_begin(struct sheaf_ctx *own, void *data, const struct sheaf_legend *legend)
{
    (void)own, (void)legend;
    ((struct heard *)data)->begun++;
    return 0;
}

static int hear_end(struct sheaf_ctx *own, void *data)
{
    (void)own;
    ((struct heard *)data)->ended++;
    return 0;
}

static void hear_failure(void *data, uint64_t packet, const char *why)
{
    struct heard *heard = data;
    heard->failures++;
    heard->failed = packet;
    snprintf(heard->why, sizeof heard->why, "%s", why);
}

static struct sheaf_listener listen_with(struct heard *heard, uint32_t threads, bool in_order)
{
    ck_assert_int_eq(sem_init(&heard->delivered, 0, 0), 0);
    return (struct sheaf_listener){sizeof(struct sheaf_listener),
                                   heard,
                                   threads,
                                   in_order,
                                   hear_begin,
                                   hear,
                                   hear_end,
                                   hear_failure};
}

/* The body lasts until the next call. */
static struct sheaf_packet make_packet(int64_t rank, uint32_t compression, bool damaged)
{
    static uint64_t pairs[MOST_RECORDS];
    static uint8_t packed[2 * sizeof pairs];
    size_t count = records_of(rank);
    for (size_t i = 0; i < count; i++)
        pairs[i] = htobe64((uint64_t)(i ? STEP : 0) << 32 | i % 7);
    uLongf length = sizeof packed;
    ck_assert_int_eq(compress2(packed, &length, (Bytef *)pairs, count * sizeof *pairs, 1), Z_OK);
    packed[length - 1] ^= damaged;
    bool raw = (compression & 0xFFFF) == SHEAF_WIRE_RAW;
    return (struct sheaf_packet){.size = sizeof(struct sheaf_packet),
                                 .rank = rank,
                                 .count = (int64_t)count,
                                 .begin = rank,
                                 .end = rank + ((int64_t)count - 1) * STEP,
                                 .compression = compression,
                                 .length = (int64_t)(raw ? count * sizeof *pairs : length),
                                 .body = raw ? (void *)pairs : packed};
}

static int add(struct sheaf_pool *pool, int64_t rank, uint32_t compression, bool damaged)
{
    struct sheaf_packet packet = make_packet(rank, compression, damaged);
    return sheaf_pool_add(pool, &packet);
}

START_TEST(every_packet_arrives_once)
{
    for (uint32_t round = 0; round < 8; round++) {
        struct heard heard = {0};
        uint32_t threads = 1 + round / 2 * 2;
        struct sheaf_listener listener = listen_with(&heard, threads, round % 2);
        struct sheaf_pool *pool = sheaf_pool_new(ctx, NULL, &listener);
        for (uint32_t rank = 0; rank < PACKETS; rank++) {
            /* The second codec is opened while the threads are at work. */
            ck_ok(add(pool, rank, rank << 16 | (rank < 30 ? 0 : rank % 2), false));
            ck_assert_msg(rank + 1 - heard.count <= 2 * threads + 2, "the queue is not bounded");
        }
        ck_ok(sheaf_pool_finish(pool));
        ck_assert_uint_eq(heard.count, PACKETS);
        ck_assert_uint_eq(heard.wrong + heard.failures, 0);
        ck_assert_uint_eq(heard.ended, 1);
        ck_assert(!listener.in_order || !heard.out_of_order);
    }
}
END_TEST

static int decode_after_another(struct sheaf_ctx *own, const struct sheaf_packet *packet,
                                const uint8_t *bytes, int64_t *time, uint32_t *context)
{
    (void)own, (void)packet, (void)time, (void)context;
    sem_t *delivered;
    memcpy(&delivered, bytes, sizeof delivered);
    return sem_wait(delivered);
}

START_TEST(a_slow_packet_holds_up_no_other)
{
    struct heard heard = {0};
    struct sheaf_listener listener = listen_with(&heard, 2, false);
    struct sheaf_pool *pool = sheaf_pool_new(ctx, NULL, &listener);
    sem_t *delivered = &heard.delivered;
    struct sheaf_packet slow = {.size = sizeof slow,
                                .length = sizeof delivered,
                                .body = &delivered,
                                .decode = decode_after_another,
                                .unpacked = sizeof delivered};
    ck_ok(sheaf_pool_add(pool, &slow));
    ck_ok(add(pool, 1, SHEAF_WIRE_ZLIB, false));
    ck_ok(sheaf_pool_finish(pool));
    ck_assert_uint_eq(heard.out_of_order, 2);
    ck_assert_uint_eq(heard.wrong, 0);
}
END_TEST

START_TEST(the_earliest_damage_is_told_and_what_came_before_is_kept)
{
    uint64_t seed = 9;
    for (uint32_t round = 0; round < 24; round++) {
        struct heard heard = {0};
        struct sheaf_listener listener = listen_with(&heard, 1 + round % 5, round % 2);
        struct sheaf_pool *pool = sheaf_pool_new(ctx, NULL, &listener);
        uint32_t first = (uint32_t)(sheaf_random(&seed) % 30);
        sheaf_pool_announce(pool, PACKETS);
        for (uint32_t rank = 0; rank < PACKETS; rank++)
            if (add(pool, rank, SHEAF_WIRE_ZLIB, rank == first || rank == first + 2) < 0)
                break;
        ck_assert_int_eq(sheaf_pool_finish(pool), -1);
        char place[64];
        snprintf(place, sizeof place, "packet %u of %d: rank %u: ", first + 1, PACKETS, first);
        ck_failure(place);
        ck_assert_uint_eq(heard.failures, 1);
        ck_assert_uint_eq(heard.failed, first);
        ck_assert_uint_eq(heard.wrong, 0);
        for (uint32_t rank = 0; rank <= first; rank++)
            ck_assert(heard.seen[rank] == (rank < first));
        ck_assert(!listener.in_order || heard.count == first);
        ck_assert_uint_eq(heard.ended, 1);
    }
}
END_TEST

START_TEST(a_listener_that_fails_stops_the_pool)
{
    struct heard heard = {.refuse = 5};
    struct sheaf_listener listener = listen_with(&heard, 4, true);
    struct sheaf_pool *pool = sheaf_pool_new(ctx, NULL, &listener);
    uint32_t added = 0;
    while (added < PACKETS && add(pool, added, SHEAF_WIRE_RAW, false) == 0)
        added++;
    ck_assert_int_eq(sheaf_pool_finish(pool), -1);
    ck_assert_uint_lt(added, 20);
    ck_assert_int_eq(sheaf_fault(ctx), SHEAF_FAULT_SYSTEM);
    ck_assert_str_eq(sheaf_error(ctx), "no room");
    ck_assert_uint_eq(heard.count, 5);
    ck_assert_uint_eq(heard.failures, 0);
}
END_TEST

/* Reads three packets of five from a pipe that then stays open and silent. */
static void read_silent_pipe(struct heard *heard, const char *format, bool damaged)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], "HERE", 4), 4);
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct sheaf_packet packet = make_packet(rank, SHEAF_WIRE_ZLIB, damaged && rank == 2);
        uint32_t header[] = {htobe32(rank),
                             htobe32((uint32_t)packet.count),
                             0,
                             htobe32((uint32_t)packet.begin),
                             0,
                             htobe32((uint32_t)packet.end),
                             htobe32((uint32_t)packet.length)};
        ck_assert_int_eq(write(ends[1], header, sizeof header), sizeof header);
        ck_assert_int_eq(write(ends[1], packet.body, (size_t)packet.length), packet.length);
    }
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    struct sheaf_listener listener = listen_with(heard, 3, false);
    ck_assert_int_eq(sheaf_trace_read(ctx, path, format, &listener), -1);
    close(ends[0]);
    close(ends[1]);
}

START_TEST(a_stall_is_told)
{
    struct heard heard = {0};
    read_silent_pipe(&heard, "packets,count=5,timeout=50ms", false);
    ck_failure(": packet 4 of 5: nothing arrived for 50 ms");
    ck_assert_uint_eq(heard.count, 3);
    ck_assert_uint_eq(heard.failed, 3);
    ck_assert_str_eq(heard.why, "nothing arrived for 50 ms");
}
END_TEST

START_TEST(damage_ends_a_read_that_would_wait_for_ever)
{
    struct heard heard = {0};
    read_silent_pipe(&heard, "packets,count=5,timeout=0", true);
    ck_failure(": packet 3 of 5: rank 2: ");
    ck_assert_uint_eq(heard.count, 2);
    ck_assert_uint_eq(heard.failed, 2);
}
END_TEST

START_TEST(a_writer_moves_between_threads)
{
    static const char *const formats[] = {"native", "packets"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(formats); i++) {
        struct sheaf_listener writing = {.size = sizeof writing, .threads = 4};
        struct sheaf_trace_writer *writer = sheaf_trace_writer_new(ctx, "t", formats[i], &writing);
        ck_assert_ptr_nonnull(writer);
        struct sheaf_pool *pool = sheaf_pool_new(ctx, NULL, &writing);
        for (uint32_t rank = 0; rank < PACKETS; rank++)
            ck_ok(add(pool, rank, rank % 2, false));
        ck_ok(sheaf_pool_finish(pool));
        sheaf_trace_writer_free(writer);

        struct heard heard = {0};
        struct sheaf_listener listener = listen_with(&heard, 4, true);
        ck_ok(sheaf_trace_read(ctx, "t", NULL, &listener));
        ck_assert_uint_eq(heard.count, PACKETS);
        ck_assert_uint_eq(heard.wrong + heard.out_of_order, 0);
    }
}
END_TEST

START_TEST(structs_of_an_older_release_are_filled_with_zeroes)
{
    struct heard heard = {0};
    struct sheaf_listener listener = listen_with(&heard, 1, true);
    listener.size = offsetof(struct sheaf_listener, end);
    struct sheaf_pool *pool = sheaf_pool_new(ctx, NULL, &listener);
    struct sheaf_packet packet = make_packet(0, SHEAF_WIRE_ZLIB, false);
    packet.size = offsetof(struct sheaf_packet, decode);
    packet.decode = decode_after_another;
    ck_ok(sheaf_pool_add(pool, &packet));
    ck_ok(sheaf_pool_finish(pool));
    ck_assert_uint_eq(heard.count, 1);
    ck_assert_uint_eq(heard.ended, 0);
}
END_TEST

SUITE("pool", every_packet_arrives_once, a_slow_packet_holds_up_no_other,
      the_earliest_damage_is_told_and_what_came_before_is_kept,
      a_listener_that_fails_stops_the_pool, a_stall_is_told,
      damage_ends_a_read_that_would_wait_for_ever, a_writer_moves_between_threads,
      structs_of_an_older_release_are_filled_with_zeroes);

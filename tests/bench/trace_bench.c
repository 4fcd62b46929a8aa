/* For bench_trace.py. Makes a trace, or decodes one and prints a sum over its records.
 *
 *   trace_bench make FILE FORMAT RANKS RECORDS
 *   trace_bench decode FILE CODEC THREADS
 *   trace_bench inflate FILE                     zlib alone, on the bodies of a packet stream */
#include "core/host/host.h"
#include <endian.h>
#include <inttypes.h>
#include <math.h>
#include <sheaf/trace.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

static double uniform(uint64_t *seed)
{
    return ((double)(sheaf_random(seed) >> 11) + 1) / 0x1p53;
}

/* Shaped like HPCToolkit's own test databases: nanoseconds from a microsecond clock, a sample every
 * 6 ms that comes a few microseconds late and now and then slips by a millisecond, and nearly all
 * samples in a handful of contexts, in no order. */
static void sample_rank(uint64_t *seed, uint64_t *pairs, struct sheaf_packet *packet)
{
    static const uint32_t hot[] = {190, 194, 175, 199, 190, 194, 190, 175};
    int64_t late = 0;
    packet->end = packet->begin = INT64_C(1714105057979143000) + 1000 * packet->rank;
    for (int64_t i = 0; i < packet->count; i++) {
        int64_t now_late = llround(log(uniform(seed)) * (uniform(seed) < 0.05 ? -25 : -4));
        int64_t slip = uniform(seed) < 0.006 ? 1000 : 0;
        uint64_t delta = i ? (uint64_t)(6000 + slip + now_late - late) * 1000 : 0;
        uint64_t draw = sheaf_random(seed);
        pairs[i] = htobe64(delta << 32 | (draw % 200 ? hot[draw >> 61] : (draw >> 32) % 1000));
        packet->end += (int64_t)delta;
        late = now_late;
    }
}

static int make(struct sheaf_ctx *ctx, const char *path, const char *format, int64_t ranks,
                int64_t records)
{
    struct sheaf_listener listener = {.size = sizeof listener};
    SHEAF_AUTOFREE uint64_t *pairs = sheaf_alloc(ctx, (size_t)(records / ranks), sizeof *pairs);
    struct sheaf_trace_writer *writer = sheaf_trace_writer_new(ctx, path, format, &listener);
    struct sheaf_pool *pool = pairs && writer ? sheaf_pool_new(ctx, NULL, &listener) : NULL;
    uint64_t seed = 1;
    for (int64_t rank = 0; pool && rank < ranks; rank++) {
        struct sheaf_packet packet = {.size = sizeof packet,
                                      .rank = rank,
                                      .count = records / ranks,
                                      .length = records / ranks * 8,
                                      .body = pairs};
        sample_rank(&seed, pairs, &packet);
        if (sheaf_pool_add(pool, &packet) < 0)
            break;
    }
    int result = pool ? sheaf_pool_finish(pool) : -1;
    sheaf_trace_writer_free(writer);
    return result;
}

/* A rank's last time depends on all of its deltas. */
static int add_up(struct sheaf_ctx *ctx, void *sum, const struct sheaf_timeline *timeline)
{
    (void)ctx;
    size_t last = timeline->count - 1;
    *(uint64_t *)sum += last + (uint64_t)timeline->time[last] + timeline->context[last];
    return 0;
}

static int decode(struct sheaf_ctx *ctx, const char *path, uint32_t threads)
{
    uint64_t sum = 0;
    struct sheaf_listener listener = {
        .size = sizeof listener, .data = &sum, .threads = threads, .timeline = add_up};
    int result = sheaf_trace_read(ctx, path, NULL, &listener);
    printf("%" PRIu64 "\n", sum);
    return result;
}

static int inflate_only(struct sheaf_ctx *ctx, const char *path)
{
    static uint8_t body[1 << 22], pairs[1 << 22];
    uint32_t header[7];
    z_stream zlib = {0};
    FILE *file = fopen(path, "re");
    bool sound = file && fread(header, 4, 1, file) && inflateInit(&zlib) == Z_OK;
    while (sound && fread(header, sizeof header, 1, file)) {
        zlib.next_in = body;
        zlib.avail_in = be32toh(header[6]);
        zlib.next_out = pairs;
        zlib.avail_out = sizeof pairs;
        sound = zlib.avail_in <= sizeof body && fread(body, zlib.avail_in, 1, file) &&
                inflate(&zlib, Z_FINISH) == Z_STREAM_END && inflateReset(&zlib) == Z_OK;
    }
    inflateEnd(&zlib);
    if (file)
        fclose(file);
    return sound ? 0 : sheaf_fail(ctx, "cannot inflate %s", path);
}

static int run(struct sheaf_ctx *ctx, int argc, char **argv)
{
    int64_t first, second;
    if (argc == 6 && strcmp(argv[1], "make") == 0 && sheaf_parse_integer(argv[4], &first) &&
        sheaf_parse_integer(argv[5], &second) && first > 0)
        return make(ctx, argv[2], argv[3], first, second);
    if (argc == 5 && strcmp(argv[1], "decode") == 0 && sheaf_parse_integer(argv[4], &first))
        return sheaf_host_set(ctx, "plugins", "codec", argv[3], "the command line") < 0
                   ? -1
                   : decode(ctx, argv[2], (uint32_t)first);
    if (argc == 3 && strcmp(argv[1], "inflate") == 0)
        return inflate_only(ctx, argv[2]);
    return sheaf_fail(ctx, "bad usage; see %s", __FILE__);
}

int main(int argc, char **argv)
{
    struct sheaf_ctx *ctx = sheaf_host_new(NULL);
    int result = ctx ? run(ctx, argc, argv) : -1;
    if (ctx && result < 0)
        fprintf(stderr, "%s\n", sheaf_error(ctx));
    sheaf_host_free(ctx);
    return result < 0;
}

/* The reply of HPCToolkit's trace server: "HERE", then a header and a body for each rank. The
 * stream states neither its compression nor how many packets it holds, so options do. */
#include "reading.h"
#include <inttypes.h>
#include <sheaf/codec.h>

#define TAG "HERE"

/* Offsets in a header, whose integers are signed and big-endian. */
enum { RANK = 0, COUNT = 4, BEGIN = 8, END = 16, LENGTH = 24, HEADER_SIZE = 28 };
enum { PAIR_SIZE = 8 };

struct writer {
    struct sheaf_ctx *codec;
    uint8_t *pairs, *packed;
    size_t pairs_capacity, packed_capacity;
    uint64_t packets, splits;
};

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)suffix, (void)length;
    return match_magic(TAG, head);
}

static uint32_t compression_word(const struct sheaf_ctx *ctx)
{
    return (uint32_t)sheaf_option_integer(ctx, "compression");
}

/* A raw body begins with a delta of 0, which no zlib stream does. */
static bool looks_raw(struct sheaf_input *in, const struct sheaf_packet *packet)
{
    const char *body;
    return packet->count > 0 && packet->length == packet->count * PAIR_SIZE &&
           sheaf_input_peek(in, 4, &body) >= 4 && get_be32(body) == 0;
}

static int read_packet(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_pool *pool,
                       bool first)
{
    uint8_t header[HEADER_SIZE];
    if (read_whole(ctx, in, header, sizeof header, "its header") < 0)
        return -1;
    struct sheaf_packet packet = {.size = sizeof packet,
                                  .rank = (int32_t)get_be32(header + RANK),
                                  .count = (int32_t)get_be32(header + COUNT),
                                  .begin = (int64_t)get_be64(header + BEGIN),
                                  .end = (int64_t)get_be64(header + END),
                                  .length = (int32_t)get_be32(header + LENGTH),
                                  .compression = compression_word(ctx)};
    if (first)
        sheaf_pool_legend(pool)->tick = chosen_tick(ctx, packet.begin);
    if (!sheaf_option_given(ctx, "compression") && looks_raw(in, &packet))
        return sheaf_fail(ctx, "its body looks raw, not zlib; use --from packets,compression=0");
    return sheaf_pool_add(pool, &packet);
}

static struct sheaf_ctx *open_codec(struct sheaf_ctx *ctx)
{
    return sheaf_codec_open_wire(ctx, compression_word(ctx) & 0xFFFF);
}

static int read_stream(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_pool *pool)
{
    bool counted = sheaf_option_given(ctx, "count");
    uint64_t count = (uint64_t)sheaf_option_integer(ctx, "count");
    sheaf_input_set_timeout(in, sheaf_option_real(ctx, "timeout"));
    /* An unknown type is refused even if no packet follows. */
    SHEAF_AUTOCLOSE struct sheaf_ctx *codec = open_codec(ctx);
    if (!codec || expect_magic(ctx, in, TAG) < 0)
        return -1;
    sheaf_pool_legend(pool)->signed_contexts = true;
    sheaf_pool_announce(pool, count);
    for (uint64_t i = 0; !counted || i < count; i++) {
        const char *next;
        ssize_t held = sheaf_input_peek(in, 1, &next);
        if (held <= 0)
            return (int)held;
        if (read_packet(ctx, in, pool, i == 0) < 0)
            return -1;
    }
    if (more_at_hand(ctx, in))
        sheaf_warn(ctx, "%s: what follows packet %" PRIu64 " was not read", sheaf_input_name(in),
                   count);
    return 0;
}

static int begin(struct sheaf_ctx *ctx, const struct sheaf_legend *legend, struct sheaf_output *out)
{
    (void)legend;
    struct writer *writer = sheaf_state(ctx);
    if (!(writer->codec = open_codec(ctx)))
        return -1;
    sheaf_output_text(out, TAG);
    return 0;
}

/* Writes `count` records whose deltas all fit. */
static int write_packet(struct sheaf_ctx *ctx, int32_t rank, const int64_t *time,
                        const uint32_t *context, size_t count, struct sheaf_output *out)
{
    struct writer *writer = sheaf_state(ctx);
    size_t size = count * PAIR_SIZE, bound = sheaf_codec_bound(writer->codec, size);
    if (SHEAF_RESERVE(ctx, writer->pairs, writer->pairs_capacity, size + 1) < 0 ||
        SHEAF_RESERVE(ctx, writer->packed, writer->packed_capacity, bound + 1) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        put_be32(writer->pairs + i * PAIR_SIZE, i ? (uint32_t)(time[i] - time[i - 1]) : 0);
        put_be32(writer->pairs + i * PAIR_SIZE + 4, context[i]);
    }
    ssize_t length = sheaf_compress(writer->codec, writer->pairs, size, writer->packed, bound);
    if (length < 0)
        return -1;
    uint8_t header[HEADER_SIZE];
    put_be32(header + RANK, (uint32_t)rank);
    put_be32(header + COUNT, (uint32_t)count);
    put_be64(header + BEGIN, count ? (uint64_t)time[0] : 0);
    put_be64(header + END, count ? (uint64_t)time[count - 1] : 0);
    put_be32(header + LENGTH, (uint32_t)length);
    sheaf_output_write(out, header, sizeof header);
    sheaf_output_write(out, writer->packed, (size_t)length);
    writer->packets++;
    return 0;
}

static int write_timeline(struct sheaf_ctx *ctx, const struct sheaf_legend *legend,
                          const struct sheaf_timeline *timeline, struct sheaf_output *out)
{
    (void)legend;
    struct writer *writer = sheaf_state(ctx);
    const int64_t *time = timeline->time;
    int32_t rank = (int32_t)timeline->rank, delta;
    if (rank != timeline->rank)
        return sheaf_fail(ctx, "rank %" PRId64 " does not fit a packet's 32 bits", timeline->rank);
    size_t first = 0;
    for (size_t i = 1; i < timeline->count; i++) {
        if (!__builtin_sub_overflow(time[i], time[i - 1], &delta))
            continue;
        if (strcmp(sheaf_option_text(ctx, "gaps"), "refuse") == 0)
            return sheaf_fail(ctx,
                              "rank %" PRId32 ": the gap from %" PRId64 " to %" PRId64
                              " does not fit a packet's 32 bits; use gaps=split, or --to native",
                              rank, time[i - 1], time[i]);
        if (write_packet(ctx, rank, time + first, timeline->context + first, i - first, out) < 0)
            return -1;
        writer->splits++;
        first = i;
    }
    return write_packet(ctx, rank, time + first, timeline->context + first, timeline->count - first,
                        out);
}

static int end(struct sheaf_ctx *ctx, const struct sheaf_legend *legend, struct sheaf_output *out)
{
    (void)legend, (void)out;
    const struct writer *writer = sheaf_state(ctx);
    if (writer->splits)
        sheaf_warn(ctx,
                   "ranks were split at each gap too long for 32 bits, making %" PRIu64 " packets",
                   writer->packets);
    return 0;
}

static void close_writer(struct sheaf_ctx *ctx)
{
    struct writer *writer = sheaf_state(ctx);
    sheaf_close(writer->codec);
    free(writer->pairs);
    free(writer->packed);
}

static const struct sheaf_option options[] = {
    {"compression", SHEAF_INTEGER, "1",
     "The compression word; its low 16 bits are a codec's wire type (0 raw, 1 zlib)"},
    {"count", SHEAF_INTEGER, NULL, "Packets announced; without it, read to the end of the input"},
    TIMEOUT_OPTION,
    UNIT_OPTION,
    {"gaps", SHEAF_CHOICE, "split|refuse",
     "On writing a delta that does not fit 32 bits: start a new packet, or fail"},
    {0},
};

static const struct sheaf_trace_format ops = {
    .match = match, .read = read_stream, .begin = begin, .write = write_timeline, .end = end};

SHEAF_TRACE(ops, .name = "packets", .summary = "The packet stream of HPCToolkit's trace server",
            .options = options, .state_size = sizeof(struct writer), .close = close_writer);

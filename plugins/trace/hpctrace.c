/* HPCToolkit's .hpctrace: one thread's records, big-endian, running to the end of the file. */
#include "reading.h"
#include <inttypes.h>

#define MAGIC "HPCRUN-trace______"

enum { DATA_CENTRIC = 1 }; /* a flag: each record ends with a metric id */
enum { RECORD_SIZE = 12, METRIC_SIZE = 4 };

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)length;
    enum sheaf_match by_name = strcmp(suffix, "hpctrace") ? SHEAF_MATCH_NONE : SHEAF_MATCH_NAME;
    return match_magic(MAGIC, head) ? SHEAF_MATCH_CONTENT : by_name;
}

static int decode(struct sheaf_ctx *ctx, const struct sheaf_packet *packet, const uint8_t *bytes,
                  int64_t *time, uint32_t *context)
{
    int64_t stride = packet->count ? packet->unpacked / packet->count : 0;
    for (int64_t i = 0; i < packet->count; i++, bytes += stride) {
        if ((time[i] = (int64_t)get_be64(bytes)) < 0)
            return sheaf_fail(ctx, "the time %" PRIu64 " does not fit 63 bits", get_be64(bytes));
        context[i] = get_be32(bytes + 8);
    }
    return 0;
}

/* Returns the size of a record, or -1. */
static int read_header(struct sheaf_ctx *ctx, struct sheaf_input *in)
{
    char version[7] = "";
    uint8_t flags[8];
    if (expect_magic(ctx, in, MAGIC) < 0 ||
        read_whole(ctx, in, version, sizeof version - 1, "the header") < 0)
        return -1;
    if (strcmp(version, "01.00b") == 0)
        return RECORD_SIZE;
    if (strcmp(version, "01.01b") != 0)
        return sheaf_fail(ctx, "has version \"%s\"; sheaf reads 01.00b and 01.01b", version);
    if (read_whole(ctx, in, flags, sizeof flags, "the header") < 0)
        return -1;
    return get_be64(flags) & DATA_CENTRIC ? RECORD_SIZE + METRIC_SIZE : RECORD_SIZE;
}

static int read_records(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_pool *pool)
{
    int64_t stride = read_header(ctx, in), done = 0;
    if (stride < 0)
        return -1;
    for (;;) {
        const char *bytes;
        ssize_t held = sheaf_input_peek(in, (size_t)stride * SHEAF_MAX_RECORDS, &bytes);
        if (held < 0)
            return -1;
        struct sheaf_packet packet = {.size = sizeof packet,
                                      .rank = sheaf_option_integer(ctx, "rank"),
                                      .count = held / stride,
                                      .body = bytes,
                                      .decode = decode};
        if (packet.count > SHEAF_MAX_RECORDS)
            packet.count = SHEAF_MAX_RECORDS;
        if (held && !packet.count)
            return sheaf_fail(ctx, "the input ends inside record %" PRId64, done + 1);
        if (!held && done)
            return 0;
        packet.length = packet.unpacked = packet.count * stride;
        if (held) {
            packet.begin = (int64_t)get_be64(bytes);
            packet.end = (int64_t)get_be64(bytes + packet.length - stride);
        }
        if (!done)
            sheaf_pool_legend(pool)->tick = chosen_tick(ctx, packet.begin);
        if (sheaf_pool_add(pool, &packet) < 0)
            return -1;
        if (!held)
            return 0;
        sheaf_input_skip(in, (size_t)packet.length);
        done += packet.count;
    }
}

static const struct sheaf_option options[] = {
    {"rank", SHEAF_INTEGER, "0", "The rank to give the file's one timeline"},
    UNIT_OPTION,
    {0},
};

static const struct sheaf_trace_format ops = {.match = match, .read = read_records};

SHEAF_TRACE(ops, .name = "hpctrace", .summary = "One thread's trace from HPCToolkit's hpcrun",
            .options = options);

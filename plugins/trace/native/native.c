/* sheaf's own trace format: a signature, then blocks of a header and a body. doc/traces.md gives
 * the layout. */
#include "../reading.h"
#include "planes.h"
#include <inttypes.h>
#include <sheaf/codec.h>
#include <zlib.h>

#define MAGIC "\x89SHEAFTR"

enum { VERSION = 1, SIGNED_CONTEXTS = 1 };
/* Labels are written in blocks of about this many bytes. */
enum { LABEL_BLOCK = 1 << 20 };

/* A reader skips a type that it does not know. */
enum block_type { OPENING = 1, LABELS, RECORDS, CLOSING };

/* Offsets in a header, whose integers are little-endian. */
enum {
    TYPE = 0,
    COMPRESSION = 4,
    NUMBER = 8,   /* of the block, from 0 */
    SUBJECT = 16, /* the rank, the label, or in the opening the version */
    BEGIN = 24,   /* in the opening, the tick */
    END = 32,     /* in the opening, the flags */
    COUNT = 40,
    UNPACKED = 44,
    LENGTH = 48,
    BODY_CRC = 52,
    HEADER_CRC = 56,
    HEADER_SIZE = 60,
};

struct native {
    struct sheaf_ctx *codec;
    uint64_t blocks;
    uint8_t *plain, *packed;
    size_t plain_capacity, packed_capacity;
};

static uint32_t checksum(const void *bytes, size_t length)
{
    return (uint32_t)crc32_z(0, bytes, length);
}

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)suffix, (void)length;
    return match_magic(MAGIC, head);
}

/* Checks and consumes the next block, and returns its type or -1. The body lasts until the next
 * read. */
static int64_t read_block(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_packet *block)
{
    struct native *self = sheaf_state(ctx);
    uint8_t header[HEADER_SIZE];
    if (read_whole(ctx, in, header, sizeof header, "a block's header") < 0)
        return -1;
    if (get_le32(header + HEADER_CRC) != checksum(header, HEADER_CRC))
        return sheaf_fail(ctx, "a block's header fails its checksum");
    if (get_le64(header + NUMBER) != self->blocks++)
        return sheaf_fail(ctx, "a block is missing or out of place");
    *block = (struct sheaf_packet){.size = sizeof *block,
                                   .rank = (int64_t)get_le64(header + SUBJECT),
                                   .count = get_le32(header + COUNT),
                                   .begin = (int64_t)get_le64(header + BEGIN),
                                   .end = (int64_t)get_le64(header + END),
                                   .compression = get_le32(header + COMPRESSION),
                                   .length = get_le32(header + LENGTH),
                                   .decode = planes_decode,
                                   .unpacked = get_le32(header + UNPACKED)};
    if (block->length > SHEAF_MAX_PACKET || block->unpacked > SHEAF_MAX_PACKET)
        return sheaf_fail(ctx, "a block is past the limit of %s",
                          sheaf_show_size(SHEAF_MAX_PACKET).text);
    const char *body;
    size_t length = (size_t)block->length;
    if (sheaf_input_peek(in, length, &body) < block->length)
        return sheaf_fail(ctx, "the input ends inside a block");
    if (get_le32(header + BODY_CRC) != checksum(body, length))
        return sheaf_fail(ctx, "a block fails its checksum");
    sheaf_input_skip(in, length);
    block->body = body;
    return get_le32(header + TYPE);
}

static int read_opening(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_legend *legend)
{
    struct sheaf_packet block = {0};
    if (expect_magic(ctx, in, MAGIC) < 0 || read_block(ctx, in, &block) != OPENING)
        return sheaf_fail(ctx, "has no opening block");
    if (block.rank != VERSION)
        return sheaf_fail(ctx, "has version %" PRId64 "; this sheaf reads version %d", block.rank,
                          VERSION);
    if (block.begin < 1 || block.begin > 1000000000)
        return sheaf_fail(ctx, "its unit of time is not between a nanosecond and a second");
    legend->tick = block.begin;
    legend->signed_contexts = block.end & SIGNED_CONTEXTS;
    return 0;
}

/* `held` counts the memory that labels take, which a small file could otherwise inflate. */
static int read_labels(struct sheaf_ctx *ctx, const struct sheaf_packet *block,
                       struct sheaf_legend *legend, uint64_t *held)
{
    size_t size = (size_t)block->unpacked;
    if ((*held += size + (uint64_t)block->count * sizeof(size_t)) > SHEAF_MAX_UNPACKED)
        return sheaf_fail(ctx, "its labels are past the limit of %s",
                          sheaf_show_size((double)SHEAF_MAX_UNPACKED).text);
    SHEAF_AUTOCLOSE struct sheaf_ctx *codec =
        sheaf_codec_open_wire(ctx, block->compression & 0xFFFF);
    SHEAF_AUTOFREE char *texts = codec ? sheaf_alloc(ctx, size + 1, 1) : NULL;
    if (!texts || sheaf_decompress(codec, block->body, (size_t)block->length, texts, size) < 0)
        return -1;
    const char *text = texts;
    for (int64_t i = 0; i < block->count && text < texts + size; i++, text += strlen(text) + 1)
        if (block->rank == (uint8_t)block->rank &&
            sheaf_label_add(ctx, legend, (enum sheaf_label)block->rank, text) < 0)
            return -1;
    return text == texts + size ? 0 : sheaf_fail(ctx, "a block of labels is damaged");
}

static int read_blocks(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_pool *pool)
{
    struct sheaf_legend *legend = sheaf_pool_legend(pool);
    sheaf_input_set_timeout(in, sheaf_option_real(ctx, "timeout"));
    if (read_opening(ctx, in, legend) < 0)
        return -1;
    bool has_records = false;
    uint64_t label_bytes = 0;
    struct sheaf_packet block = {0};
    for (int64_t type; (type = read_block(ctx, in, &block)) != CLOSING;) {
        if (type < 0)
            return -1;
        if (type == LABELS && has_records)
            return sheaf_fail(ctx, "labels come after records");
        if (type == LABELS && read_labels(ctx, &block, legend, &label_bytes) < 0)
            return -1;
        if (type != RECORDS)
            continue;
        has_records = true;
        sheaf_pool_announce(pool, 0);
        if (sheaf_pool_add(pool, &block) < 0)
            return -1;
    }
    if (more_at_hand(ctx, in))
        sheaf_warn(ctx, "%s: what follows the end of the trace was not read", sheaf_input_name(in));
    return 0;
}

/* Compresses the block's `unpacked` bytes at `body`. */
static int write_block(struct sheaf_ctx *ctx, enum block_type type, struct sheaf_packet block,
                       struct sheaf_output *out)
{
    struct native *self = sheaf_state(ctx);
    size_t size = (size_t)block.unpacked, bound = sheaf_codec_bound(self->codec, size);
    if (SHEAF_RESERVE(ctx, self->packed, self->packed_capacity, bound + 1) < 0)
        return -1;
    ssize_t length = size ? sheaf_compress(self->codec, block.body, size, self->packed, bound) : 0;
    if (length < 0)
        return -1;
    uint8_t header[HEADER_SIZE];
    put_le32(header + TYPE, type);
    put_le32(header + COMPRESSION, sheaf_codec_wire_type(self->codec));
    put_le64(header + NUMBER, self->blocks++);
    put_le64(header + SUBJECT, (uint64_t)block.rank);
    put_le64(header + BEGIN, (uint64_t)block.begin);
    put_le64(header + END, (uint64_t)block.end);
    put_le32(header + COUNT, (uint32_t)block.count);
    put_le32(header + UNPACKED, (uint32_t)size);
    put_le32(header + LENGTH, (uint32_t)length);
    put_le32(header + BODY_CRC, checksum(self->packed, (size_t)length));
    put_le32(header + HEADER_CRC, checksum(header, HEADER_CRC));
    sheaf_output_write(out, header, sizeof header);
    sheaf_output_write(out, self->packed, (size_t)length);
    return 0;
}

static int write_labels(struct sheaf_ctx *ctx, const struct sheaf_legend *legend,
                        enum sheaf_label label, struct sheaf_output *out)
{
    SHEAF_AUTOTEXT struct sheaf_text texts = {0};
    for (int64_t i = 0, count = (int64_t)sheaf_label_count(legend, label); i < count;) {
        struct sheaf_packet block = {.rank = label};
        sheaf_text_clear(&texts);
        for (; i < count && texts.length < LABEL_BLOCK; i++, block.count++) {
            const char *text = sheaf_label(legend, label, i);
            sheaf_text_add_bytes(&texts, text ? text : "", text ? strlen(text) + 1 : 1);
        }
        block.unpacked = (int64_t)texts.length;
        if (!(block.body = sheaf_text_get(ctx, &texts)) || write_block(ctx, LABELS, block, out) < 0)
            return -1;
    }
    return 0;
}

static int begin(struct sheaf_ctx *ctx, const struct sheaf_legend *legend, struct sheaf_output *out)
{
    struct native *self = sheaf_state(ctx);
    if (!(self->codec = sheaf_open_configured(ctx, SHEAF_KIND_CODEC, NULL)))
        return -1;
    sheaf_output_text(out, MAGIC);
    struct sheaf_packet opening = {.rank = VERSION,
                                   .begin = legend->tick,
                                   .end = legend->signed_contexts ? SIGNED_CONTEXTS : 0};
    if (write_block(ctx, OPENING, opening, out) < 0)
        return -1;
    for (enum sheaf_label label = SHEAF_LABEL_HOST; label <= SHEAF_LABEL_OUTPUT; label++)
        if (write_labels(ctx, legend, label, out) < 0)
            return -1;
    return 0;
}

static int write_timeline(struct sheaf_ctx *ctx, const struct sheaf_legend *legend,
                          const struct sheaf_timeline *timeline, struct sheaf_output *out)
{
    (void)legend;
    struct native *self = sheaf_state(ctx);
    size_t count = timeline->count;
    if (SHEAF_RESERVE(ctx, self->plain, self->plain_capacity, planes_bound(count)) < 0)
        return -1;
    struct sheaf_packet block = {.rank = timeline->rank,
                                 .count = (int64_t)count,
                                 .begin = count ? timeline->time[0] : 0,
                                 .end = count ? timeline->time[count - 1] : 0,
                                 .body = self->plain,
                                 .unpacked = (int64_t)planes_encode(timeline, self->plain)};
    return write_block(ctx, RECORDS, block, out);
}

static int end(struct sheaf_ctx *ctx, const struct sheaf_legend *legend, struct sheaf_output *out)
{
    (void)legend;
    return write_block(ctx, CLOSING, (struct sheaf_packet){0}, out);
}

static void close_native(struct sheaf_ctx *ctx)
{
    struct native *self = sheaf_state(ctx);
    sheaf_close(self->codec);
    free(self->plain);
    free(self->packed);
}

static const struct sheaf_option options[] = {TIMEOUT_OPTION, {0}};

static const struct sheaf_trace_format ops = {
    .match = match, .read = read_blocks, .begin = begin, .write = write_timeline, .end = end};

SHEAF_TRACE(ops, .name = "native", .summary = "sheaf's own: small, checksummed and fast to read",
            .options = options, .state_size = sizeof(struct native), .close = close_native);

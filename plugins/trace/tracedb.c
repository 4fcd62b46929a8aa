/* HPCToolkit's trace.db, version 4: little-endian structures that point at each other. Pointers may
 * lead backwards and the input may be a pipe, so the whole file is held in memory. */
#include "reading.h"
#include <inttypes.h>

#define MAGIC "HPCTOOLKITtrce"
#define FOOTER "trace.db"

/* Offsets in the file's header, in the section, in a trace's header and in a sample. */
enum { MAJOR_VERSION = 14, SECTION = 24, FILE_HEADER_SIZE = 32 };
enum { TRACES = 0, TRACE_COUNT = 8, STRIDE = 12, SECTION_SIZE = 32 };
enum { PROFILE = 0, FIRST_SAMPLE = 8, SAMPLES_END = 16, TRACE_SIZE = 24 };
enum { CONTEXT = 8, SAMPLE_SIZE = 12 };

struct file {
    const uint8_t *bytes;
    uint64_t size;
    uint64_t unclaimed; /* by samples; without this, overlapping traces could multiply a file */
};

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)suffix, (void)length;
    return match_magic(MAGIC, head);
}

static int decode(struct sheaf_ctx *ctx, const struct sheaf_packet *packet, const uint8_t *bytes,
                  int64_t *time, uint32_t *context)
{
    for (int64_t i = 0; i < packet->count; i++, bytes += SAMPLE_SIZE) {
        if ((time[i] = (int64_t)get_le64(bytes)) < 0)
            return sheaf_fail(ctx, "the time %" PRIu64 " does not fit 63 bits", get_le64(bytes));
        context[i] = get_le32(bytes + CONTEXT);
    }
    return 0;
}

static bool holds(const struct file *file, uint64_t offset, uint64_t length)
{
    return offset <= file->size && length <= file->size - offset;
}

static int load(struct sheaf_ctx *ctx, struct sheaf_input *in, struct file *file)
{
    const char *bytes;
    ssize_t held = sheaf_input_peek(in, FILE_HEADER_SIZE, &bytes);
    if (held < (ssize_t)strlen(MAGIC) || !match_magic(MAGIC, bytes))
        return sheaf_fail(ctx, "is not a trace in the tracedb format");
    if (held > MAJOR_VERSION && bytes[MAJOR_VERSION] != 4)
        return sheaf_fail(ctx, "has version %u; sheaf reads version 4",
                          (uint8_t)bytes[MAJOR_VERSION]);
    if ((held = sheaf_input_peek(in, SHEAF_MAX_UNPACKED + 1, &bytes)) < 0)
        return -1;
    if ((uint64_t)held > SHEAF_MAX_UNPACKED)
        return sheaf_fail(ctx, "is past the limit of %s",
                          sheaf_show_size((double)SHEAF_MAX_UNPACKED).text);
    size_t footer = strlen(FOOTER);
    if ((size_t)held < FILE_HEADER_SIZE + footer ||
        memcmp(bytes + held - footer, FOOTER, footer) != 0)
        return sheaf_fail(ctx, "has no footer, so it is truncated or still being written");
    uint64_t size = (uint64_t)held - footer;
    *file = (struct file){(const uint8_t *)bytes, size, size};
    return 0;
}

static int add_trace(struct sheaf_ctx *ctx, struct file *file, const uint8_t *header,
                     struct sheaf_pool *pool)
{
    uint32_t profile = get_le32(header + PROFILE);
    uint64_t first = get_le64(header + FIRST_SAMPLE), size = get_le64(header + SAMPLES_END) - first;
    if (!holds(file, first, size) || size % SAMPLE_SIZE || size > file->unclaimed)
        return sheaf_fail(ctx, "the pointers to the samples of profile %" PRIu32 " are damaged",
                          profile);
    file->unclaimed -= size;
    const uint8_t *samples = file->bytes + first;
    int64_t left = (int64_t)(size / SAMPLE_SIZE);
    do {
        struct sheaf_packet packet = {.size = sizeof packet,
                                      .rank = profile,
                                      .count = left < SHEAF_MAX_RECORDS ? left : SHEAF_MAX_RECORDS,
                                      .body = samples,
                                      .decode = decode};
        packet.length = packet.unpacked = packet.count * SAMPLE_SIZE;
        if (left) {
            packet.begin = (int64_t)get_le64(samples);
            packet.end = (int64_t)get_le64(samples + packet.length - SAMPLE_SIZE);
        }
        if (sheaf_pool_add(pool, &packet) < 0)
            return -1;
        samples += packet.length;
        left -= packet.count;
    } while (left);
    return 0;
}

static int read_database(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_pool *pool)
{
    struct file file = {0};
    if (load(ctx, in, &file) < 0 || !file.bytes)
        return -1;
    uint64_t offset = get_le64(file.bytes + SECTION);
    if (!holds(&file, offset, SECTION_SIZE))
        return sheaf_fail(ctx, "its section of traces lies outside the file");
    const uint8_t *section = file.bytes + offset;
    uint64_t traces = get_le64(section + TRACES), count = get_le32(section + TRACE_COUNT);
    uint64_t stride = section[STRIDE];
    if (count && (stride < TRACE_SIZE || !holds(&file, traces, count * stride)))
        return sheaf_fail(ctx, "its table of %" PRIu64 " traces is damaged", count);
    for (uint64_t i = 0; i < count; i++)
        if (add_trace(ctx, &file, file.bytes + traces + i * stride, pool) < 0)
            return -1;
    return 0;
}

static const struct sheaf_trace_format ops = {.match = match, .read = read_database};

SHEAF_TRACE(ops, .name = "tracedb", .summary = "The trace.db of an HPCToolkit database");

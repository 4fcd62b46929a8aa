#include "core/kinds/trace/packet.h"
#include <endian.h>
#include <inttypes.h>
#include <sheaf/codec.h>
#include <string.h>

enum { PAIR_SIZE = 8 };

/* Left scalar: in a profile this is under a tenth of what inflate takes. */
static int decode_pairs(struct sheaf_ctx *ctx, const struct sheaf_packet *packet,
                        const uint8_t *bytes, int64_t *time, uint32_t *context)
{
    (void)ctx;
    uint64_t now = (uint64_t)packet->begin;
    for (size_t i = 0, count = (size_t)packet->count; i < count; i++) {
        uint64_t pair;
        memcpy(&pair, bytes + i * PAIR_SIZE, PAIR_SIZE);
        pair = be64toh(pair);
        now += (uint64_t)(int32_t)(pair >> 32);
        time[i] = (int64_t)now;
        context[i] = (uint32_t)pair;
    }
    return 0;
}

static int check_size(struct sheaf_ctx *ctx, const char *what, int64_t size, int64_t limit)
{
    if (size < 0)
        return sheaf_fail(ctx, "its %s is negative (%" PRId64 ")", what, size);
    if (size > limit)
        return sheaf_fail(ctx, "its %s of %s is past the limit of %s", what,
                          sheaf_show_count((uint64_t)size).text,
                          sheaf_show_count((uint64_t)limit).text);
    return 0;
}

int packet_check(struct sheaf_ctx *ctx, struct sheaf_packet *packet)
{
    if (check_size(ctx, "record count", packet->count, SHEAF_MAX_RECORDS) < 0 ||
        check_size(ctx, "size", packet->length, SHEAF_MAX_PACKET) < 0)
        return -1;
    if (!packet->decode) {
        packet->decode = decode_pairs;
        packet->unpacked = packet->count * PAIR_SIZE;
    }
    return check_size(ctx, "unpacked size", packet->unpacked, SHEAF_MAX_PACKET);
}

int packet_decode(struct sheaf_ctx *ctx, struct sheaf_ctx *codec, const struct sheaf_packet *packet,
                  struct records *records)
{
    size_t count = (size_t)packet->count, size = (size_t)packet->unpacked;
    struct bytes *unpacked = &records->unpacked;
    if (SHEAF_RESERVE(ctx, unpacked->at, unpacked->capacity, size + 1) < 0)
        return -1;
    /* An empty rank need not have a body. */
    if ((size || packet->length) &&
        sheaf_decompress(codec, packet->body, (size_t)packet->length, unpacked->at, size) < 0)
        return -1;
    if (SHEAF_RESERVE(ctx, records->time, records->time_capacity, count + 1) < 0 ||
        SHEAF_RESERVE(ctx, records->context, records->context_capacity, count + 1) < 0)
        return -1;
    if (packet->decode(ctx, packet, unpacked->at, records->time, records->context) < 0)
        return sheaf_fail(ctx, "its records cannot be decoded");
    return 0;
}

void records_free(struct records *records)
{
    free(records->unpacked.at);
    free(records->time);
    free(records->context);
}

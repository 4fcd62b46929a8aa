#include "planes.h"
#include "../bytes.h"

enum { GRAIN = 0, STEP = 8, TIME_PLANES = 16, CONTEXT_PLANES = 17, PLANES = 18 };

/* Records are coded in strips that stay in the first-level cache. Their fixed length also lets the
 * compiler vectorise the loops over them. */
enum { STRIP = 512 };
/* Deltas sampled to find the usual one. */
enum { SAMPLES = 255 };

size_t planes_bound(size_t count)
{
    return PLANES + count * (sizeof(int64_t) + sizeof(uint32_t));
}

static int64_t delta_at(const int64_t *time, size_t i)
{
    return (int64_t)((uint64_t)time[i] - (uint64_t)time[i - 1]);
}

static int64_t find_grain(const int64_t *time, size_t count)
{
    uint64_t grain = 0;
    for (size_t i = 1; i < count && grain != 1; i++) {
        int64_t delta = delta_at(time, i);
        uint64_t other = delta < 0 ? 0 - (uint64_t)delta : (uint64_t)delta;
        while (grain && other % grain) {
            uint64_t rest = other % grain;
            other = grain;
            grain = rest;
        }
        grain = grain ? grain : other;
    }
    return grain && grain <= INT64_MAX ? (int64_t)grain : 1;
}

static int compare_deltas(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* The median of a sample, which pauses do not move as they would a mean. */
static int64_t find_usual_delta(const int64_t *time, size_t count)
{
    if (count < 2)
        return 0;
    int64_t sample[SAMPLES];
    size_t taken = count - 1 < SAMPLES ? count - 1 : SAMPLES;
    for (size_t i = 0; i < taken; i++)
        sample[i] = delta_at(time, 1 + i * (count - 1) / taken);
    qsort(sample, taken, sizeof *sample, compare_deltas);
    return sample[taken / 2];
}

static uint8_t planes_needed(uint64_t all_bits)
{
    uint8_t planes = 0;
    for (; all_bits; all_bits >>= 8)
        planes++;
    return planes;
}

size_t planes_encode(const struct sheaf_timeline *timeline, uint8_t *bytes)
{
    size_t count = timeline->count;
    int64_t grain = find_grain(timeline->time, count);
    uint64_t step = (uint64_t)(find_usual_delta(timeline->time, count) / grain), all_bits = 0;
    uint8_t *plane = bytes + PLANES;
    memset(plane, 0, count * sizeof(int64_t));
    for (size_t i = 1; i < count; i++) {
        uint64_t off = (uint64_t)(delta_at(timeline->time, i) / grain) - step;
        uint64_t code = off << 1 ^ (0 - (off >> 63));
        all_bits |= code;
        for (size_t at = i; code; code >>= 8, at += count)
            plane[at] = (uint8_t)code;
    }
    put_le64(bytes + GRAIN, (uint64_t)grain);
    put_le64(bytes + STEP, step);
    bytes[TIME_PLANES] = planes_needed(all_bits);
    plane += bytes[TIME_PLANES] * count;

    all_bits = 0;
    for (size_t i = 0; i < count; i++)
        all_bits |= timeline->context[i];
    bytes[CONTEXT_PLANES] = planes_needed(all_bits);
    for (unsigned p = 0; p < bytes[CONTEXT_PLANES]; p++, plane += count)
        for (size_t i = 0; i < count; i++)
            plane[i] = (uint8_t)(timeline->context[i] >> 8 * p);
    return (size_t)(plane - bytes);
}

/* Joins up to four planes, `count` bytes apart, into `length` words. */
__attribute__((always_inline)) static inline void
join(uint32_t *restrict words, const uint8_t *plane, unsigned planes, size_t count, size_t length)
{
    static const uint8_t zeroes[STRIP];
    const uint8_t *part[4];
    for (unsigned p = 0; p < 4; p++)
        part[p] = p < planes ? plane + p * count : zeroes;
    for (size_t i = 0; i < length; i++)
        words[i] = (uint16_t)(part[0][i] | part[1][i] << 8);
    if (planes > 2)
        for (size_t i = 0; i < length; i++)
            words[i] |= (uint32_t)(uint16_t)(part[2][i] | part[3][i] << 8) << 16;
}

/* Decodes `length` records from `first` on, and returns the time of the last. */
__attribute__((always_inline)) static inline uint64_t decode_strip(const uint8_t *bytes,
                                                                   size_t count, size_t first,
                                                                   size_t length, uint64_t now,
                                                                   int64_t *time, uint32_t *context)
{
    uint64_t grain = get_le64(bytes + GRAIN), usual = get_le64(bytes + STEP) * grain;
    unsigned planes = bytes[TIME_PLANES];
    const uint8_t *plane = bytes + PLANES + first;
    uint32_t low[STRIP], high[STRIP];
    join(context + first, plane + planes * count, bytes[CONTEXT_PLANES], count, length);
    join(low, plane, planes, count, length);
    if (planes <= 4) {
        /* The usual case, in which only the sum itself is left to scalar code. */
        for (size_t i = 0; i < length; i++)
            low[i] = low[i] >> 1 ^ (0 - (low[i] & 1));
#pragma GCC unroll 4
        for (size_t i = 0; i < length; i++)
            time[first + i] = (int64_t)(now += (uint64_t)(int32_t)low[i] * grain + usual);
        return now;
    }
    join(high, plane + 4 * count, planes - 4, count, length);
    for (size_t i = 0; i < length; i++) {
        uint64_t code = (uint64_t)high[i] << 32 | low[i];
        time[first + i] = (int64_t)(now += (code >> 1 ^ (0 - (code & 1))) * grain + usual);
    }
    return now;
}

int planes_decode(struct sheaf_ctx *ctx, const struct sheaf_packet *packet, const uint8_t *bytes,
                  int64_t *time, uint32_t *context)
{
    size_t count = (size_t)packet->count, size = (size_t)packet->unpacked, first = 0;
    if (size < PLANES || bytes[TIME_PLANES] > sizeof *time ||
        bytes[CONTEXT_PLANES] > sizeof *context ||
        size != PLANES + count * (bytes[TIME_PLANES] + (size_t)bytes[CONTEXT_PLANES]))
        return sheaf_fail(ctx, "its planes do not match its %zu records", count);
    /* The first record is stored as one usual step after this. */
    uint64_t now = (uint64_t)packet->begin - get_le64(bytes + STEP) * get_le64(bytes + GRAIN);
    for (; first + STRIP <= count; first += STRIP)
        now = decode_strip(bytes, count, first, STRIP, now, time, context);
    decode_strip(bytes, count, first, count - first, now, time, context);
    return 0;
}

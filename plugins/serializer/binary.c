/* Numbers as varints, and arrays as planes of bytes, which compress well. */
#include <sheaf/serializer.h>
#include <string.h>

enum { LONGEST_VARINT = 10, WIDTH_MASK = 0x0F, STEPS_FLAG = 0x10 };

struct scratch {
    uint64_t wide[SHEAF_ARRAY_SEGMENT];
    unsigned char plane[SHEAF_ARRAY_SEGMENT];
};

static void write_varint(struct sheaf_output *out, uint64_t value)
{
    unsigned char bytes[LONGEST_VARINT];
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[length++] = (unsigned char)(value | 0x80);
    bytes[length++] = (unsigned char)value;
    sheaf_output_write(out, bytes, length);
}

static int read_varint(struct sheaf_ctx *ctx, struct sheaf_input *in, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const unsigned char *byte = sheaf_serializer_take(ctx, in, 1);
        if (!byte)
            return -1;
        *value |= (uint64_t)(*byte & 0x7F) << shift;
        bool overflows = shift == 63 && *byte > 1;
        if (*byte < 0x80 && !overflows)
            return 0;
    }
    return sheaf_fail(ctx, "a number has more than 64 bits");
}

/* Signs alternate, 0, -1, 1, -2, so that small negative numbers stay short. */
static void write_signed(struct sheaf_output *out, uint64_t value)
{
    write_varint(out, value << 1 ^ (0 - (value >> 63)));
}

static int read_signed(struct sheaf_ctx *ctx, struct sheaf_input *in, uint64_t *value)
{
    int result = read_varint(ctx, in, value);
    *value = *value >> 1 ^ (0 - (*value & 1));
    return result;
}

static int write_token(struct sheaf_ctx *ctx, struct sheaf_output *out,
                       const struct sheaf_token *token)
{
    (void)ctx;
    uint64_t bits;
    switch (token->type) {
    case SHEAF_TOKEN_RECORD:
    case SHEAF_TOKEN_PAIR:
    case SHEAF_TOKEN_END:
        break;
    case SHEAF_TOKEN_STRING:
    case SHEAF_TOKEN_BYTES:
    case SHEAF_TOKEN_OBJECT:
        write_varint(out, token->length);
        sheaf_output_write(out, token->bytes, token->length);
        break;
    case SHEAF_TOKEN_REAL:
        /* Reversed, the zeroes that end a round number come first and take no room. */
        memcpy(&bits, &token->real, sizeof bits);
        write_varint(out, __builtin_bswap64(bits));
        break;
    default:
        write_signed(out, (uint64_t)token->integer);
    }
    return 0;
}

static int read_token(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_token *token)
{
    uint64_t bits;
    int result;
    switch (token->type) {
    case SHEAF_TOKEN_RECORD:
    case SHEAF_TOKEN_PAIR:
    case SHEAF_TOKEN_END:
        return 0;
    case SHEAF_TOKEN_STRING:
    case SHEAF_TOKEN_BYTES:
    case SHEAF_TOKEN_OBJECT:
        if (read_varint(ctx, in, &bits) < 0)
            return -1;
        token->bytes = (const char *)sheaf_serializer_take(ctx, in, bits);
        token->length = (size_t)bits;
        return token->bytes ? 0 : -1;
    case SHEAF_TOKEN_REAL:
        result = read_varint(ctx, in, &bits);
        bits = __builtin_bswap64(bits);
        memcpy(&token->real, &bits, sizeof bits);
        return result;
    default:
        result = read_signed(ctx, in, &bits);
        token->integer = (int64_t)bits;
        return result;
    }
}

static void widen(uint64_t *wide, enum sheaf_element element, const void *values, size_t count)
{
    if (element == SHEAF_ARRAY_UINT8)
        for (size_t i = 0; i < count; i++)
            wide[i] = ((const uint8_t *)values)[i];
    else if (element == SHEAF_ARRAY_UINT32)
        for (size_t i = 0; i < count; i++)
            wide[i] = ((const uint32_t *)values)[i];
    else
        memcpy(wide, values, count * sizeof *wide);
}

static void narrow(const uint64_t *wide, enum sheaf_element element, void *values, size_t count)
{
    if (element == SHEAF_ARRAY_UINT8)
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)values)[i] = (uint8_t)wide[i];
    else if (element == SHEAF_ARRAY_UINT32)
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)values)[i] = (uint32_t)wide[i];
    else
        memcpy(values, wide, count * sizeof *wide);
}

struct extent {
    int64_t least, most;
};

static void extend(struct extent *extent, uint64_t bits)
{
    int64_t value = (int64_t)bits;
    extent->least = value < extent->least ? value : extent->least;
    extent->most = value > extent->most ? value : extent->most;
}

static uint64_t span_of(struct extent extent)
{
    return (uint64_t)extent.most - (uint64_t)extent.least;
}

/* Stores the values, or the steps between them if those differ less, as distances from the least.
 * So a constant or evenly rising segment takes a few bytes in all. */
static int write_elements(struct sheaf_ctx *ctx, struct sheaf_output *out,
                          enum sheaf_element element, const void *values, size_t count)
{
    struct scratch *scratch = sheaf_state(ctx);
    uint64_t *wide = scratch->wide;
    widen(wide, element, values, count);
    struct extent plain = {(int64_t)wide[0], (int64_t)wide[0]}, steps = {INT64_MAX, INT64_MIN};
    for (size_t i = 1; i < count; i++) {
        extend(&plain, wide[i]);
        extend(&steps, wide[i] - wide[i - 1]);
    }
    bool stepped = span_of(steps) < span_of(plain) / 2;
    struct extent chosen = stepped ? steps : plain;
    uint64_t least = (uint64_t)chosen.least;
    unsigned width = 0;
    for (uint64_t span = span_of(chosen); span; span >>= 8)
        width++;

    write_varint(out, width | (stepped ? STEPS_FLAG : 0));
    write_signed(out, least);
    if (stepped) {
        write_signed(out, wide[0]);
        for (size_t i = 1; i < count; i++)
            wide[i - 1] = wide[i] - wide[i - 1];
        count--;
    }
    for (unsigned shift = 0; shift < 8 * width; shift += 8) {
        for (size_t i = 0; i < count; i++)
            scratch->plane[i] = (unsigned char)((wide[i] - least) >> shift);
        sheaf_output_write(out, scratch->plane, count);
    }
    return 0;
}

static int read_planes(struct sheaf_ctx *ctx, struct sheaf_input *in, unsigned width,
                       uint64_t least, uint64_t *restrict wide, size_t count)
{
    const unsigned char *restrict planes = sheaf_serializer_take(ctx, in, width * count);
    if (!planes)
        return -1;
    for (size_t i = 0; i < count; i++)
        wide[i] = least;
    for (unsigned shift = 0; shift < 8 * width; shift += 8, planes += count)
        for (size_t i = 0; i < count; i++)
            wide[i] += (uint64_t)planes[i] << shift;
    return 0;
}

static int read_elements(struct sheaf_ctx *ctx, struct sheaf_input *in, enum sheaf_element element,
                         void *values, size_t count)
{
    uint64_t *wide = ((struct scratch *)sheaf_state(ctx))->wide;
    uint64_t form, least;
    if (read_varint(ctx, in, &form) < 0 || read_signed(ctx, in, &least) < 0)
        return -1;
    if ((form & ~(uint64_t)STEPS_FLAG) > sizeof *wide)
        return sheaf_fail(ctx, "an array is in an unknown form");
    bool stepped = form & STEPS_FLAG;
    if ((stepped && read_signed(ctx, in, wide) < 0) ||
        read_planes(ctx, in, form & WIDTH_MASK, least, wide + stepped, count - stepped) < 0)
        return -1;
    for (size_t i = 1; stepped && i < count; i++)
        wide[i] += wide[i - 1];
    narrow(wide, element, values, count);
    return 0;
}

static const struct sheaf_serializer ops = {.write = write_token,
                                            .read = read_token,
                                            .write_elements = write_elements,
                                            .read_elements = read_elements};
SHEAF_SERIALIZER(ops, .name = "binary", .summary = "Compact and fast",
                 .state_size = sizeof(struct scratch));

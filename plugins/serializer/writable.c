/* The encodings of Java's DataOutput and Hadoop's WritableUtils, with nothing around them. */
#include <sheaf/serializer.h>
#include <string.h>

/* A VLong's first byte is the value itself from here up. The eight below it announce 1 to 8 bytes
 * of a positive value, and the eight below those the complement of a negative one. */
enum { LEAST_LITERAL = -112, NEGATIVE_BASE = -120 };

static void write_fixed(struct sheaf_output *out, uint64_t value, size_t width)
{
    unsigned char bytes[sizeof value];
    for (size_t i = width; i-- > 0; value >>= 8)
        bytes[i] = (unsigned char)value;
    sheaf_output_write(out, bytes, width);
}

static uint64_t big_endian(const unsigned char *bytes, size_t width)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 | bytes[i];
    return value;
}

static int read_fixed(struct sheaf_ctx *ctx, struct sheaf_input *in, size_t width, int64_t *value)
{
    const unsigned char *bytes = sheaf_serializer_take(ctx, in, width);
    if (!bytes)
        return -1;
    uint64_t sign = UINT64_C(1) << (8 * width - 1);
    *value = (int64_t)((big_endian(bytes, width) ^ sign) - sign);
    return 0;
}

static void write_vlong(struct sheaf_output *out, int64_t value)
{
    if (value >= LEAST_LITERAL && value <= INT8_MAX) {
        write_fixed(out, (uint64_t)value, 1);
        return;
    }
    uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
    size_t width = 0;
    for (uint64_t rest = magnitude; rest; rest >>= 8)
        width++;
    write_fixed(out, (uint64_t)(value < 0 ? NEGATIVE_BASE : LEAST_LITERAL) - width, 1);
    write_fixed(out, magnitude, width);
}

static int read_vlong(struct sheaf_ctx *ctx, struct sheaf_input *in, int64_t *value)
{
    if (read_fixed(ctx, in, 1, value) < 0)
        return -1;
    if (*value >= LEAST_LITERAL)
        return 0;
    bool negative = *value < NEGATIVE_BASE;
    size_t width = (size_t)((negative ? NEGATIVE_BASE : LEAST_LITERAL) - *value);
    const unsigned char *bytes = sheaf_serializer_take(ctx, in, width);
    if (!bytes)
        return -1;
    uint64_t magnitude = big_endian(bytes, width);
    *value = (int64_t)(negative ? ~magnitude : magnitude);
    return 0;
}

/* Each token is at most one number and, if that is a length, the bytes. */
enum { NO_NUMBER = 0, VLONG = 9 };
static const struct {
    size_t width;
    bool is_length;
} layouts[SHEAF_TOKEN_END + 1] = {
    [SHEAF_TOKEN_BOOL] = {1, false},        [SHEAF_TOKEN_OPTIONAL] = {1, false},
    [SHEAF_TOKEN_INT32] = {4, false},       [SHEAF_TOKEN_INT64] = {8, false},
    [SHEAF_TOKEN_INTEGER] = {VLONG, false}, [SHEAF_TOKEN_LIST] = {4, false},
    [SHEAF_TOKEN_DICTIONARY] = {4, false},  [SHEAF_TOKEN_ARRAY] = {4, false},
    [SHEAF_TOKEN_REAL] = {8, false},        [SHEAF_TOKEN_STRING] = {VLONG, true},
    [SHEAF_TOKEN_BYTES] = {4, true},        [SHEAF_TOKEN_OBJECT] = {4, true},
};

static int write_token(struct sheaf_ctx *ctx, struct sheaf_output *out,
                       const struct sheaf_token *token)
{
    (void)ctx;
    size_t width = layouts[token->type].width;
    int64_t number = layouts[token->type].is_length ? (int64_t)token->length : token->integer;
    if (token->type == SHEAF_TOKEN_REAL)
        memcpy(&number, &token->real, sizeof number);
    if (width == VLONG)
        write_vlong(out, number);
    else if (width != NO_NUMBER)
        write_fixed(out, (uint64_t)number, width);
    if (layouts[token->type].is_length)
        sheaf_output_write(out, token->bytes, token->length);
    return 0;
}

static int read_token(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_token *token)
{
    size_t width = layouts[token->type].width;
    int64_t number;
    if (width == NO_NUMBER)
        return 0;
    int result =
        width == VLONG ? read_vlong(ctx, in, &number) : read_fixed(ctx, in, width, &number);
    if (result < 0)
        return -1;
    if (layouts[token->type].is_length) {
        token->bytes = (const char *)sheaf_serializer_take(ctx, in, (uint64_t)number);
        token->length = (size_t)number;
        return token->bytes ? 0 : -1;
    }
    if (token->type == SHEAF_TOKEN_REAL)
        memcpy(&token->real, &number, sizeof number);
    else
        token->integer = number;
    return 0;
}

/* Copies elements between this machine's byte order and big-endian, which is the same both ways. */
static void reorder(void *to, const void *from, size_t width, size_t count)
{
    size_t flip = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? width - 1 : 0;
    for (size_t i = 0; i < count * width; i++)
        ((unsigned char *)to)[i] = ((const unsigned char *)from)[i ^ flip];
}

static int write_elements(struct sheaf_ctx *ctx, struct sheaf_output *out,
                          enum sheaf_element element, const void *values, size_t count)
{
    (void)ctx;
    size_t width = sheaf_element_size(element);
    unsigned char bytes[sizeof(int64_t)];
    for (size_t i = 0; i < count; i++) {
        reorder(bytes, (const char *)values + i * width, width, 1);
        sheaf_output_write(out, bytes, width);
    }
    return 0;
}

static int read_elements(struct sheaf_ctx *ctx, struct sheaf_input *in, enum sheaf_element element,
                         void *values, size_t count)
{
    size_t width = sheaf_element_size(element);
    const unsigned char *bytes = sheaf_serializer_take(ctx, in, count * width);
    if (!bytes)
        return -1;
    reorder(values, bytes, width, count);
    return 0;
}

static const struct sheaf_serializer ops = {.write = write_token,
                                            .read = read_token,
                                            .write_elements = write_elements,
                                            .read_elements = read_elements};
SHEAF_SERIALIZER(ops, .name = "writable", .summary = "Hadoop's big-endian and VInt encodings");

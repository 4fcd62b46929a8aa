#include <sheaf/codec.h>
#include <string.h>

static size_t bound(struct sheaf_ctx *ctx, size_t length)
{
    (void)ctx;
    return length;
}

static ssize_t copy(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                    size_t capacity)
{
    if (length > capacity)
        return sheaf_fail(ctx, "the data is longer than the %zu bytes announced", capacity);
    memcpy(to, from, length);
    return (ssize_t)length;
}

static const struct sheaf_codec ops = {
    .wire_type = SHEAF_WIRE_RAW, .bound = bound, .compress = copy, .decompress = copy};
SHEAF_CODEC(ops, .name = "raw", .summary = "Leave the bytes as they are");

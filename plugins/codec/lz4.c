#include <lz4.h>
#include <lz4hc.h>
#include <sheaf/codec.h>

static int check_level(struct sheaf_ctx *ctx)
{
    if (sheaf_option_integer(ctx, "level") > LZ4HC_CLEVEL_MAX)
        return sheaf_option_fail(ctx, "level", "the highest level is %d", LZ4HC_CLEVEL_MAX);
    return 0;
}

static size_t bound(struct sheaf_ctx *ctx, size_t length)
{
    (void)ctx;
    return length > SHEAF_MAX_BLOCK ? 0 : (size_t)LZ4_compressBound((int)length);
}

static ssize_t pack(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                    size_t capacity)
{
    int level = (int)sheaf_option_integer(ctx, "level");
    int packed = level < LZ4HC_CLEVEL_MIN
                     ? LZ4_compress_default(from, to, (int)length, (int)capacity)
                     : LZ4_compress_HC(from, to, (int)length, (int)capacity, level);
    return packed > 0 ? packed : sheaf_fail_memory(ctx);
}

static ssize_t unpack(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                      size_t capacity)
{
    int unpacked = LZ4_decompress_safe(from, to, (int)length, (int)capacity);
    if (unpacked < 0)
        return sheaf_fail(ctx, "the lz4 data is damaged, or unpacks to more than %zu bytes",
                          capacity);
    return unpacked;
}

static const struct sheaf_option options[] = {
    {"level", SHEAF_COUNT, "1", "From 1 (fastest) to 12 (smallest)"}, {0}};
static const struct sheaf_codec ops = {
    .wire_type = SHEAF_WIRE_LZ4, .bound = bound, .compress = pack, .decompress = unpack};
SHEAF_CODEC(ops, .name = "lz4", .summary = "LZ4: the fastest to unpack", .options = options,
            .open = check_level);

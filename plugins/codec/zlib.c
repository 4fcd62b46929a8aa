#define ZLIB_CONST
#include <sheaf/codec.h>
#include <zlib.h>

static int check_level(struct sheaf_ctx *ctx)
{
    if (sheaf_option_integer(ctx, "level") > Z_BEST_COMPRESSION)
        return sheaf_option_fail(ctx, "level", "the highest level is %d", Z_BEST_COMPRESSION);
    return 0;
}

static size_t bound(struct sheaf_ctx *ctx, size_t length)
{
    (void)ctx;
    return compressBound(length);
}

static ssize_t pack(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                    size_t capacity)
{
    uLongf packed = capacity;
    int status = compress2(to, &packed, from, length, (int)sheaf_option_integer(ctx, "level"));
    return status == Z_OK ? (ssize_t)packed : sheaf_fail_system(ctx, 0, "zlib: %s", zError(status));
}

/* Not uncompress(), which keeps a window that one call does not need and hides the reason. */
static ssize_t unpack(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                      size_t capacity)
{
    z_stream stream = {
        .next_in = from, .avail_in = (uInt)length, .next_out = to, .avail_out = (uInt)capacity};
    int status = inflateInit(&stream);
    if (status == Z_OK) {
        status = inflate(&stream, Z_FINISH);
        inflateEnd(&stream);
    }
    if (status == Z_MEM_ERROR)
        return sheaf_fail_memory(ctx);
    if (status == Z_BUF_ERROR && stream.avail_in)
        return sheaf_fail(ctx, "the zlib data unpacks to more than the %zu bytes announced",
                          capacity);
    if (status == Z_BUF_ERROR)
        return sheaf_fail(ctx, "the zlib data is cut short");
    if (status != Z_STREAM_END)
        return sheaf_fail(ctx, "the zlib data is damaged: %s",
                          stream.msg ? stream.msg : zError(status));
    if (stream.avail_in)
        return sheaf_fail(ctx, "other bytes follow the zlib data");
    return (ssize_t)stream.total_out;
}

static const struct sheaf_option options[] = {
    {"level", SHEAF_COUNT, "6", "From 1 (fastest) to 9 (smallest)"}, {0}};
static const struct sheaf_codec ops = {
    .wire_type = SHEAF_WIRE_ZLIB, .bound = bound, .compress = pack, .decompress = unpack};
SHEAF_CODEC(ops, .name = "zlib", .summary = "Deflate, which every other program reads",
            .options = options, .open = check_level);

#include <libdeflate.h>
#include <sheaf/codec.h>

enum { HIGHEST_LEVEL = 12 };

/* Each half is made when it is first needed. */
struct halves {
    struct libdeflate_compressor *compressor;
    struct libdeflate_decompressor *decompressor;
};

static int check_level(struct sheaf_ctx *ctx)
{
    if (sheaf_option_integer(ctx, "level") > HIGHEST_LEVEL)
        return sheaf_option_fail(ctx, "level", "the highest level is %d", HIGHEST_LEVEL);
    return 0;
}

static void free_halves(struct sheaf_ctx *ctx)
{
    struct halves *halves = sheaf_state(ctx);
    libdeflate_free_compressor(halves->compressor);
    libdeflate_free_decompressor(halves->decompressor);
}

static size_t bound(struct sheaf_ctx *ctx, size_t length)
{
    (void)ctx;
    return libdeflate_zlib_compress_bound(NULL, length);
}

static ssize_t pack(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                    size_t capacity)
{
    struct halves *halves = sheaf_state(ctx);
    if (!halves->compressor)
        halves->compressor = libdeflate_alloc_compressor((int)sheaf_option_integer(ctx, "level"));
    if (!halves->compressor)
        return sheaf_fail_memory(ctx);
    size_t packed = libdeflate_zlib_compress(halves->compressor, from, length, to, capacity);
    return packed ? (ssize_t)packed : sheaf_fail_system(ctx, 0, "libdeflate exceeded its bound");
}

static ssize_t unpack(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                      size_t capacity)
{
    struct halves *halves = sheaf_state(ctx);
    if (!halves->decompressor && !(halves->decompressor = libdeflate_alloc_decompressor()))
        return sheaf_fail_memory(ctx);
    size_t used, unpacked;
    enum libdeflate_result result = libdeflate_zlib_decompress_ex(
        halves->decompressor, from, length, to, capacity, &used, &unpacked);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return sheaf_fail(ctx, "the zlib data unpacks to more than the %zu bytes announced",
                          capacity);
    if (result != LIBDEFLATE_SUCCESS)
        return sheaf_fail(ctx, "the zlib data is damaged or cut short");
    if (used < length)
        return sheaf_fail(ctx, "other bytes follow the zlib data");
    return (ssize_t)unpacked;
}

static const struct sheaf_option options[] = {
    {"level", SHEAF_COUNT, "6", "From 1 (fastest) to 12 (smallest)"}, {0}};
static const struct sheaf_codec ops = {
    .wire_type = SHEAF_WIRE_ZLIB, .bound = bound, .compress = pack, .decompress = unpack};
SHEAF_CODEC(ops, .name = "libdeflate", .summary = "The same encoding as zlib, but faster",
            .options = options, .state_size = sizeof(struct halves), .open = check_level,
            .close = free_halves);

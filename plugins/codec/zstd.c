#include <sheaf/codec.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Each half is made when it is first needed. */
struct halves {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
};

static int check_level(struct sheaf_ctx *ctx)
{
    if (sheaf_option_integer(ctx, "level") > ZSTD_maxCLevel())
        return sheaf_option_fail(ctx, "level", "the highest level is %d", ZSTD_maxCLevel());
    return 0;
}

static void free_halves(struct sheaf_ctx *ctx)
{
    struct halves *halves = sheaf_state(ctx);
    ZSTD_freeCCtx(halves->compressor);
    ZSTD_freeDCtx(halves->decompressor);
}

static size_t bound(struct sheaf_ctx *ctx, size_t length)
{
    (void)ctx;
    return ZSTD_compressBound(length);
}

static ssize_t pack(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                    size_t capacity)
{
    struct halves *halves = sheaf_state(ctx);
    if (!halves->compressor && !(halves->compressor = ZSTD_createCCtx()))
        return sheaf_fail_memory(ctx);
    int level = (int)sheaf_option_integer(ctx, "level");
    size_t result = ZSTD_compressCCtx(halves->compressor, to, capacity, from, length, level);
    if (ZSTD_isError(result))
        return sheaf_fail_system(ctx, 0, "zstd: %s", ZSTD_getErrorName(result));
    return (ssize_t)result;
}

static ssize_t unpack(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                      size_t capacity)
{
    struct halves *halves = sheaf_state(ctx);
    if (!halves->decompressor && !(halves->decompressor = ZSTD_createDCtx()))
        return sheaf_fail_memory(ctx);
    size_t result = ZSTD_decompressDCtx(halves->decompressor, to, capacity, from, length);
    if (ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall)
        return sheaf_fail(ctx, "the zstd data unpacks to more than the %zu bytes announced",
                          capacity);
    if (ZSTD_isError(result))
        return sheaf_fail(ctx, "the zstd data is damaged: %s", ZSTD_getErrorName(result));
    return (ssize_t)result;
}

static const struct sheaf_option options[] = {
    {"level", SHEAF_COUNT, "3", "From 1 (fastest) to 22 (smallest)"}, {0}};
static const struct sheaf_codec ops = {
    .wire_type = SHEAF_WIRE_ZSTD, .bound = bound, .compress = pack, .decompress = unpack};
SHEAF_CODEC(ops, .name = "zstd", .summary = "Zstandard: small and fast", .options = options,
            .state_size = sizeof(struct halves), .open = check_level, .close = free_halves);

/* Plugins of kind "codec" compress and decompress whole buffers. The caller keeps the unpacked
 * size.
 *
 * An instance serves one thread at a time: open one for each thread, before the threads start. */
#ifndef SHEAF_CODEC_H
#define SHEAF_CODEC_H

#include <sheaf/plugin.h>
#include <sys/types.h>

/* The most that one call packs or unpacks to. */
#define SHEAF_MAX_BLOCK (1 << 30)

SHEAF_BEGIN_DECLS

/* A wire type names an encoding, in 16 bits. Codecs of one wire type read each other's output. */
enum sheaf_wire_type {
    SHEAF_WIRE_RAW = 0,
    SHEAF_WIRE_ZLIB = 1,     /* one stream of RFC 1950 */
    SHEAF_WIRE_ZSTD = 0x100, /* one frame of RFC 8878 */
    SHEAF_WIRE_LZ4 = 0x101,  /* one LZ4 block, without a frame */
    /* sheaf never assigns these: an encoding of your own takes one. */
    SHEAF_WIRE_FIRST_PRIVATE = 0x8000,
    SHEAF_WIRE_LAST_PRIVATE = 0xFFFF,
};

/* All are required. What a codec writes must be readable whatever the reader's options. */
struct sheaf_codec {
    uint32_t wire_type;
    /* The most that `length` bytes can compress to. */
    size_t (*bound)(struct sheaf_ctx *ctx, size_t length);
    /* Both return how many bytes they put in `to`, or -1. For `compress`, `capacity` is at least
     * the bound. `decompress` must fail on data that does not fit, and survive any input. */
    ssize_t (*compress)(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                        size_t capacity);
    ssize_t (*decompress)(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                          size_t capacity);
};

#define SHEAF_CODEC(operations, ...) SHEAF_PLUGIN(SHEAF_KIND_CODEC, operations, __VA_ARGS__)

/* Opens the configured codec if it serves this wire type, else the first installed one, by name,
 * that does. A type that none serves is a failure. */
struct sheaf_ctx *sheaf_codec_open_wire(struct sheaf_ctx *ctx, uint32_t wire_type);

/* Call an open codec and check its answer. */
uint32_t sheaf_codec_wire_type(const struct sheaf_ctx *codec);
size_t sheaf_codec_bound(struct sheaf_ctx *codec, size_t length);
/* Returns the packed length, or -1. `capacity` must be at least the bound. */
ssize_t sheaf_compress(struct sheaf_ctx *codec, const void *from, size_t length, void *to,
                       size_t capacity);
/* Fails, as a fault of the input, unless the data unpacks to exactly `size` bytes. */
int sheaf_decompress(struct sheaf_ctx *codec, const void *from, size_t length, void *to,
                     size_t size);

SHEAF_END_DECLS
#endif

/* Try it: SHEAF_PLUGIN_PATH=. sheaf run 1:9 --from range --command 'echo {}' --codec mine */
#include <sheaf/codec.h>
#include <string.h>

/* The encoding is pairs of a count and a byte. */
static size_t bound(struct sheaf_ctx *ctx, size_t length)
{
    (void)ctx;
    return 2 * length;
}

static ssize_t pack(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                    size_t capacity)
{
    (void)ctx, (void)capacity;
    const unsigned char *in = from;
    unsigned char *out = to;
    ssize_t used = 0;
    for (size_t at = 0, run; at < length; at += run) {
        for (run = 1; run < UINT8_MAX && at + run < length && in[at + run] == in[at];)
            run++;
        out[used++] = (unsigned char)run;
        out[used++] = in[at];
    }
    return used;
}

/* The input may be damaged, so check it before each write. */
static ssize_t unpack(struct sheaf_ctx *ctx, const void *from, size_t length, void *to,
                      size_t capacity)
{
    const unsigned char *in = from;
    size_t used = 0;
    for (size_t at = 0; at < length; at += 2) {
        if (at + 1 == length || in[at] > capacity - used)
            return sheaf_fail(ctx, "the mine data is damaged");
        memset((char *)to + used, in[at + 1], in[at]);
        used += in[at];
    }
    return (ssize_t)used;
}

/* Choose a wire type that no other codec of yours has. */
static const struct sheaf_codec ops = {
    .wire_type = SHEAF_WIRE_FIRST_PRIVATE, .bound = bound, .compress = pack, .decompress = unpack};
SHEAF_CODEC(ops, .name = "mine", .summary = "Run-length encoding");

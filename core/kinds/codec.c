/* Calling codecs, and finding the one for a wire type. */
#include "core/host/host.h"
#include <sheaf/codec.h>

static const struct sheaf_codec *ops_of(const struct sheaf_ctx *codec)
{
    return plugin_ops(codec);
}

uint32_t sheaf_codec_wire_type(const struct sheaf_ctx *codec)
{
    return ops_of(codec)->wire_type;
}

size_t sheaf_codec_bound(struct sheaf_ctx *codec, size_t length)
{
    return ops_of(codec)->bound(codec, length);
}

static int checked_length(struct sheaf_ctx *codec, ssize_t length, size_t capacity)
{
    if (length < 0)
        return plugin_result(codec, -1);
    if ((size_t)length > capacity)
        return plugin_invalid(codec, "%zd bytes in a buffer of %zu", length, capacity);
    return 0;
}

ssize_t sheaf_compress(struct sheaf_ctx *codec, const void *from, size_t length, void *to,
                       size_t capacity)
{
    if (length > SHEAF_MAX_BLOCK)
        return sheaf_fail(codec, "cannot compress more than 1 GiB at once");
    size_t bound = sheaf_codec_bound(codec, length);
    if (capacity < bound)
        return sheaf_fail(codec, "compressing needs room for %zu bytes, not %zu", bound, capacity);
    char nowhere;
    ssize_t packed =
        ops_of(codec)->compress(codec, length ? from : "", length, bound ? to : &nowhere, bound);
    return checked_length(codec, packed, bound) < 0 ? -1 : packed;
}

int sheaf_decompress(struct sheaf_ctx *codec, const void *from, size_t length, void *to,
                     size_t size)
{
    if (size > SHEAF_MAX_BLOCK || length > INT32_MAX)
        return sheaf_fail(codec, "cannot decompress more than 1 GiB at once");
    char nowhere;
    ssize_t unpacked =
        ops_of(codec)->decompress(codec, length ? from : "", length, size ? to : &nowhere, size);
    if (checked_length(codec, unpacked, size) < 0)
        return -1;
    if ((size_t)unpacked < size)
        return sheaf_fail(codec, "the data unpacks to %zd bytes, not the %zu announced", unpacked,
                          size);
    return 0;
}

/* Returns 1 or 0, or -1 for a fault of the system. A broken codec must not hide the others. */
static int serves(struct sheaf_ctx *ctx, const char *name, uint32_t wire_type)
{
    struct isolated isolated;
    struct sheaf_ctx *attempt = context_isolate(&isolated, ctx);
    SHEAF_AUTOCLOSE struct sheaf_ctx *codec = sheaf_open_named(attempt, SHEAF_KIND_CODEC, name);
    if (sheaf_fault(attempt) == SHEAF_FAULT_SYSTEM)
        return context_adopt_failure(ctx, attempt);
    return codec && sheaf_codec_wire_type(codec) == wire_type;
}

struct sheaf_ctx *sheaf_codec_open_wire(struct sheaf_ctx *ctx, uint32_t wire_type)
{
    struct sheaf_ctx *codec = sheaf_open_configured(ctx, SHEAF_KIND_CODEC, NULL);
    if (!codec || sheaf_codec_wire_type(codec) == wire_type)
        return codec;
    sheaf_close(codec);

    struct sheaf_names *installed = plugins_installed(ctx, SHEAF_KIND_CODEC);
    const char *name = NULL;
    int found = installed ? 0 : -1;
    for (uint32_t i = 0; !found && i < sheaf_names_count(installed); i++)
        found = serves(ctx, name = sheaf_names_text(installed, i), wire_type);
    codec = found > 0 ? sheaf_open_named(ctx, SHEAF_KIND_CODEC, name) : NULL;
    if (!found)
        sheaf_fail(ctx, "no installed codec reads compression type %u; see `sheaf plugins codec`",
                   wire_type);
    sheaf_names_free(installed);
    return codec;
}

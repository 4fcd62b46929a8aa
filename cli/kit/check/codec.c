#include "cli/kit/check/check.h"
#include <pthread.h>
#include <sheaf/codec.h>
#include <string.h>

/* Bytes after each buffer, which a codec must leave alone. */
enum { GUARD = 1024, GUARD_BYTE = 0xA5, SMALL = 3000, LARGE = 300000 };
enum texture { ZEROES, WORDS, NOISE, TEXTURES };

static char *guarded(struct sheaf_ctx *ctx, size_t size)
{
    char *buffer = sheaf_alloc(ctx, size + GUARD, 1);
    return buffer ? memset(buffer, GUARD_BYTE, size + GUARD) : NULL;
}

static int check_guard(struct sheaf_ctx *codec, const char *buffer, size_t size)
{
    for (size_t i = 0; i < GUARD; i++) {
        if ((unsigned char)buffer[size + i] != GUARD_BYTE) {
            sheaf_recover(codec);
            return plugin_invalid(codec, "it wrote past a buffer of %zu bytes", size);
        }
    }
    return 0;
}

static char *make_data(struct sheaf_ctx *ctx, enum texture texture, size_t size)
{
    static const char words[] = "the same few words ";
    uint64_t seed = size;
    char *data = sheaf_alloc(ctx, size, 1);
    if (data && texture != ZEROES)
        random_fill(&seed, data, size);
    for (size_t i = 0; data && texture == WORDS && i < size; i++)
        if (data[i] & 0xF)
            data[i] = words[i % strlen(words)];
    return data;
}

static int pack(struct sheaf_ctx *codec, const char *data, size_t size, struct sheaf_text *packed)
{
    size_t bound = sheaf_codec_bound(codec, size);
    SHEAF_AUTOFREE char *buffer = data ? guarded(codec, bound) : NULL;
    ssize_t length = buffer ? sheaf_compress(codec, data, size, buffer, bound) : -1;
    if (!buffer || check_guard(codec, buffer, bound) < 0 || length < 0)
        return -1;
    sheaf_text_add_bytes(packed, buffer, (size_t)length);
    return sheaf_text_get(codec, packed) ? 0 : -1;
}

/* Compares with `expected` unless it is NULL. */
static int unpack(struct sheaf_ctx *codec, const char *packed, size_t length, size_t size,
                  const char *expected)
{
    SHEAF_AUTOFREE char *buffer = guarded(codec, size);
    int result = buffer ? sheaf_decompress(codec, packed, length, buffer, size) : -1;
    if (!buffer || check_guard(codec, buffer, size) < 0 || result < 0)
        return -1;
    if (expected && memcmp(buffer, expected, size) != 0)
        return sheaf_fail(codec, "other bytes came back");
    return 0;
}

static int exchange(struct sheaf_ctx *from, struct sheaf_ctx *to)
{
    static const size_t sizes[] = {0, 1, 2, 255, 256, SMALL, LARGE, 7};
    for (size_t i = 0; i < SHEAF_COUNT_OF(sizes); i++) {
        for (enum texture texture = 0; texture < TEXTURES; texture++) {
            SHEAF_AUTOFREE char *data = make_data(from, texture, sizes[i]);
            SHEAF_AUTOTEXT struct sheaf_text packed = {0};
            if (pack(from, data, sizes[i], &packed) < 0 ||
                unpack(to, packed.data, packed.length, sizes[i], data) < 0)
                return sheaf_fail_within(from, "%zu bytes from %s to %s", sizes[i],
                                         sheaf_name(from), sheaf_name(to));
        }
    }
    return 0;
}

static int round_trips(const struct subject *subject)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *other =
        sheaf_open_named(subject->ctx, subject->kind, subject->name);
    return other ? exchange(subject->plugin, other) : -1;
}

static int refuses_wrong_sizes(const struct subject *subject)
{
    static const size_t sizes[] = {0, 1, SMALL / 2, SMALL - 1, SMALL + 1};
    SHEAF_AUTOFREE char *data = make_data(subject->ctx, WORDS, SMALL);
    SHEAF_AUTOTEXT struct sheaf_text packed = {0};
    if (pack(subject->plugin, data, SMALL, &packed) < 0)
        return -1;
    for (size_t i = 0; i < SHEAF_COUNT_OF(sizes); i++) {
        if (unpack(subject->plugin, packed.data, packed.length, sizes[i], NULL) == 0)
            return sheaf_fail(subject->ctx, "it unpacked %d bytes into %zu", SMALL, sizes[i]);
        if (forgive_refusal(subject->ctx) < 0)
            return -1;
    }
    return 0;
}

static int attempt_unpacking(const struct subject *subject, const char *bytes, size_t length)
{
    unpack(subject->plugin, bytes, length, SMALL, NULL);
    return forgive_refusal(subject->ctx);
}

static int survives_damage(const struct subject *subject)
{
    SHEAF_AUTOFREE char *data = make_data(subject->ctx, WORDS, SMALL);
    SHEAF_AUTOTEXT struct sheaf_text packed = {0};
    if (pack(subject->plugin, data, SMALL, &packed) < 0 ||
        attempt_damaged(subject, &packed, attempt_unpacking) < 0)
        return -1;
    return unpack(subject->plugin, packed.data, packed.length, SMALL, data);
}

static int keeps_to_its_wire_type(const struct subject *subject)
{
    uint32_t type = sheaf_codec_wire_type(subject->plugin);
    if (type != SHEAF_WIRE_RAW && type != SHEAF_WIRE_ZLIB && type != SHEAF_WIRE_ZSTD &&
        type != SHEAF_WIRE_LZ4 &&
        (type < SHEAF_WIRE_FIRST_PRIVATE || type > SHEAF_WIRE_LAST_PRIVATE))
        return sheaf_fail(subject->ctx, "wire type %u is reserved; take one from %d to %d", type,
                          SHEAF_WIRE_FIRST_PRIVATE, SHEAF_WIRE_LAST_PRIVATE);
    struct sheaf_names *names = plugins_installed(subject->ctx, SHEAF_KIND_CODEC);
    int result = names ? 0 : -1;
    for (uint32_t i = 0; result == 0 && i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i);
        SHEAF_AUTOCLOSE struct sheaf_ctx *other =
            sheaf_open_named(subject->ctx, SHEAF_KIND_CODEC, name);
        if (!other)
            result = forgive_refusal(subject->ctx);
        else if (sheaf_codec_wire_type(other) == type && strcmp(name, subject->name) != 0)
            result = exchange(subject->plugin, other) < 0 ? -1 : exchange(other, subject->plugin);
    }
    sheaf_names_free(names);
    return result;
}

static void *exchange_with_itself(void *codec)
{
    exchange(codec, codec);
    return NULL;
}

static int works_on_threads(const struct subject *subject)
{
    struct isolated isolated;
    struct sheaf_ctx *apart = context_isolate(&isolated, subject->ctx);
    SHEAF_AUTOCLOSE struct sheaf_ctx *other = sheaf_open_named(apart, subject->kind, subject->name);
    pthread_t thread;
    int error = other ? pthread_create(&thread, NULL, exchange_with_itself, other) : 0;
    if (error)
        return sheaf_fail_system(subject->ctx, error, "cannot start a thread");
    int result = exchange(subject->plugin, subject->plugin);
    if (other)
        pthread_join(thread, NULL);
    return sheaf_fault(apart) ? context_adopt_failure(subject->ctx, apart) : result;
}

const struct check codec_checks[] = {
    {"gives back what it packed, within its bound", round_trips, 0, OF_WORK},
    {"refuses data of another size than announced", refuses_wrong_sizes, 0, OF_WORK},
    {"survives damaged data", survives_damage, 0, OF_WORK},
    {"agrees with the other codecs of its wire type", keeps_to_its_wire_type, 0, OF_WORK},
    {"works on two threads at once", works_on_threads, 0, OF_WORK},
    {0},
};

#include "cli/kit/check/check.h"
#include <string.h>

int skip(struct sheaf_ctx *ctx, const char *reason)
{
    sheaf_fail(ctx, "%s", reason);
    return CHECK_SKIPPED;
}

bool was_refusal(const struct sheaf_ctx *ctx)
{
    return sheaf_fault(ctx) == SHEAF_FAULT_INPUT && !ctx->diagnostics->plugin_misbehaved;
}

int refused_or_failed(const struct sheaf_ctx *ctx)
{
    return was_refusal(ctx) ? CHECK_REFUSED : -1;
}

int forgive_refusal(struct sheaf_ctx *ctx)
{
    if (sheaf_fault(ctx) && !was_refusal(ctx))
        return -1;
    sheaf_recover(ctx);
    return 0;
}

uint64_t random_below(uint64_t *seed, uint64_t limit)
{
    return sheaf_random(seed) % limit;
}

void random_fill(uint64_t *seed, void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        ((unsigned char *)bytes)[i] = (unsigned char)sheaf_random(seed);
}

bool same_text(const struct sheaf_text *a, const struct sheaf_text *b)
{
    return a->length == b->length && (!a->length || memcmp(a->data, b->data, a->length) == 0);
}

char *scratch_file(const struct subject *subject, const char *name, const void *bytes,
                   size_t length)
{
    char *path = sheaf_asprintf(subject->ctx, "%s/%s", subject->scratch, name);
    if (!path || !bytes)
        return path;
    struct sheaf_output *out = sheaf_output_open(subject->ctx, path);
    if (out)
        sheaf_output_write(out, bytes, length);
    if (out && sheaf_output_close(out) == 0)
        return path;
    free(path);
    return NULL;
}

int attempt_damaged(const struct subject *subject, const struct sheaf_text *good,
                    attempt_fn *attempt)
{
    enum { ROUNDS = 100, LONGEST = 1 << 18 };
    uint64_t seed = 1;
    char noise[ROUNDS];
    for (size_t length = 0; length < ROUNDS; length += 9) {
        random_fill(&seed, noise, length);
        if (attempt(subject, noise, length) < 0)
            return sheaf_fail_within(subject->ctx, "given %zu random bytes", length);
    }
    size_t length = good->length < LONGEST ? good->length : LONGEST;
    SHEAF_AUTOFREE char *copy = sheaf_alloc(subject->ctx, length, 1);
    if (!copy)
        return -1;
    for (int round = 0; round < ROUNDS && length; round++) {
        size_t at = random_below(&seed, length);
        memcpy(copy, good->data, length);
        if (attempt(subject, copy, at) < 0)
            return sheaf_fail_within(subject->ctx, "given input cut at byte %zu", at);
        random_fill(&seed, copy + at, 1);
        if (attempt(subject, copy, length) < 0)
            return sheaf_fail_within(subject->ctx, "given input with byte %zu changed", at);
    }
    return 0;
}

int check_match(struct sheaf_ctx *ctx,
                enum sheaf_match (*match)(const char *, const char *, size_t))
{
    static const char *const heads[] = {"", "\n", "x", "<", "{", "echo hello\n", "\xFF\x01\x80"};
    if (!match)
        return CHECK_NOT_APPLICABLE;
    for (size_t i = 0; i < SHEAF_COUNT_OF(heads); i++)
        if ((unsigned)match("", heads[i], strlen(heads[i])) > SHEAF_MATCH_FALLBACK)
            return sheaf_fail(ctx, "it claims a file that has no suffix and holds \"%s\"",
                              heads[i]);
    return 0;
}

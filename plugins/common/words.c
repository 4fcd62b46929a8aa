#include "words.h"
#include <string.h>

char **split_at_nuls(struct sheaf_ctx *ctx, const struct sheaf_text *words)
{
    char **vector =
        sheaf_text_get(ctx, words) ? sheaf_alloc(ctx, words->length + 1, sizeof *vector) : NULL;
    for (size_t at = 0, count = 0; vector && at < words->length; at += strlen(words->data + at) + 1)
        vector[count++] = words->data + at;
    return vector;
}

bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

uint32_t leading_number(const char *text)
{
    unsigned long long value = text ? strtoull(text, NULL, 10) : 0;
    return value <= UINT32_MAX ? (uint32_t)value : 0;
}

int64_t mebibytes(int64_t bytes)
{
    return (bytes + (1 << 20) - 1) >> 20;
}

#include "words.h"
#include <sheaf/plugin.h>
#include <string.h>
#include <unistd.h>

char **split_at_nuls(struct sheaf_ctx *ctx, const struct sheaf_text *words)
{
    char **vector =
        sheaf_text_get(ctx, words) ? sheaf_alloc(ctx, words->length + 1, sizeof *vector) : NULL;
    for (size_t at = 0, count = 0; vector && at < words->length; at += strlen(words->data + at) + 1)
        vector[count++] = words->data + at;
    return vector;
}

int read_extra(struct sheaf_ctx *ctx, struct sheaf_text *words)
{
    if (!sheaf_option_text(ctx, "extra"))
        return 0;
    /* As a whole command, or a first word such as --mem=1G would be read as an assignment. */
    SHEAF_AUTOFREE char *command = sheaf_asprintf(ctx, "x %s", sheaf_option_text(ctx, "extra"));
    SHEAF_AUTOTEXT struct sheaf_text all = {0};
    size_t count = command ? sheaf_command_words(command, &all) : 0;
    if (!command || !sheaf_text_get(ctx, &all))
        return -1;
    if (count == 0)
        return sheaf_option_fail(ctx, "extra", "must be plain words; quote $, ; and the like");
    sheaf_text_add_bytes(words, all.data + sizeof "x", all.length - sizeof "x");
    return sheaf_text_get(ctx, words) ? 0 : -1;
}

char **environment_without(struct sheaf_ctx *ctx, bool (*drops)(const char *variable))
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **vector = sheaf_alloc(ctx, count + 1, sizeof *vector);
    for (size_t i = 0, kept = 0; vector && i < count; i++)
        if (!drops(environ[i]))
            vector[kept++] = environ[i];
    return vector;
}

bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

bool has_any_name(const char *variable, const char *const *names)
{
    for (; names && *names; names++)
        if (strncmp(variable, *names, strlen(*names)) == 0 && variable[strlen(*names)] == '=')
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

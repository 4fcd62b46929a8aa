#include "engine/plan/template/placeholder.h"
#include "core/base/context.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>

static size_t fold(const char *name, size_t length, char folded[LONGEST_NAME + 1])
{
    size_t i = 0;
    for (; i < length && i <= LONGEST_NAME; i++)
        folded[i] = (char)tolower((unsigned char)name[i]);
    return i;
}

uint32_t vocabulary_add_folded(struct vocabulary *vocabulary, const char *name, size_t length)
{
    char folded[LONGEST_NAME + 1];
    return sheaf_names_add(vocabulary->names, folded, fold(name, length, folded));
}

uint32_t vocabulary_find(const struct vocabulary *vocabulary, const char *name, size_t length)
{
    char folded[LONGEST_NAME + 1];
    uint32_t code = sheaf_names_find(vocabulary->names, name, length);
    if (code != SHEAF_NONE)
        return code;
    code = sheaf_names_find(vocabulary->names, folded, fold(name, length, folded));
    return code >= vocabulary->exact_count ? code : SHEAF_NONE;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

/* Looks up a name that has lost its ending. */
static bool find_name(const struct vocabulary *vocabulary, const char *name, size_t length,
                      struct placeholder *placeholder)
{
    placeholder->name = SHEAF_NONE;
    if (vocabulary->has_inputs && is_word(name, length, "inputs"))
        placeholder->spread = ALL_INPUTS;
    else if (vocabulary->has_outputs && is_word(name, length, "outputs"))
        placeholder->spread = ALL_OUTPUTS;
    else if (vocabulary->has_arguments && length == 0)
        placeholder->spread = ALL_VALUES;
    else
        return (placeholder->name = vocabulary_find(vocabulary, name, length)) != SHEAF_NONE;
    return true;
}

static bool take_star(const struct vocabulary *vocabulary, const char *name, size_t *length)
{
    bool has_star = vocabulary->has_lists && *length > 0 && name[*length - 1] == '*';
    *length -= has_star;
    return has_star;
}

/* A star may stand before the ending or after it. */
static bool parse_name(const struct vocabulary *vocabulary, const char *name, size_t length,
                       struct placeholder *placeholder)
{
    static const char *const endings[] = {[PATH_WHOLE] = "",
                                          [PATH_DIRECTORY] = "//",
                                          [PATH_BASE_STEM] = "/.",
                                          [PATH_BASE] = "/",
                                          [PATH_STEM] = "."};
    bool ends_in_star = take_star(vocabulary, name, &length);
    for (size_t part = 0; part < SHEAF_COUNT_OF(endings); part++) {
        size_t ending = strlen(endings[part]), rest = length - ending;
        if (ending > length || memcmp(name + rest, endings[part], ending) != 0)
            continue;
        bool is_starred = ends_in_star || take_star(vocabulary, name, &rest);
        *placeholder = (struct placeholder){.part = (enum path_part)part,
                                            .spread = is_starred ? STARRED : ONE_VALUE};
        if (find_name(vocabulary, name, rest, placeholder))
            return true;
    }
    return false;
}

size_t placeholder_parse(const struct vocabulary *vocabulary, const char *text,
                         struct placeholder *placeholder)
{
    if (*text != '{')
        return 0;
    const char *name = text + 1;
    size_t length = strcspn(name, "{}");
    if (name[length] != '}' || length > LONGEST_NAME)
        return 0;
    if (parse_name(vocabulary, name, length, placeholder))
        return length + 2;
    const char *colon = vocabulary->has_lists ? memchr(name, ':', length) : NULL;
    if (!colon || !parse_name(vocabulary, name, (size_t)(colon - name), placeholder))
        return 0;
    placeholder->lead_length = (size_t)(name + length - colon - 1);
    return placeholder->spread == ONE_VALUE ? 0 : length + 2;
}

/* As dirname(1) does, but 0 where that gives ".". */
static size_t directory_length(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    while (length > 0 && path[length - 1] != '/')
        length--;
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length;
}

const char *placeholder_cut(struct sheaf_ctx *ctx, const struct placeholder *placeholder,
                            const char *value, struct sheaf_text *buffer)
{
    if (placeholder->part == PATH_WHOLE)
        return value;
    const char *slash = strrchr(value, '/'), *base = slash ? slash + 1 : value;
    const char *start = placeholder->part == PATH_BASE_STEM ? base : value;
    const char *end = strrchr(base, '.');
    if (placeholder->part == PATH_BASE)
        return base;
    if (placeholder->part == PATH_DIRECTORY && (end = value + directory_length(value)) == value)
        return ".";
    if (!end)
        return start;
    sheaf_text_clear(buffer);
    sheaf_text_add_bytes(buffer, start, (size_t)(end - start));
    return sheaf_text_get(ctx, buffer);
}

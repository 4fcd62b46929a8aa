#include "engine/plan/template/placeholder.h"
#include "core/base/context.h"
#include <ctype.h>
#include <string.h>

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

size_t placeholder_parse(const struct vocabulary *vocabulary, const char *text,
                         struct placeholder *placeholder)
{
    static const char *const endings[] = {[PATH_WHOLE] = "",
                                          [PATH_DIRECTORY] = "//",
                                          [PATH_BASE_STEM] = "/.",
                                          [PATH_BASE] = "/",
                                          [PATH_STEM] = "."};
    if (*text != '{')
        return 0;
    const char *name = text + 1;
    size_t length = strcspn(name, "{}");
    if (name[length] != '}' || length > LONGEST_NAME)
        return 0;
    for (size_t part = 0; part < SHEAF_COUNT_OF(endings); part++) {
        size_t ending = strlen(endings[part]);
        if (ending > length || memcmp(name + length - ending, endings[part], ending) != 0)
            continue;
        placeholder->name = vocabulary_find(vocabulary, name, length - ending);
        placeholder->part = (enum path_part)part;
        if (placeholder->name != SHEAF_NONE)
            return length + 2;
    }
    return 0;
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

/* The length of the {word} at `brace`, unless it belongs to the shell, git, curl or awk. */
static size_t stray_word_length(const char *text, const char *brace)
{
    static const char *const awk[] = {"{print}", "{next}", "{exit}", "{getline}"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(awk); i++)
        if (strncmp(brace, awk[i], strlen(awk[i])) == 0)
            return 0;
    size_t length = strspn(brace + 1, NAME_CHARACTERS);
    bool foreign = brace > text && strchr("$\\@^%", brace[-1]);
    return !foreign && isalpha((unsigned char)brace[1]) && brace[length + 1] == '}' ? length : 0;
}

int placeholder_check_spelling(struct sheaf_ctx *ctx, const struct vocabulary *vocabulary,
                               const char *text)
{
    uint32_t count = sheaf_names_count(vocabulary->names);
    SHEAF_AUTOFREE const char **known = sheaf_alloc(ctx, count, sizeof *known);
    if (!known)
        return -1;
    for (uint32_t code = 0; code < count; code++)
        known[code] = sheaf_names_text(vocabulary->names, code);

    for (const char *brace = text; count > 0 && (brace = strchr(brace, '{')); brace++) {
        char word[LONGEST_NAME + 1] = "";
        size_t length = stray_word_length(text, brace);
        if (length == 0 || length > LONGEST_NAME ||
            vocabulary_find(vocabulary, brace + 1, length) != SHEAF_NONE)
            continue;
        const char *meant = sheaf_nearest(memcpy(word, brace + 1, length), known, count);
        if (meant)
            sheaf_warn(ctx, "--command: {%s} is left as it is; did you mean {%s}?", word, meant);
        else
            sheaf_warn(ctx, "--command: {%s} is left as it is, since nothing has that name", word);
        break;
    }
    return 0;
}

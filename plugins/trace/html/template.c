#include "template.h"
#include <stdio.h>
#include <string.h>

#define MARK "<!-- part "
#define ELLIPSIS "\u2026"
#define REPLACEMENT "\uFFFD"

/* Tables cut a text here. The longest that the page itself needs is a chart's outline. */
enum { MAX_TEXT = 12000 };

static size_t character_size(const char *at)
{
    return (unsigned char)*at < 0x80 ? 1 : sheaf_utf8_length(at, strnlen(at, 4));
}

static void write_escaped(struct sheaf_output *out, const char *text)
{
    const char *at = text;
    while (*at && at - text < MAX_TEXT) {
        size_t size = character_size(at);
        if (strchr("<>&\"'", *at))
            sheaf_output_printf(out, "&#%d;", *at);
        else if (!size || ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t'))
            sheaf_output_text(out, REPLACEMENT);
        else
            sheaf_output_write(out, at, size);
        at += size ? size : 1;
    }
    if (*at)
        sheaf_output_text(out, ELLIPSIS);
}

void write_part(struct sheaf_output *out, const char *name, const struct value *values)
{
    char mark[64];
    int length = snprintf(mark, sizeof mark, MARK "%s -->\n", name);
    const char *at = strstr((const char *)page_html, mark);
    if (!at)
        return;
    at += length;
    const char *end = strstr(at, MARK);
    end = end ? end : at + strlen(at);
    for (const char *key; (key = memmem(at, (size_t)(end - at), "{{", 2));) {
        sheaf_output_write(out, at, (size_t)(key - at));
        size_t key_length = strcspn(key += 2, "}");
        for (const struct value *value = values; value->key; value++)
            if (value->text && strncmp(value->key, key, key_length) == 0 && !value->key[key_length])
                write_escaped(out, value->text);
        at = key + key_length + 2;
    }
    sheaf_output_write(out, at, (size_t)(end - at));
}

struct cell cell(const char *text)
{
    struct cell shown;
    int length = text ? (int)strnlen(text, CELL_SIZE) : 0;
    /* Cut between characters. */
    while (length > CELL_SIZE - 4 && (text[length] & 0xC0) == 0x80)
        length--;
    snprintf(shown.text, sizeof shown.text, "%.*s%s", length, text ? text : "",
             text && text[length] ? "\u2026" : "");
    return shown;
}

/* The length of the longest start of `text` that takes at most `limit` bytes as JSON. */
static size_t fit(const char *text, size_t limit, size_t *used)
{
    enum { ESCAPE = sizeof "\\u0000" - 1 };
    const char *at = text;
    for (*used = 0; at && *at;) {
        size_t size = character_size(at), cost = *at == '"' || *at == '\\' ? 2 : size;
        if (!size || (unsigned char)*at < ' ' || *at == '<' || *at == 0x7F)
            cost = ESCAPE;
        if (*used + cost > limit)
            break;
        *used += cost;
        at += size ? size : 1;
    }
    return at ? (size_t)(at - text) : 0;
}

size_t json_size(const char *text, size_t limit)
{
    size_t used;
    fit(text, limit, &used);
    return used;
}

size_t write_clipped_json(struct sheaf_output *out, const char *text, size_t limit)
{
    char clipped[MAX_CLIPPED + sizeof ELLIPSIS];
    text = text ? text : "";
    size_t used, length = fit(text, limit < MAX_CLIPPED ? limit : MAX_CLIPPED, &used);
    snprintf(clipped, sizeof clipped, "%.*s%s", (int)length, text, text[length] ? ELLIPSIS : "");
    sheaf_output_json(out, clipped);
    return used;
}

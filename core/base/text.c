/* Growing text. */
#include "core/base/context.h"
#include <ctype.h>
#include <sheaf/text.h>
#include <stdio.h>
#include <string.h>

static bool make_room(struct sheaf_text *text, size_t more)
{
    if (text->failed)
        return false;
    if (more < text->capacity - text->length)
        return true;
    size_t capacity = 2 * text->capacity + 64;
    if (capacity <= text->length + more)
        capacity = text->length + more + 1;
    char *data = more < SIZE_MAX / 4 ? realloc(text->data, capacity) : NULL;
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void sheaf_text_add_bytes(struct sheaf_text *text, const void *bytes, size_t length)
{
    if (!make_room(text, length))
        return;
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void sheaf_text_add(struct sheaf_text *text, const char *string)
{
    sheaf_text_add_bytes(text, string, strlen(string));
}

void sheaf_text_printf(struct sheaf_text *text, const char *format, ...)
{
    /* The second pass, if there is one, has the room that the first asked for. */
    for (size_t room = 32; make_room(text, room);) {
        va_list arguments;
        va_start(arguments, format);
        char *end = text->data + text->length;
        room = (size_t)vsnprintf(end, text->capacity - text->length, format, arguments);
        va_end(arguments);
        if (room < text->capacity - text->length) {
            text->length += room;
            return;
        }
        *end = '\0';
    }
}

const char *sheaf_text_get(struct sheaf_ctx *ctx, const struct sheaf_text *text)
{
    if (!text->failed)
        return text->data ? text->data : "";
    sheaf_fail_memory(ctx);
    return NULL;
}

void sheaf_text_clear(struct sheaf_text *text)
{
    text->length = 0;
    if (text->data)
        text->data[0] = '\0';
}

void sheaf_text_free(struct sheaf_text *text)
{
    free(text->data);
    *text = (struct sheaf_text){0};
}

char *sheaf_trim(char *string)
{
    while (isspace((unsigned char)*string))
        string++;
    char *end = string + strlen(string);
    while (end > string && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return string;
}

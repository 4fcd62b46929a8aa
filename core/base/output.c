/* Buffering a sink, and writing values as text. */
#include "core/base/context.h"
#include "core/base/stream.h"
#include "core/base/system.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

struct sheaf_output {
    struct sheaf_ctx *ctx;
    struct sink sink;
    bool failed;
    uint64_t flushed;
    size_t used;
    char buffer[1 << 16];
};

struct sheaf_output *output_new(struct sheaf_ctx *ctx, struct sink sink)
{
    struct sheaf_output *out = malloc(sizeof *out);
    if (!out) {
        sheaf_fail_memory(ctx);
        if (sink.close)
            sink.close(sink.state, false);
        return NULL;
    }
    out->ctx = ctx;
    out->sink = sink;
    out->failed = false;
    out->flushed = out->used = 0;
    return out;
}

static void pass_on(struct sheaf_output *out, const void *bytes, size_t length)
{
    if (!out->failed && length)
        out->failed = out->sink.write(out->sink.state, bytes, length) < 0;
    out->flushed += length;
}

int sheaf_output_flush(struct sheaf_output *out)
{
    pass_on(out, out->buffer, out->used);
    out->used = 0;
    return out->failed ? -1 : 0;
}

int sheaf_output_close(struct sheaf_output *out)
{
    int result = sheaf_output_flush(out);
    if (out->sink.close && out->sink.close(out->sink.state, result == 0) < 0)
        result = -1;
    free(out);
    return result;
}

void sheaf_output_discard(struct sheaf_output *out)
{
    if (!out)
        return;
    out->failed = true;
    sheaf_output_close(out);
}

void sheaf_output_write(struct sheaf_output *out, const void *bytes, size_t length)
{
    if (length > sizeof out->buffer - out->used)
        sheaf_output_flush(out);
    if (length >= sizeof out->buffer) {
        pass_on(out, bytes, length);
    } else if (length) {
        memcpy(out->buffer + out->used, bytes, length);
        out->used += length;
    }
}

uint64_t sheaf_output_offset(const struct sheaf_output *out)
{
    return out->flushed + out->used;
}

void sheaf_output_text(struct sheaf_output *out, const char *string)
{
    sheaf_output_write(out, string, strlen(string));
}

void sheaf_output_printf(struct sheaf_output *out, const char *format, ...)
{
    size_t room = sizeof out->buffer - out->used;
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(out->buffer + out->used, room, format, arguments);
    va_end(arguments);
    if (length < room) {
        out->used += length;
        return;
    }
    char *text;
    va_start(arguments, format);
    bool made = vasprintf(&text, format, arguments) >= 0;
    va_end(arguments);
    if (!made) {
        out->failed = sheaf_fail_memory(out->ctx);
        return;
    }
    sheaf_output_write(out, text, length);
    free(text);
}

void sheaf_output_integer(struct sheaf_output *out, int64_t value)
{
    sheaf_output_text(out, sheaf_show_integer(value).text);
}

void sheaf_output_seconds(struct sheaf_output *out, double seconds)
{
    double magnitude = fabs(seconds), whole = floor(magnitude);
    int64_t fraction = llround((magnitude - whole) * SHEAF_SECOND);
    if (seconds < 0)
        sheaf_output_text(out, "-");
    sheaf_output_integer(out, llround(whole) + fraction / SHEAF_SECOND);
    if ((fraction %= SHEAF_SECOND) == 0)
        return;
    /* The leading 1 keeps the zeroes after it, and gives way to the point. */
    struct sheaf_shown digits = sheaf_show_integer(SHEAF_SECOND + fraction);
    size_t length = strlen(digits.text);
    while (digits.text[length - 1] == '0')
        length--;
    digits.text[0] = '.';
    sheaf_output_write(out, digits.text, length);
}

void sheaf_output_json(struct sheaf_output *out, const char *string)
{
    const char *end = string + strlen(string), *unwritten = string;
    sheaf_output_write(out, "\"", 1);
    for (const char *at = string; at < end;) {
        unsigned char c = (unsigned char)*at;
        size_t width = c < 0x80 ? 1 : sheaf_utf8_length(at, (size_t)(end - at));
        if (width && c >= ' ' && c != '"' && c != '\\' && c != '<' && c != 0x7F) {
            at += width;
            continue;
        }
        sheaf_output_write(out, unwritten, (size_t)(at - unwritten));
        if (c == '"' || c == '\\')
            sheaf_output_printf(out, "\\%c", c);
        else
            sheaf_output_printf(out, "\\u%04x", width ? c : 0xFFFD);
        unwritten = ++at;
    }
    sheaf_output_write(out, unwritten, (size_t)(end - unwritten));
    sheaf_output_write(out, "\"", 1);
}

#include "engine/added/coder.h"
#include <string.h>

struct bytes bytes_of(const struct sheaf_text *text)
{
    return (struct bytes){text->data, text->length};
}

bool bytes_equal(struct bytes left, struct bytes right)
{
    return left.length == right.length &&
           (left.length == 0 || memcmp(left.at, right.at, left.length) == 0);
}

int bytes_keep(struct sheaf_ctx *ctx, struct sheaf_text *text, struct bytes bytes)
{
    sheaf_text_clear(text);
    sheaf_text_add_bytes(text, bytes.length ? bytes.at : "", bytes.length);
    return sheaf_text_get(ctx, text) ? 0 : -1;
}

static void write_number(struct sheaf_text *out, uint64_t value)
{
    unsigned char bytes[10];
    size_t count = 0;
    for (; value > 0x7F; value >>= 7)
        bytes[count++] = (unsigned char)(value | 0x80);
    bytes[count++] = (unsigned char)value;
    sheaf_text_add_bytes(out, bytes, count);
}

static uint64_t read_number(struct coder *coder)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && coder->in.length > 0 && !coder->failed; shift += 7) {
        unsigned char byte = (unsigned char)*coder->in.at++;
        coder->in.length--;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte <= 0x7F)
            return value;
    }
    coder->failed = true;
    return 0;
}

static void code_number(struct coder *coder, uint64_t *value)
{
    if (coder->out)
        write_number(coder->out, *value);
    else
        *value = read_number(coder);
}

void code_integer(struct coder *coder, void *field, size_t size)
{
    uint64_t value = 0;
    char *low = (char *)&value + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof value - size : 0);
    memcpy(low, field, size);
    code_number(coder, &value);
    memcpy(field, low, size);
}

void code_flag(struct coder *coder, bool *flag)
{
    uint64_t value = *flag;
    code_number(coder, &value);
    *flag = value != 0;
}

void code_bytes(struct coder *coder, struct bytes *bytes)
{
    uint64_t length = bytes->length;
    code_number(coder, &length);
    if (coder->out) {
        sheaf_text_add_bytes(coder->out, length ? bytes->at : "", length);
        return;
    }
    coder->failed |= length > coder->in.length;
    *bytes = (struct bytes){coder->in.at, coder->failed ? 0 : length};
    if (bytes->length > 0)
        coder->in = (struct bytes){coder->in.at + length, coder->in.length - length};
}

void code_text(struct coder *coder, char *text, size_t size)
{
    struct bytes bytes = {text, strnlen(text, size - 1)};
    code_bytes(coder, &bytes);
    if (coder->out)
        return;
    coder->failed |= bytes.length >= size;
    memset(text, 0, size);
    if (!coder->failed && bytes.length > 0)
        memcpy(text, bytes.at, bytes.length);
}

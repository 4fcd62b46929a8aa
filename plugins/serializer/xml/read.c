/* Elements to tokens. */
#include "xml.h"
#include <string.h>

static const struct event *expect(struct xml *xml, struct sheaf_input *in,
                                  enum sheaf_token_type type, bool is_end)
{
    const struct event *event = next_event(xml, in);
    if (!event || (event->type == type && event->is_end == is_end))
        return event;
    sheaf_fail(xml->ctx, "line %d: expected <%s%s>, not <%s%s>", event->line, is_end ? "/" : "",
               tag_of(type), event->is_end ? "/" : "", tag_of(event->type));
    return NULL;
}

static int digit_value(char digit)
{
    return (digit & 0xF) + (digit > '9' ? 9 : 0);
}

/* In place. */
static bool decode_hex(char *text, size_t *length)
{
    if (*length % 2 || strspn(text, "0123456789abcdefABCDEF") != *length)
        return false;
    *length /= 2;
    for (size_t i = 0; i < *length; i++)
        text[i] = (char)(digit_value(text[2 * i]) << 4 | digit_value(text[2 * i + 1]));
    return true;
}

static bool parse_text(struct xml *xml, char *text, size_t length, bool hex,
                       struct sheaf_token *token)
{
    char *end;
    switch (token->type) {
    case SHEAF_TOKEN_OBJECT:
    case SHEAF_TOKEN_STRING:
    case SHEAF_TOKEN_BYTES:
        token->bytes = text;
        token->length = length;
        return (!hex || decode_hex(text, &token->length)) && token->length <= SHEAF_MAX_VALUE;
    case SHEAF_TOKEN_REAL:
        token->real = strtod_l(text, &end, xml->plain);
        return length && !*end;
    case SHEAF_TOKEN_BOOL:
    case SHEAF_TOKEN_OPTIONAL:
        token->integer = strcmp(text, "true") == 0;
        return token->integer || strcmp(text, "false") == 0;
    default:
        return sheaf_parse_integer(text, &token->integer);
    }
}

static int read_value(struct xml *xml, struct sheaf_input *in, enum sheaf_token_type type,
                      struct sheaf_token *token)
{
    const struct event *event = expect(xml, in, type, false);
    bool hex = event && event->hex;
    if (!event || !(event = expect(xml, in, type, true)))
        return -1;
    if (!parse_text(xml, xml->text.data + event->at, event->length, hex, token))
        return sheaf_fail(xml->ctx, "line %d: this is not a valid <%s>", event->line, tag_of(type));
    return 0;
}

int xml_read(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_token *token)
{
    struct xml *xml = sheaf_state(ctx);
    enum sheaf_token_type type = token->type;
    if (type == SHEAF_TOKEN_END)
        return expect(xml, in, (enum sheaf_token_type)token->integer, true) ? 0 : -1;
    if (!has_count(type) && type != SHEAF_TOKEN_OBJECT && type != SHEAF_TOKEN_RECORD &&
        type != SHEAF_TOKEN_PAIR)
        return read_value(xml, in, type, token);
    const struct event *start = expect(xml, in, type, false);
    if (!start)
        return -1;
    token->integer = start->count;
    return type == SHEAF_TOKEN_OBJECT ? read_value(xml, in, SHEAF_TOKEN_STRING, token) : 0;
}

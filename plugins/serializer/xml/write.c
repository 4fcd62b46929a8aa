/* Tokens to elements. Here a bool result is false if libxml2 ran out of memory. */
#include "../../common/xml_errors.h"
#include "xml.h"
#include <libxml/chvalid.h>
#include <stdio.h>
#include <string.h>

static int pass_on(void *out, const char *bytes, int length)
{
    sheaf_output_write(out, bytes, (size_t)length);
    return length;
}

static int result_of(struct sheaf_ctx *ctx, bool written)
{
    return written ? 0 : sheaf_fail_memory(ctx);
}

int xml_start(struct sheaf_ctx *ctx, struct sheaf_output *out)
{
    struct xml *xml = sheaf_state(ctx);
    xmlOutputBuffer *buffer = xmlOutputBufferCreateIO(pass_on, NULL, out, NULL);
    if (buffer && !(xml->writer = xmlNewTextWriter(buffer)))
        xmlOutputBufferClose(buffer);
    return result_of(ctx, xml->writer && xmlTextWriterSetIndent(xml->writer, 1) >= 0 &&
                              xmlTextWriterStartDocument(xml->writer, NULL, "UTF-8", NULL) >= 0 &&
                              xmlTextWriterStartElement(xml->writer, BAD_CAST ROOT_TAG) >= 0);
}

int xml_finish(struct sheaf_ctx *ctx, struct sheaf_output *out)
{
    (void)out;
    struct xml *xml = sheaf_state(ctx);
    return result_of(ctx, xmlTextWriterEndDocument(xml->writer) >= 0);
}

/* libxml2 writes any bytes without complaint, but reads back only XML's characters. */
static bool is_xml_text(const char *bytes, size_t length)
{
    for (size_t at = 0, width; at < length; at += width) {
        if (!(width = sheaf_utf8_length(bytes + at, length - at)))
            return false;
        int character = xmlGetUTF8Char(BAD_CAST(bytes + at), &(int){(int)width});
        if (!xmlIsCharQ(character))
            return false;
    }
    return true;
}

static bool attribute(struct xml *xml, const char *key, const char *value)
{
    return xmlTextWriterWriteAttribute(xml->writer, BAD_CAST key, BAD_CAST value) >= 0;
}

static bool begin(struct xml *xml, enum sheaf_token_type type, const char *name)
{
    return xmlTextWriterStartElement(xml->writer, BAD_CAST tag_of(type)) >= 0 &&
           (!name || !is_xml_text(name, strlen(name)) || attribute(xml, "name", name));
}

static bool end(struct xml *xml)
{
    return xmlTextWriterEndElement(xml->writer) >= 0;
}

static bool end_with_text(struct xml *xml, const char *text)
{
    return text && xmlTextWriterWriteString(xml->writer, BAD_CAST text) >= 0 && end(xml);
}

static bool end_with_bytes(struct xml *xml, const struct sheaf_token *token)
{
    if (token->type == SHEAF_TOKEN_BYTES || !is_xml_text(token->bytes, token->length))
        return attribute(xml, "encoding", "hex") &&
               xmlTextWriterWriteBinHex(xml->writer, token->bytes, 0, (int)token->length) >= 0 &&
               end(xml);
    sheaf_text_clear(&xml->text);
    sheaf_text_add_bytes(&xml->text, token->bytes, token->length);
    return end_with_text(xml, sheaf_text_get(xml->ctx, &xml->text));
}

/* Seventeen digits always read back exactly, but turn 0.1 into 0.10000000000000001. */
static bool end_with_real(struct xml *xml, double value)
{
    char text[32];
    locale_t previous = uselocale(xml->plain);
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value)
        snprintf(text, sizeof text, "%.17g", value);
    uselocale(previous);
    return end_with_text(xml, text);
}

static bool content(struct xml *xml, const struct sheaf_token *token)
{
    if (has_count(token->type))
        return attribute(xml, "count", sheaf_show_integer(token->integer).text);
    switch (token->type) {
    case SHEAF_TOKEN_RECORD:
    case SHEAF_TOKEN_PAIR:
        return true;
    case SHEAF_TOKEN_OBJECT:
        return begin(xml, SHEAF_TOKEN_STRING, "type") && end_with_bytes(xml, token);
    case SHEAF_TOKEN_STRING:
    case SHEAF_TOKEN_BYTES:
        return end_with_bytes(xml, token);
    case SHEAF_TOKEN_REAL:
        return end_with_real(xml, token->real);
    case SHEAF_TOKEN_BOOL:
    case SHEAF_TOKEN_OPTIONAL:
        return end_with_text(xml, token->integer ? "true" : "false");
    default:
        return end_with_text(xml, sheaf_show_integer(token->integer).text);
    }
}

int xml_write(struct sheaf_ctx *ctx, struct sheaf_output *out, const struct sheaf_token *token)
{
    (void)out;
    struct xml *xml = sheaf_state(ctx);
    bool complained = false;
    struct xml_handlers old =
        swap_xml_handlers((struct xml_handlers){NULL, flag_xml_error, NULL, &complained});
    bool written = token->type == SHEAF_TOKEN_END
                       ? end(xml)
                       : begin(xml, token->type, token->name) && content(xml, token);
    swap_xml_handlers(old);
    return result_of(ctx, written && !complained);
}

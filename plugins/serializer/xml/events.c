/* Pulling events from libxml2's push parser. */
#include "../../common/xml_errors.h"
#include "xml.h"
#include <libxml/SAX2.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    CHUNK = 1 << 16,
    /* A sequence is two elements deep. Add the root and a value. */
    DEEPEST = 2 * SHEAF_MAX_DEPTH + 3,
};

static void stop(struct xml *xml)
{
    xml->failed = true;
    xmlStopParser(xml->parser);
}

static void refuse(struct xml *xml, const char *reason)
{
    sheaf_fail(xml->ctx, "line %d: %s", xmlSAX2GetLineNumber(xml->parser), reason);
    stop(xml);
}

static void add_event(struct xml *xml, const xmlChar *tag, struct event event)
{
    event.type = SHEAF_TOKEN_BOOL;
    while (event.type < SHEAF_TOKEN_END && strcmp(tag_of(event.type), (const char *)tag) != 0)
        event.type++;
    event.line = xmlSAX2GetLineNumber(xml->parser);
    event.at = xml->untaken;
    event.length = xml->text.length - xml->untaken;
    sheaf_text_add_bytes(&xml->text, "", 1);
    xml->untaken = xml->text.length;
    if (event.type == SHEAF_TOKEN_END)
        refuse(xml, "this element is not a type of value");
    else if (!sheaf_text_get(xml->ctx, &xml->text) ||
             SHEAF_RESERVE(xml->ctx, xml->events, xml->capacity, xml->count + 1) < 0)
        stop(xml);
    else
        xml->events[xml->count++] = event;
}

static void on_start(void *data, const xmlChar *tag, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    struct xml *xml = data;
    struct event event = {.count = -1};
    /* Each attribute is its name, prefix, namespace, and the two ends of its value. */
    for (; attribute_count-- > 0; attributes += 5) {
        char value[32];
        snprintf(value, sizeof value, "%.*s", (int)(attributes[4] - attributes[3]), attributes[3]);
        if (xmlStrEqual(attributes[0], BAD_CAST "encoding"))
            event.hex = strcmp(value, "hex") == 0;
        if (xmlStrEqual(attributes[0], BAD_CAST "count") &&
            !sheaf_parse_integer(value, &event.count))
            event.count = -1;
    }
    if (++xml->depth > DEEPEST)
        refuse(xml, "elements are nested too deep");
    else if (xml->depth > 1)
        add_event(xml, tag, event);
    else if (!xmlStrEqual(tag, BAD_CAST ROOT_TAG))
        refuse(xml, "the root element is not <" ROOT_TAG ">");
}

static void on_end(void *data, const xmlChar *tag, const xmlChar *prefix, const xmlChar *uri)
{
    (void)prefix, (void)uri;
    struct xml *xml = data;
    if (--xml->depth > 0)
        add_event(xml, tag, (struct event){.is_end = true});
}

static void on_text(void *data, const xmlChar *text, int length)
{
    struct xml *xml = data;
    /* Hexadecimal takes two characters a byte. */
    if (xml->text.length - xml->untaken + (size_t)length > 2 * (size_t)SHEAF_MAX_VALUE)
        refuse(xml, "a value is longer than 64 MiB");
    else
        sheaf_text_add_bytes(&xml->text, text, (size_t)length);
}

/* Entities could read other files, or grow without bound. */
static void on_doctype(void *data, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id)
{
    (void)name, (void)public_id, (void)system_id;
    refuse(data, "a DOCTYPE is not allowed");
}

static void on_error(void *data, xmlError *error)
{
    struct xml *xml = data;
    if (error->level == XML_ERR_WARNING)
        return;
    if (error->code == XML_ERR_NO_MEMORY || !error->message)
        sheaf_fail_memory(xml->ctx);
    else if (xml->ended)
        sheaf_fail(xml->ctx, "the data ends too early");
    else
        sheaf_fail(xml->ctx, "line %d: %.*s", error->line, (int)strcspn(error->message, "\n"),
                   error->message);
    xml->failed = true;
}

static int make_parser(struct xml *xml)
{
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .ignorableWhitespace = on_text,
                             .internalSubset = on_doctype,
                             .serror = (xmlStructuredErrorFunc)on_error};
    if (!(xml->parser = xmlCreatePushParserCtxt(&handler, xml, NULL, 0, NULL)))
        return sheaf_fail_memory(xml->ctx);
    xmlCtxtUseOptions(xml->parser, XML_PARSE_NOENT | XML_PARSE_NONET);
    return 0;
}

static void drop_events(struct xml *xml)
{
    if (xml->untaken) {
        xml->text.length -= xml->untaken;
        memmove(xml->text.data, xml->text.data + xml->untaken, xml->text.length);
    }
    xml->next = xml->count = xml->untaken = 0;
}

static int parse_more(struct xml *xml, struct sheaf_input *in)
{
    if (xml->ended)
        return sheaf_fail(xml->ctx, "the data ends too early");
    const char *bytes;
    ssize_t length = sheaf_input_peek(in, 1, &bytes);
    if (length < 0 || (!xml->parser && make_parser(xml) < 0))
        return -1;
    length = MIN(length, CHUNK);
    sheaf_input_skip(in, (size_t)length);
    xml->ended = length == 0;
    bool complained = false;
    struct xml_handlers outer = swap_xml_handlers(
        (struct xml_handlers){(xmlStructuredErrorFunc)on_error, flag_xml_error, xml, &complained});
    xmlParseChunk(xml->parser, bytes, (int)length, xml->ended);
    swap_xml_handlers(outer);
    if (complained)
        refuse(xml, "invalid XML, or text in another encoding");
    return xml->failed ? -1 : 0;
}

const struct event *next_event(struct xml *xml, struct sheaf_input *in)
{
    while (xml->next == xml->count) {
        drop_events(xml);
        if (parse_more(xml, in) < 0)
            return NULL;
    }
    return &xml->events[xml->next++];
}

/* libxml2's SAX2 push parser, turning chunks of XML into the events that a grammar asks for. It
 * uses no context, so it can run on a thread of its own. */
#ifndef FORMAT_DAX_XML_PARSER_H
#define FORMAT_DAX_XML_PARSER_H

#include "xml_reader.h"

enum xml_event_type { XML_START, XML_ATTRIBUTE, XML_TEXT, XML_END, XML_UNKNOWN };

/* Each is followed by `length` bytes and padding: a value, text, or an unknown element's name and
 * its NUL. A start's attributes come straight after it. */
struct xml_event {
    union {
        const struct element *element; /* of a start or an end; the parent of an unknown element */
        const char *name;              /* of an attribute */
    };
    uint32_t line;
    uint32_t length : 29, type : 3;
};

static inline const char *xml_event_bytes(const struct xml_event *event)
{
    return (const char *)(event + 1);
}

static inline size_t xml_event_size(size_t length)
{
    const size_t alignment = _Alignof(struct xml_event);
    return sizeof(struct xml_event) + (length + alignment - 1) / alignment * alignment;
}

static inline const struct xml_event *xml_event_next(const struct xml_event *event)
{
    return (const struct xml_event *)((const char *)event + xml_event_size(event->length));
}

enum { XML_CHUNK = 1 << 16 };

struct xml_chunk {
    char input[XML_CHUNK];
    size_t input_length; /* less than XML_CHUNK in the last chunk alone */

    /* From xml_parse(). Release `events` with free(). */
    char *events;
    size_t length, capacity;
    enum sheaf_fault fault; /* it comes after the events, and nothing more is parsed */
    uint32_t error_line;
    char error[200];
};

struct xml_parser;
/* NULL if memory ran out. */
struct xml_parser *xml_parser_new(const struct element *root);
void xml_parser_free(struct xml_parser *self);
void xml_parse(struct xml_parser *self, struct xml_chunk *chunk);

#endif

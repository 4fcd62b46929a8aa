#include "xml_parser.h"
#include "../../common/xml_errors.h"
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <stdarg.h>
#include <string.h>

/* How SAX2 lays out each attribute. */
enum { LOCAL_NAME, PREFIX, URI, VALUE, VALUE_END, ATTRIBUTE_SIZE };

#if LIBXML_VERSION >= 21200
typedef const xmlError *xml_error;
#else
typedef xmlError *xml_error;
#endif

struct xml_parser {
    xmlParserCtxt *sax;
    struct xml_chunk *chunk;
    struct element roots[2], document;
    const struct element *open[SHEAF_MAX_DEPTH + 1]; /* NULL inside what is passed over */
    unsigned depth;
    bool failed;
};

SHEAF_PRINTF(3, 4)
static void note_failure(struct xml_parser *self, enum sheaf_fault fault, const char *format, ...)
{
    if (self->failed)
        return;
    self->failed = true;
    self->chunk->fault = fault;
    self->chunk->error_line = (uint32_t)xmlSAX2GetLineNumber(self->sax);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->chunk->error, sizeof self->chunk->error, format, arguments);
    va_end(arguments);
}

#define stop(self, ...) (note_failure(self, __VA_ARGS__), xmlStopParser((self)->sax))

static bool make_room(struct xml_parser *self, size_t size)
{
    struct xml_chunk *chunk = self->chunk;
    size_t capacity = 2 * chunk->capacity + size + 4096;
    char *events = self->failed ? NULL : realloc(chunk->events, capacity);
    if (!events) {
        note_failure(self, SHEAF_FAULT_SYSTEM, "out of memory");
        return false;
    }
    chunk->events = events;
    chunk->capacity = capacity;
    return true;
}

/* No length comes near the field's limit, since libxml2 is never left holding much input. */
static inline void add_event(struct xml_parser *self, enum xml_event_type type, const void *subject,
                             const xmlChar *bytes, size_t length)
{
    struct xml_chunk *chunk = self->chunk;
    size_t size = xml_event_size(length);
    if (size > chunk->capacity - chunk->length && !make_room(self, size))
        return;
    struct xml_event *event = (struct xml_event *)(chunk->events + chunk->length);
    *event = (struct xml_event){.name = subject,
                                .line = (uint32_t)self->sax->input->line,
                                .length = length & 0x1FFFFFFF,
                                .type = type & 7};
    if (length > 0)
        memcpy(event + 1, bytes, length);
    chunk->length += size;
}

static const struct element *find_child(struct xml_parser *self, const struct element *parent,
                                        const xmlChar *name)
{
    if (!parent || !parent->children)
        return NULL;
    for (const struct element *child = parent->children; child->name; child++)
        if (same_word(child->name, (const char *)name))
            return child;
    if (parent == &self->document)
        stop(self, SHEAF_FAULT_INPUT, "the root element is <%.40s>, not <%s>", name,
             self->roots->name);
    else
        add_event(self, XML_UNKNOWN, parent, name, strlen((const char *)name) + 1);
    return NULL;
}

static void on_start(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    struct xml_parser *self = data;
    if (self->depth == SHEAF_MAX_DEPTH) {
        stop(self, SHEAF_FAULT_INPUT, "nested deeper than the limit of %d levels", SHEAF_MAX_DEPTH);
        return;
    }
    const struct element *element = find_child(self, self->open[self->depth], name);
    self->open[++self->depth] = element;
    if (!element || !element->start)
        return;
    add_event(self, XML_START, element, NULL, 0);
    /* Names are in the parser's dictionary, which keeps them in place until it is freed. */
    for (; attribute_count > 0; attribute_count--, attributes += ATTRIBUTE_SIZE)
        if (!attributes[PREFIX])
            add_event(self, XML_ATTRIBUTE, attributes[LOCAL_NAME], attributes[VALUE],
                      (size_t)(attributes[VALUE_END] - attributes[VALUE]));
}

static void on_end(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)name, (void)prefix, (void)uri;
    struct xml_parser *self = data;
    const struct element *element = self->open[self->depth--];
    if (element && element->end)
        add_event(self, XML_END, element, NULL, 0);
}

static void on_text(void *data, const xmlChar *text, int length)
{
    struct xml_parser *self = data;
    const struct element *element = self->open[self->depth];
    if (element && element->has_text)
        add_event(self, XML_TEXT, NULL, text, (size_t)length);
}

static void on_doctype(void *data, const xmlChar *name, const xmlChar *public,
                       const xmlChar *system)
{
    (void)name, (void)public, (void)system;
    struct xml_parser *self = data;
    stop(self, SHEAF_FAULT_INPUT, "a DOCTYPE is not allowed; remove it");
}

/* libxml2 stops by itself after a fatal error. Lesser ones concern namespaces, which are ignored.
 */
static void on_error(void *data, xml_error error)
{
    struct xml_parser *self = data;
    bool ended_early = error->code == XML_ERR_DOCUMENT_END;
    if (error->code == XML_ERR_NO_MEMORY || !error->message)
        note_failure(self, SHEAF_FAULT_SYSTEM, "out of memory");
    else if (ended_early && self->depth > 0)
        note_failure(self, SHEAF_FAULT_INPUT,
                     "the file ends inside an element; it may be truncated");
    else if (error->code == XML_ERR_DOCUMENT_EMPTY || (ended_early && !self->open[1]))
        note_failure(self, SHEAF_FAULT_INPUT, "this is not XML: no element starts here");
    else if (error->level == XML_ERR_FATAL)
        note_failure(self, SHEAF_FAULT_INPUT, "invalid XML: %.*s",
                     (int)strcspn(error->message, "\n"), error->message);
}

struct xml_parser *xml_parser_new(const struct element *root)
{
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .cdataBlock = on_text,
        .internalSubset = on_doctype,
    };
    struct xml_parser *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct xml_parser){
        .roots = {*root}, .document = {.children = self->roots}, .open = {&self->document}};
    bool complained = false;
    struct xml_handlers outer = swap_xml_handlers(
        (struct xml_handlers){.generic = flag_xml_error, .generic_data = &complained});
    xmlInitParser();
    self->sax = xmlCreatePushParserCtxt(&handler, self, NULL, 0, NULL);
    swap_xml_handlers(outer);
    if (!self->sax || complained) {
        xml_parser_free(self);
        return NULL;
    }
    /* Without NOENT, &amp; in an attribute would arrive as &#38;. */
    xmlCtxtUseOptions(self->sax, XML_PARSE_NOENT | XML_PARSE_NONET);
    return self;
}

void xml_parser_free(struct xml_parser *self)
{
    if (self)
        xmlFreeParserCtxt(self->sax);
    free(self);
}

void xml_parse(struct xml_parser *self, struct xml_chunk *chunk)
{
    chunk->length = 0;
    if (self->failed)
        return;
    self->chunk = chunk;
    bool complained = false;
    struct xml_handlers outer =
        swap_xml_handlers((struct xml_handlers){on_error, flag_xml_error, self, &complained});
    int error = xmlParseChunk(self->sax, chunk->input, (int)chunk->input_length, 0);
    if (!self->failed && chunk->input_length < XML_CHUNK)
        error = xmlParseChunk(self->sax, NULL, 0, 1);
    swap_xml_handlers(outer);

    if (complained || (error && (!self->sax->wellFormed || self->sax->disableSAX)))
        note_failure(self, SHEAF_FAULT_INPUT, "invalid XML, or text in another encoding");
    /* libxml2 holds a tag or a comment until it ends, and scans it again with each chunk. */
    if (!self->failed && self->sax->input->end - self->sax->input->cur > SHEAF_MAX_LINE)
        note_failure(self, SHEAF_FAULT_INPUT, "a tag or comment is longer than the limit of %s",
                     sheaf_show_size(SHEAF_MAX_LINE).text);
}

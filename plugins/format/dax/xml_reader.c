#include "xml_reader.h"
#include <errno.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <string.h>

/* How SAX2 lays out each attribute. */
enum { LOCAL_NAME, PREFIX, URI, VALUE, VALUE_END, ATTRIBUTE_SIZE };

enum { MOST_SIBLINGS = 16, CHUNK = 1 << 16 };

#if LIBXML_VERSION >= 21200
typedef const xmlError *xml_error;
#else
typedef xmlError *xml_error;
#endif

static void check(struct xml_reader *reader, int result)
{
    if (result < 0) {
        reader->failed = true;
        xmlStopParser(reader->parser);
    }
}

static bool same_name(const char *name, const xmlChar *other)
{
    return (xmlChar)name[0] == other[0] && strcmp(name, (const char *)other) == 0;
}

int read_attribute(struct xml_reader *reader, const char *name, struct sheaf_text *value)
{
    sheaf_text_clear(value);
    for (size_t i = 0; i < reader->attribute_count; i++) {
        const xmlChar **parts = reader->attributes + i * ATTRIBUTE_SIZE;
        if (same_name(name, parts[LOCAL_NAME]))
            return source_expand(&reader->source, value, (const char *)parts[VALUE],
                                 (size_t)(parts[VALUE_END] - parts[VALUE])) < 0
                       ? -1
                       : 1;
    }
    return 0;
}

static int pass_unknown(struct xml_reader *reader, const struct element *known, const char *name)
{
    if (reader->depth == 1)
        return source_fail(&reader->source, "the root element is <%s>, not <%s>", name,
                           known->name);
    const char *names[MOST_SIBLINGS];
    size_t count = 0;
    for (; known && known[count].name && count < MOST_SIBLINGS; count++)
        names[count] = known[count].name;
    return source_unknown(&reader->source, "element", name, names, count);
}

static int enter(struct xml_reader *reader, const xmlChar *name)
{
    if (reader->depth == SHEAF_MAX_DEPTH)
        return source_fail(&reader->source, "nested deeper than the limit of %d levels",
                           SHEAF_MAX_DEPTH);
    const struct element *parent = reader->open[reader->depth];
    reader->open[++reader->depth] = NULL;
    if (!parent || !parent->children)
        return 0;
    const struct element *element = parent->children;
    while (element->name && !same_name(element->name, name))
        element++;
    if (!element->name)
        return pass_unknown(reader, parent->children, (const char *)name);
    reader->open[reader->depth] = element;
    return element->start ? element->start(reader) : 0;
}

static void on_start(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    struct xml_reader *reader = data;
    reader->source.line = (uint64_t)xmlSAX2GetLineNumber(reader->parser);
    reader->attributes = attributes;
    reader->attribute_count = (size_t)attribute_count;
    check(reader, enter(reader, name));
}

static void on_end(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)name, (void)prefix, (void)uri;
    struct xml_reader *reader = data;
    const struct element *element = reader->open[reader->depth--];
    if (element && element->end)
        check(reader, element->end(reader));
}

static void on_text(void *data, const xmlChar *text, int length)
{
    struct xml_reader *reader = data;
    const struct element *element = reader->open[reader->depth];
    if (element && element->has_text)
        check(reader,
              source_append(&reader->source, &reader->text, (const char *)text, (size_t)length));
}

static void on_doctype(void *data, const xmlChar *name, const xmlChar *public,
                       const xmlChar *system)
{
    (void)name, (void)public, (void)system;
    struct xml_reader *reader = data;
    reader->source.line = (uint64_t)xmlSAX2GetLineNumber(reader->parser);
    check(reader, source_fail(&reader->source, "a DOCTYPE is not allowed; remove it"));
}

/* libxml2 stops by itself after a fatal error. Lesser ones are about namespaces, which are ignored.
 */
static void on_error(void *data, xml_error error)
{
    struct xml_reader *reader = data;
    struct source *source = &reader->source;
    if (error->level != XML_ERR_FATAL && error->code != XML_ERR_NO_MEMORY)
        return;
    reader->failed = true;
    source->line = (uint64_t)error->line;
    if (error->code == XML_ERR_NO_MEMORY || !error->message)
        sheaf_fail_system(source->ctx, ENOMEM, "%s", source->name);
    else if (error->code == XML_ERR_DOCUMENT_END && reader->depth > 0)
        source_fail(source, "the file ends before its elements do; it may be truncated");
    else if (error->code == XML_ERR_DOCUMENT_EMPTY ||
             (error->code == XML_ERR_DOCUMENT_END && reader->source.line <= 1 && !reader->open[1]))
        source_fail(source, "this is not XML: no element starts here");
    else
        source_fail(source, "invalid XML: %.*s", (int)strcspn(error->message, "\n"),
                    error->message);
}

static int feed(struct xml_reader *reader, struct sheaf_input *in)
{
    for (;;) {
        const char *bytes;
        ssize_t length = sheaf_input_peek(in, 1, &bytes);
        if (length < 0)
            return -1;
        length = length < CHUNK ? length : CHUNK;
        int error = xmlParseChunk(reader->parser, bytes, (int)length, length == 0);
        if (reader->failed)
            return -1;
        if (error && !reader->parser->wellFormed)
            return source_fail(&reader->source, "invalid XML, or text in another encoding");
        if (length == 0)
            return 0;
        sheaf_input_skip(in, (size_t)length);
        /* libxml2 holds a tag or a comment until it ends, and scans it again with each chunk. */
        if (reader->parser->input->end - reader->parser->input->cur > SHEAF_MAX_LINE)
            return source_fail(&reader->source, "a tag or comment is longer than the limit of %s",
                               sheaf_show_size(SHEAF_MAX_LINE).text);
    }
}

int read_xml(struct sheaf_ctx *ctx, struct sheaf_input *in, const struct element *root, void *data)
{
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .cdataBlock = on_text,
        .internalSubset = on_doctype,
        .serror = on_error,
    };
    const struct element roots[] = {*root, {0}};
    const struct element document = {.children = roots};
    struct xml_reader reader = {
        .source = {.ctx = ctx, .name = sheaf_input_name(in)}, .data = data, .open = {&document}};
    if (sheaf_input_expect_text(in) < 0)
        return -1;
    reader.parser = xmlCreatePushParserCtxt(&handler, &reader, NULL, 0, NULL);
    if (!reader.parser)
        return sheaf_fail_system(ctx, ENOMEM, "%s", reader.source.name);
    /* Without NOENT, &amp; in an attribute would arrive as &#38;. */
    xmlCtxtUseOptions(reader.parser, XML_PARSE_NOENT | XML_PARSE_NONET);
    /* Errors in decoding and allocating go to this thread's handler, which would print them. */
    xmlStructuredErrorFunc outer = xmlStructuredError;
    void *outer_data = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(&reader, on_error);
    int result = feed(&reader, in);
    xmlSetStructuredErrorFunc(outer_data, outer);
    xmlFreeParserCtxt(reader.parser);
    sheaf_text_free(&reader.text);
    return result;
}

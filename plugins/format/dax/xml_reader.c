/* libxml2's SAX2 push parser, calling a grammar's functions as elements go by. */
#include "xml_reader.h"
#include "../../common/xml_errors.h"
#include <errno.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <string.h>

enum { CHUNK = 1 << 16, MOST_SIBLINGS = 16 };

/* How SAX2 lays out each attribute. */
enum { LOCAL_NAME, PREFIX, URI, VALUE, VALUE_END, ATTRIBUTE_SIZE };

#if LIBXML_VERSION >= 21200
typedef const xmlError *xml_error;
#else
typedef xmlError *xml_error;
#endif

struct parser {
    struct xml_reader reader;
    xmlParserCtxt *sax;
    struct element roots[2], document;
    const struct element *open[SHEAF_MAX_DEPTH + 1]; /* NULL inside what is passed over */
    unsigned depth;
    bool failed;
    bool complained; /* libxml2 did, whatever it returned */
};

int read_attribute(struct xml_reader *reader, const char *name, struct sheaf_text *value)
{
    const char **attribute = reader->attributes;
    sheaf_text_clear(value);
    for (int i = 0; i < reader->attribute_count; i++, attribute += ATTRIBUTE_SIZE) {
        if (attribute[PREFIX] || !same_word(name, attribute[LOCAL_NAME]))
            continue;
        size_t length = (size_t)(attribute[VALUE_END] - attribute[VALUE]);
        return source_expand(&reader->source, value, attribute[VALUE], length) < 0 ? -1 : 1;
    }
    return 0;
}

/* The source, at the line that libxml2 has reached. */
static struct source *here(struct parser *self)
{
    self->reader.source.line = (uint64_t)xmlSAX2GetLineNumber(self->sax);
    return &self->reader.source;
}

static void stop_on_failure(struct parser *self, int result)
{
    if (result >= 0)
        return;
    self->failed = true;
    xmlStopParser(self->sax);
}

static int pass_unknown(struct parser *self, const struct element *parent, const char *name)
{
    if (parent == &self->document)
        return source_fail(here(self), "the root element is <%.40s>, not <%s>", name,
                           self->roots->name);
    const char *names[MOST_SIBLINGS];
    size_t count = 0;
    for (; parent->children[count].name && count < MOST_SIBLINGS; count++)
        names[count] = parent->children[count].name;
    return source_unknown(here(self), "element", name, names, count);
}

static int open_element(struct parser *self, const char *name)
{
    struct source *source = here(self);
    if (self->depth == SHEAF_MAX_DEPTH)
        return source_fail(source, "nested deeper than the limit of %d levels", SHEAF_MAX_DEPTH);
    const struct element *parent = self->open[self->depth];
    self->open[++self->depth] = NULL;
    if (!parent || !parent->children)
        return 0;
    for (const struct element *child = parent->children; child->name; child++) {
        if (same_word(child->name, name)) {
            self->open[self->depth] = child;
            return child->start ? child->start(&self->reader) : 0;
        }
    }
    return pass_unknown(self, parent, name);
}

static void on_start(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    struct parser *self = data;
    self->reader.attributes = (const char **)attributes;
    self->reader.attribute_count = attribute_count;
    if (!self->failed)
        stop_on_failure(self, open_element(self, (const char *)name));
}

static void on_end(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)name, (void)prefix, (void)uri;
    struct parser *self = data;
    if (self->failed)
        return;
    const struct element *element = self->open[self->depth--];
    if (element && element->end) {
        here(self);
        stop_on_failure(self, element->end(&self->reader));
    }
}

static void on_text(void *data, const xmlChar *text, int length)
{
    struct parser *self = data;
    const struct element *element = self->open[self->depth];
    if (!self->failed && element && element->has_text)
        stop_on_failure(self, source_append(here(self), &self->reader.text, (const char *)text,
                                            (size_t)length));
}

static void on_doctype(void *data, const xmlChar *name, const xmlChar *public,
                       const xmlChar *system)
{
    (void)name, (void)public, (void)system;
    struct parser *self = data;
    if (!self->failed)
        stop_on_failure(self, source_fail(here(self), "a DOCTYPE is not allowed; remove it"));
}

/* Returns 0 for an error that is not fatal. Those concern namespaces, which are ignored. */
static int report(struct parser *self, xml_error error)
{
    struct source *source = here(self);
    bool ended_early = error->code == XML_ERR_DOCUMENT_END;
    if (error->code == XML_ERR_NO_MEMORY || !error->message)
        return sheaf_fail_system(source->ctx, ENOMEM, "%s", source->name);
    if (ended_early && self->depth > 0)
        return source_fail(source, "the file ends inside an element; it may be truncated");
    if (error->code == XML_ERR_DOCUMENT_EMPTY || (ended_early && !self->open[1]))
        return source_fail(source, "this is not XML: no element starts here");
    if (error->level == XML_ERR_FATAL)
        return source_fail(source, "invalid XML: %.*s", (int)strcspn(error->message, "\n"),
                           error->message);
    return 0;
}

/* libxml2 stops by itself after a fatal error. */
static void on_error(void *data, xml_error error)
{
    struct parser *self = data;
    if (!self->failed)
        self->failed = report(self, error) < 0;
}

static int start_parser(struct parser *self)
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
    struct xml_handlers outer = swap_xml_handlers(
        (struct xml_handlers){.generic = flag_xml_error, .generic_data = &self->complained});
    xmlInitParser();
    self->sax = xmlCreatePushParserCtxt(&handler, self, NULL, 0, NULL);
    swap_xml_handlers(outer);
    if (!self->sax || self->complained)
        return sheaf_fail_system(self->reader.source.ctx, ENOMEM, "%s", self->reader.source.name);
    /* Without NOENT, &amp; in an attribute would arrive as &#38;. */
    xmlCtxtUseOptions(self->sax, XML_PARSE_NOENT | XML_PARSE_NONET);
    return 0;
}

/* A chunk that is not full is the last. */
static int parse_chunk(struct parser *self, const char *chunk, int length)
{
    struct xml_handlers outer =
        swap_xml_handlers((struct xml_handlers){on_error, flag_xml_error, self, &self->complained});
    int error = xmlParseChunk(self->sax, chunk, length, 0);
    if (!self->failed && length < CHUNK)
        error = xmlParseChunk(self->sax, NULL, 0, 1);
    swap_xml_handlers(outer);

    if (self->failed)
        return -1;
    if (self->complained || error)
        return source_fail(here(self), "invalid XML, or text in another encoding");
    /* libxml2 holds a tag or a comment until it ends, and scans it again with each chunk. */
    if (self->sax->input->end - self->sax->input->cur > SHEAF_MAX_LINE)
        return source_fail(here(self), "a tag or comment is longer than the limit of %s",
                           sheaf_show_size(SHEAF_MAX_LINE).text);
    return 0;
}

static int parse(struct parser *self, struct sheaf_input *in)
{
    SHEAF_AUTOFREE char *chunk = sheaf_alloc(self->reader.source.ctx, CHUNK, 1);
    if (!chunk || sheaf_input_expect_text(in) < 0 || start_parser(self) < 0)
        return -1;
    for (ssize_t length = CHUNK; length == CHUNK;) {
        length = sheaf_input_read(in, chunk, CHUNK);
        if (length < 0 || parse_chunk(self, chunk, (int)length) < 0)
            return -1;
    }
    return 0;
}

int read_xml(struct sheaf_ctx *ctx, struct sheaf_input *in, const struct element *root, void *data)
{
    struct parser self = {
        .reader = {.source = {.ctx = ctx, .name = sheaf_input_name(in)}, .data = data},
        .roots = {*root},
        .document = {.children = self.roots},
        .open = {&self.document}};
    int result = parse(&self, in);
    xmlFreeParserCtxt(self.sax);
    sheaf_text_free(&self.reader.text);
    return result;
}

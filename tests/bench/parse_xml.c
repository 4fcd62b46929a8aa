/* The least that reading XML can cost: libxml2's SAX2 push parser, with handlers that only count.
 */
#include <libxml/parser.h>
#include <stdio.h>

static void on_start(void *count, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)name, (void)prefix, (void)uri, (void)namespace_count, (void)namespaces;
    (void)attribute_count, (void)defaulted_count, (void)attributes;
    ++*(long *)count;
}

static void on_end(void *count, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)name, (void)prefix, (void)uri;
    ++*(long *)count;
}

static void on_text(void *count, const xmlChar *text, int length)
{
    (void)text, (void)length;
    ++*(long *)count;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "rbe") : NULL;
    if (!file)
        return 2;
    long events = 0;
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .ignorableWhitespace = on_text};
    xmlParserCtxt *parser = xmlCreatePushParserCtxt(&handler, &events, NULL, 0, NULL);
    xmlCtxtUseOptions(parser, XML_PARSE_NOENT | XML_PARSE_NONET);
    static char chunk[1 << 16];
    for (size_t length = 1; length > 0;) {
        length = fread(chunk, 1, sizeof chunk, file);
        if (xmlParseChunk(parser, chunk, (int)length, length == 0) != 0)
            return 1;
    }
    printf("%ld events\n", events);
    return 0;
}

#include "xml_writer.h"
#include <errno.h>
#include <string.h>

/* The stream keeps its own failure until it is closed. */
static int pass_on(void *out, const char *bytes, int length)
{
    sheaf_output_write(out, bytes, (size_t)length);
    return length;
}

static void check(struct xml_writer *xml, int result)
{
    if (result < 0 || xml->complained) {
        xml->failed = true;
        sheaf_fail_system(xml->ctx, ENOMEM, "cannot write XML");
    }
}

void xml_start(struct xml_writer *xml, struct sheaf_ctx *ctx, struct sheaf_output *out)
{
    *xml = (struct xml_writer){.ctx = ctx};
    xml->outer = swap_xml_handlers(
        (struct xml_handlers){.generic = flag_xml_error, .generic_data = &xml->complained});
    xmlOutputBuffer *buffer = xmlOutputBufferCreateIO(pass_on, NULL, out, NULL);
    xml->writer = buffer ? xmlNewTextWriter(buffer) : NULL;
    if (!xml->writer) {
        xmlOutputBufferClose(buffer);
        check(xml, -1);
        return;
    }
    check(xml, xmlTextWriterSetIndent(xml->writer, 1));
    check(xml, xmlTextWriterSetIndentString(xml->writer, BAD_CAST "\t"));
    check(xml, xmlTextWriterStartDocument(xml->writer, NULL, "UTF-8", NULL));
}

int xml_finish(struct xml_writer *xml)
{
    if (!xml->failed)
        check(xml, xmlTextWriterEndDocument(xml->writer));
    xmlFreeTextWriter(xml->writer);
    swap_xml_handlers(xml->outer);
    return xml->failed ? -1 : 0;
}

/* libxml2 would write such text as it is, and the file could not be read. */
static bool accepts(struct xml_writer *xml, const char *text)
{
    const char *end = text + strlen(text);
    for (const char *at = text; !xml->failed && at < end;) {
        size_t length = (uint8_t)*at < 0x80 ? 1 : sheaf_utf8_length(at, (size_t)(end - at));
        bool control = (uint8_t)*at < ' ' && *at != '\t' && *at != '\n' && *at != '\r';
        bool no_character = length == 3 && memcmp(at, "\xEF\xBF", 2) == 0 && (uint8_t)at[2] >= 0xBE;
        if (length == 0 || control || no_character) {
            xml->failed = true;
            sheaf_fail(xml->ctx, "XML cannot hold the %s in \"%.100s\"",
                       control ? "control character" : "invalid UTF-8",
                       at - text > 40 ? at - 40 : text);
        }
        at += length;
    }
    return !xml->failed;
}

void xml_open(struct xml_writer *xml, const char *element)
{
    if (!xml->failed)
        check(xml, xmlTextWriterStartElement(xml->writer, BAD_CAST element));
}

void xml_attribute(struct xml_writer *xml, const char *name, const char *value)
{
    if (accepts(xml, value))
        check(xml, xmlTextWriterWriteAttribute(xml->writer, BAD_CAST name, BAD_CAST value));
}

void xml_text(struct xml_writer *xml, const char *text)
{
    if (accepts(xml, text))
        check(xml, xmlTextWriterWriteString(xml->writer, BAD_CAST text));
}

void xml_close(struct xml_writer *xml)
{
    if (!xml->failed)
        check(xml, xmlTextWriterEndElement(xml->writer));
}

/* One element for each value, for people to read. */
#include "xml.h"

const char *tag_of(enum sheaf_token_type type)
{
    static const char *const tags[] = {
        [SHEAF_TOKEN_BOOL] = "bool",
        [SHEAF_TOKEN_OPTIONAL] = "present",
        [SHEAF_TOKEN_INT32] = "int32",
        [SHEAF_TOKEN_INT64] = "int64",
        [SHEAF_TOKEN_INTEGER] = "integer",
        [SHEAF_TOKEN_LIST] = "list",
        [SHEAF_TOKEN_DICTIONARY] = "dictionary",
        [SHEAF_TOKEN_ARRAY] = "array",
        [SHEAF_TOKEN_REAL] = "real",
        [SHEAF_TOKEN_STRING] = "string",
        [SHEAF_TOKEN_BYTES] = "bytes",
        [SHEAF_TOKEN_OBJECT] = "object",
        [SHEAF_TOKEN_RECORD] = "record",
        [SHEAF_TOKEN_PAIR] = "pair",
    };
    return tags[type];
}

bool has_count(enum sheaf_token_type type)
{
    return type == SHEAF_TOKEN_LIST || type == SHEAF_TOKEN_DICTIONARY || type == SHEAF_TOKEN_ARRAY;
}

static int open_xml(struct sheaf_ctx *ctx)
{
    struct xml *xml = sheaf_state(ctx);
    xmlInitParser();
    xml->ctx = ctx;
    xml->plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return xml->plain ? 0 : sheaf_fail_memory(ctx);
}

static void close_xml(struct sheaf_ctx *ctx)
{
    struct xml *xml = sheaf_state(ctx);
    xmlFreeTextWriter(xml->writer);
    xmlFreeParserCtxt(xml->parser);
    free(xml->events);
    sheaf_text_free(&xml->text);
    if (xml->plain)
        freelocale(xml->plain);
}

static const struct sheaf_serializer ops = {
    .write = xml_write, .read = xml_read, .start = xml_start, .finish = xml_finish};
SHEAF_SERIALIZER(ops, .name = "xml", .summary = "XML, for people to read",
                 .state_size = sizeof(struct xml), .open = open_xml, .close = close_xml);

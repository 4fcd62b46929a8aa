/* What the two directions of the xml serializer share. */
#ifndef PLUGINS_SERIALIZER_XML_H
#define PLUGINS_SERIALIZER_XML_H

#include <libxml/parser.h>
#include <libxml/xmlwriter.h>
#include <locale.h>
#include <sheaf/serializer.h>

#define ROOT_TAG "sheaf"

/* The start or the end of an element. */
struct event {
    enum sheaf_token_type type;
    bool is_end;
    bool hex;          /* at a start: the text is in hexadecimal */
    int64_t count;     /* at a start: -1 if there is none */
    size_t at, length; /* at an end: the text since the last tag, in `text` */
    int line;
};

struct xml {
    struct sheaf_ctx *ctx;
    locale_t plain; /* for a decimal point, whatever the program's locale */

    xmlTextWriter *writer;

    /* The parser pushes, so what it finds in one chunk waits here to be pulled. */
    xmlParserCtxt *parser;
    struct event *events;
    size_t next, count, capacity;
    struct sheaf_text text;
    size_t untaken; /* where the text that no event has taken begins */
    int depth;
    bool ended, failed;
};

/* A token's tag. An object's type is the text of a <string> inside it. */
const char *tag_of(enum sheaf_token_type type);
bool has_count(enum sheaf_token_type type);

int xml_start(struct sheaf_ctx *ctx, struct sheaf_output *out);
int xml_write(struct sheaf_ctx *ctx, struct sheaf_output *out, const struct sheaf_token *token);
int xml_finish(struct sheaf_ctx *ctx, struct sheaf_output *out);

/* Parses until there is an event, and gives it. It is valid until the next call. */
const struct event *next_event(struct xml *xml, struct sheaf_input *in);
int xml_read(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_token *token);

#endif

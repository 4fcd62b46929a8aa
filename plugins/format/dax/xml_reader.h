/* Reading XML by a grammar. A DOCTYPE is refused, so no entity can read a file or multiply the
 * input. */
#ifndef FORMAT_DAX_XML_READER_H
#define FORMAT_DAX_XML_READER_H

#include "../pegasus-common/source.h"
#include <sheaf/stream.h>

struct xml_reader {
    struct source source;
    void *data;
    struct sheaf_text text;
    /* Private: those of the element that is starting. */
    const char **attributes;
    int attribute_count;
};

/* One element that may appear inside another. A list of these ends with {0}. Whatever is inside an
 * element without `children` is passed over. */
struct element {
    const char *name;
    int (*start)(struct xml_reader *reader);
    int (*end)(struct xml_reader *reader);
    const struct element *children;
    bool has_text; /* which is gathered in the reader's `text` */
};

/* `root` is the one element that the document may be. */
int read_xml(struct sheaf_ctx *ctx, struct sheaf_input *in, const struct element *root, void *data);

/* For `start`: replaces `value` with an attribute, whose variables are expanded. Returns 1, or 0
 * if the element has no such attribute. */
int read_attribute(struct xml_reader *reader, const char *name, struct sheaf_text *value);

#endif

/* Writing an XML document through libxml2. After a failure the rest is dropped, and xml_finish()
 * reports it. */
#ifndef PEGASUS_COMMON_XML_WRITER_H
#define PEGASUS_COMMON_XML_WRITER_H

#include "../../common/xml_errors.h"
#include <libxml/xmlwriter.h>
#include <sheaf/stream.h>

struct xml_writer {
    struct sheaf_ctx *ctx;
    xmlTextWriter *writer;
    bool failed;
    bool complained; /* libxml2 did, whatever it returned */
    struct xml_handlers outer;
};

void xml_start(struct xml_writer *xml, struct sheaf_ctx *ctx, struct sheaf_output *out);
/* Closes what is open, and frees the writer. */
int xml_finish(struct xml_writer *xml);

/* Values that XML cannot hold, with control characters or invalid UTF-8, are refused. */
void xml_open(struct xml_writer *xml, const char *element);
void xml_attribute(struct xml_writer *xml, const char *name, const char *value);
void xml_text(struct xml_writer *xml, const char *text);
void xml_close(struct xml_writer *xml);

#endif

/* The state of reading a DAX or a site catalog, which is the XML reader's `data`. */
#ifndef FORMAT_DAX_DOCUMENT_H
#define FORMAT_DAX_DOCUMENT_H

#include "../pegasus-common/draft.h"
#include "xml_reader.h"

struct document {
    struct draft *draft; /* NULL in a site catalog */
    struct catalog *catalog;
    struct sheaf_text text, link, child, replica;
    struct sheaf_text namespace, key, value; /* of a profile */
    struct sheaf_text *mixed;                /* the value that text and file names are added to */
    bool after_filename;
    uint32_t child_task;
    struct transformation_name executable;
    struct sheaf_text site;
    struct settings shared, entry;
};

/* Refuses an attribute that is missing or empty. */
int require_attribute(struct xml_reader *reader, const char *element, const char *name,
                      struct sheaf_text *value);
/* The attribute `name`, or `file` as it was before 3.2. */
int read_file_name(struct xml_reader *reader, struct sheaf_text *name);

/* For the grammar: the two elements that hold text and files. */
int start_argument(struct xml_reader *reader);
int start_profile(struct xml_reader *reader);
int end_profile(struct xml_reader *reader);
/* Adds the text since the last element. Blanks at either end shrink to one space. */
int add_piece(struct xml_reader *reader);
extern const struct element in_text[];

#endif

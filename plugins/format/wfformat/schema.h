/* Where each part stands in a WfFormat document. One table covers versions 1.0 to 1.5. */
#ifndef WFFORMAT_SCHEMA_H
#define WFFORMAT_SCHEMA_H

#include "tasks.h"

enum shape { SHAPE_VALUE, SHAPE_LIST, SHAPE_OBJECT };

struct rule {
    enum part within;
    const char *key; /* "" for the items of a list */
    enum part part;
    enum shape shape;
};

/* NULL for a member that is of no use. */
const struct rule *schema_find(enum part within, const char *key, size_t length);

#endif

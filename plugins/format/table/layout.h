/* Telling from a table's first rows what separates its cells, and which row is its header. */
#ifndef TABLE_LAYOUT_H
#define TABLE_LAYOUT_H

#include <sheaf/stream.h>

struct layout {
    char separator;
    uint64_t header_line; /* 0 if the input has no rows */
};

/* Consumes nothing but a byte order mark. The options `separator` and `header` beat the guess. */
int layout_find(struct sheaf_ctx *ctx, struct sheaf_input *in, bool has_template,
                struct layout *layout);
/* Whether one of the first lines of `head` is plainly a header of known columns. */
bool layout_recognise(const char *head);

#endif

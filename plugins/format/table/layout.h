/* Telling from a table's first rows what separates its cells, and which row is its header. */
#ifndef TABLE_LAYOUT_H
#define TABLE_LAYOUT_H

#include <sheaf/stream.h>
#include <sheaf/workflow.h>

struct layout {
    char separator;
    uint64_t header_line;         /* 0 if there is none */
    size_t unnamed;               /* how many columns there are under header=none; else 0 */
    bool has_names, has_sections; /* as in struct rows */
};

/* Consumes nothing but a byte order mark. The options `separator` and `header` beat the guess. */
int layout_find(struct sheaf_ctx *ctx, struct sheaf_input *in, const struct sheaf_workflow *flow,
                struct layout *layout);
/* Refuses a bad `header` option. */
int layout_check_options(struct sheaf_ctx *ctx);

/* glance.c: what the lines show before it is known how to cut them. */

/* Whether one of the first lines of `head` is plainly a header of known columns. */
bool has_known_header(const char *head);
/* Whether one of them has a cell that the template names. */
bool has_wanted_header(const struct sheaf_workflow *flow, const char *head);
/* In a file of sections, as Illumina's sample sheets are, the line of the header of the data that
 * the template is for. 0 in any other file, and -1 on failure. */
int64_t find_data_section(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                          const char *head, size_t length);

#endif

/* A table's rows, one at a time, with their line numbers. libcsv knows the quoting. */
#ifndef TABLE_ROWS_H
#define TABLE_ROWS_H

#include <csv.h>
#include <sheaf/stream.h>

enum {
    MAX_COLUMNS = 20000,
    NO_SEPARATOR = '\0', /* a table of one column */
};

struct rows {
    struct sheaf_ctx *ctx;
    struct sheaf_input *in;
    struct csv_parser parser;
    bool keep_comments;        /* give them as rows, for finding the header */
    bool has_names;            /* a row's first cell is its name, as R writes it, and is dropped */
    bool has_sections;         /* the table ends at a row such as [Settings] */
    size_t width;              /* of the header, once that is read */
    uint64_t row_like_comment; /* the line of the first comment that has that many cells */

    /* The row last given. */
    uint64_t line;
    size_t count; /* of cells */
    size_t reach; /* cells up to the last that is not empty */
    bool is_comment;
    bool starts_with_hash; /* outside quotes */
    bool starts_with_quote;
    bool follows_gap; /* there is an empty row above it */
    bool lacks_line_end;

    struct sheaf_text cells; /* each followed by a NUL */
    size_t *start, start_capacity;
    bool ended, failed, awaits_name;
};

void rows_open(struct rows *rows, struct sheaf_ctx *ctx, struct sheaf_input *in, char separator);
/* Reads the next row that is not empty, and returns 1, or 0 at the end. After bad quoting it can
 * be called again, and goes on from the next line. */
int rows_next(struct rows *rows);
/* "" past the last cell. The text may be changed in place. */
char *rows_cell(const struct rows *rows, size_t column);
void rows_close(struct rows *rows);

/* The name in a line such as "[Data],,", which is cut in place; NULL for any other line. */
char *section_name(char *line);

/* Records a failure at the row's line, and returns -1. */
#define ROWS_FAIL(rows, ...)                                                                       \
    sheaf_fail_at((rows)->ctx, sheaf_input_name((rows)->in), (rows)->line, __VA_ARGS__)

#endif

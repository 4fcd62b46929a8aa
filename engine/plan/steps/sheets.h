/* The sources of a pipeline's values. Those that share a name are joined into one sheet. Sheets
 * multiply, but their product is never made. */
#ifndef ENGINE_PLAN_STEPS_SHEETS_H
#define ENGINE_PLAN_STEPS_SHEETS_H

#include "core/model/workflow.h"

struct sheet {
    char *source;    /* as the user wrote it, for messages */
    bool is_table;   /* it came from a file */
    uint32_t *names; /* by column */
    uint32_t *cells; /* row by row: codes in `values` */
    uint32_t width, rows;
};

/* Start from zeroes. */
struct sheets {
    struct sheaf_ctx *ctx;
    struct sheet *at;
    size_t count, capacity;
    struct sheaf_names *values;
    struct sheaf_names *names;     /* in lower case */
    struct sheaf_names *spellings; /* of those, as first written */
    /* By name, once they are joined. */
    struct place {
        uint32_t sheet, column;
    } * places;
};

/* Reads the sources that a workflow of steps declares, and those of the flags, which may be NULL.
 * `templates` is all the text that may name their columns. Free the sheets even if this fails. */
int sheets_read(struct sheets *sheets, const struct sheaf_workflow *steps, const char *const *flags,
                const char *templates);
void sheets_free(struct sheets *sheets);

/* join.c */
int sheets_join(struct sheets *sheets);
void sheet_free(struct sheet *sheet);
/* A code in `keys`, added if new, that is equal for rows with equal cells in these columns. */
uint32_t row_key(struct sheaf_ctx *ctx, struct sheaf_names *keys, const struct sheet *sheet,
                 uint32_t row, struct sheaf_span columns, struct sheaf_text *scratch);

static inline const char *sheet_cell(const struct sheets *sheets, const struct sheet *sheet,
                                     uint32_t row, uint32_t column)
{
    return sheaf_names_text(sheets->values, sheet->cells[(size_t)row * sheet->width + column]);
}

#endif

/* The columns that hold numbers. */
#ifndef TABLE_QUANTITIES_H
#define TABLE_QUANTITIES_H

#include "columns.h"

struct quantity {
    enum sheaf_number_field field;
    bool (*parse)(const char *text, double *value); /* NULL for a column of another sort */
    const char *expected;
};
extern const struct quantity quantities[ROLE_OTHER];

/* How R, pandas and spreadsheets write a value that is not there. */
bool is_missing(const char *cell);

#endif

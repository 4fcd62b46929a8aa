/* Numbers as spreadsheets write them: 1.5 or 1,5, and 1,234.5 or 1.234,5 or 1 234,5.
 *
 * One such as 1,234 could be either. It is read as a fraction, and the table is refused at the end
 * unless its other numbers, or the `decimal` option, bear that out. */
#ifndef TABLE_NUMBERS_H
#define TABLE_NUMBERS_H

#include "rows.h"

enum { NUMBER_SIZE = 64 };

/* How a table has used the point, or the comma. */
struct mark_use {
    bool is_decimal;
    uint64_t doubtful_line; /* of the first number that could be either; 0 if none */
    char doubtful[NUMBER_SIZE];
};

struct notation {
    char decimal_mark; /* as the option gives it; 0 to tell from the numbers */
    struct mark_use point, comma;
};

void notation_start(struct notation *notation, const struct sheaf_ctx *ctx);
/* Rewrites a number, and any unit, with a decimal point and no grouping. False if it cannot be. */
bool notation_rewrite(struct notation *notation, const char *cell, uint64_t line,
                      char plain[NUMBER_SIZE]);
int notation_finish(const struct notation *notation, struct sheaf_ctx *ctx, const char *file,
                    char separator);

#endif

/* A column that the template names is the user's data, whatever else its name means to sheaf. */
#ifndef TABLE_REHEARSAL_H
#define TABLE_REHEARSAL_H

#include "columns.h"

/* Looks ahead through the rows below the header, consuming nothing. Each such column that cannot be
 * read as what it is named becomes mere text, with a note. */
int rehearse_columns(struct columns *columns, const struct rows *rows);

#endif

/* What the names in a table's header mean. */
#ifndef TABLE_COLUMNS_H
#define TABLE_COLUMNS_H

#include "rows.h"
#include <sheaf/workflow.h>

enum role {
    ROLE_ID,
    ROLE_COMMAND,
    ROLE_AFTER,
    ROLE_RUNTIME,
    ROLE_KIND,
    ROLE_LABEL,
    ROLE_SITE,
    ROLE_CORES,
    ROLE_MEMORY,
    ROLE_GPUS,
    ROLE_INPUTS,
    /* These have no bare name, since tables had such columns of their own first. */
    ROLE_TIMEOUT,
    ROLE_RETRIES,
    ROLE_ENV,
    ROLE_WORKDIR,
    ROLE_WRAPPER,
    /* These have one only where files count. */
    ROLE_OUTPUTS,
    ROLE_USES,
    ROLE_OTHER, /* a name of the user's own */
};

struct column {
    char *name; /* "" if it has none; in lower case if it is known */
    enum role role;
    bool is_wanted; /* the template names it */
};

/* Set the first two, and zero the rest. */
struct columns {
    bool are_text, have_files;
    struct column *at;
    size_t count;
    struct column *of[ROLE_OTHER]; /* NULL for those that the table lacks */
};

/* The name in a header's cell, which is cut in place. */
char *column_name(char *cell);
enum role column_role(const char *name);
/* Whether the template has this name, which is more than a number. */
bool column_is_wanted(const struct sheaf_workflow *flow, const char *name);

/* The user's own column that has the bare name of this role, or NULL. */
const struct column *columns_find_bare(const struct columns *columns, enum role role);

/* Takes the current row as the header. Free the columns even if it fails. */
int columns_read(struct columns *columns, const struct rows *rows,
                 const struct sheaf_workflow *flow);
/* The same for a table with no header, whose columns are named 1, 2 and so on. */
int columns_number(struct columns *columns, struct sheaf_ctx *ctx, size_t count);
/* Whether the current row is the header again, as in tables that were joined with cat. */
bool columns_are_repeated(const struct columns *columns, const struct rows *rows);
/* The current row's cell; NULL if the table has no such column. */
char *columns_cell(const struct columns *columns, const struct rows *rows, enum role role);
void columns_free(struct columns *columns);

#endif

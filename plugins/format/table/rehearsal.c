#include "rehearsal.h"
#include "numbers.h"
#include "parents.h"
#include "quantities.h"
#include <string.h>

/* Past this, a cell that does not fit its column is refused. */
enum { MOST_BYTES = 64 << 20 };

struct rehearsal {
    struct sheaf_ctx *ctx;
    struct columns *columns;
    const struct rows *real;
    struct rows rows;
    struct notation notation;
    uint32_t count;
    struct sheaf_names *ids, *parents;
};

static bool is_in_doubt(const struct columns *columns, enum role role)
{
    const struct column *column = columns->of[role];
    return column && column->is_wanted && !strchr(column->name, '.') &&
           (role == ROLE_ID || role == ROLE_AFTER || quantities[role].parse);
}

static void demote(struct rehearsal *self, enum role role, const char *cell, const char *fault)
{
    struct column *column = self->columns->of[role];
    sheaf_note(self->ctx, "%s: column \"%s\" is only a value for the template, since \"%.60s\" %s",
               sheaf_input_name(self->real->in), column->name, cell, fault);
    column->role = ROLE_OTHER;
    self->columns->of[role] = NULL;
}

static void try_quantity(struct rehearsal *self, enum role role)
{
    const char *cell = columns_cell(self->columns, &self->rows, role);
    char plain[NUMBER_SIZE];
    double value;
    if (*cell && !is_missing(cell) &&
        !(notation_rewrite(&self->notation, cell, self->rows.line, plain) &&
          quantities[role].parse(plain, &value)))
        demote(self, role, cell, "is no amount of that");
}

static void try_row(struct rehearsal *self)
{
    struct sheaf_shown number = sheaf_show_integer(++self->count);
    char *cell = columns_cell(self->columns, &self->rows, ROLE_ID);
    const char *id = cell ? sheaf_trim(cell) : number.text;
    uint32_t known = sheaf_names_count(self->ids);
    if (cell && (sheaf_names_add(self->ids, id, strlen(id)) < known || !*id) &&
        is_in_doubt(self->columns, ROLE_ID))
        demote(self, ROLE_ID, id, "does not name one row");
    for (enum role role = 0; role < ROLE_OTHER; role++)
        if (quantities[role].parse && is_in_doubt(self->columns, role))
            try_quantity(self, role);
    char *rest = columns_cell(self->columns, &self->rows, ROLE_AFTER);
    for (const char *word;
         is_in_doubt(self->columns, ROLE_AFTER) && (word = strsep(&rest, " \t\n"));) {
        if (*word && strcmp(word, id) == 0)
            demote(self, ROLE_AFTER, word, "would wait for itself");
        else if (*word)
            sheaf_names_add(self->parents, word, strlen(word));
    }
}

static void try_parents(struct rehearsal *self)
{
    if (!self->columns->of[ROLE_ID]) {
        sheaf_names_free(self->ids);
        self->ids = sheaf_names_new(self->ctx);
        for (uint32_t row = 1; self->ids && row <= self->count; row++) {
            struct sheaf_shown number = sheaf_show_integer(row);
            sheaf_names_add(self->ids, number.text, strlen(number.text));
        }
    }
    for (uint32_t i = 0; self->ids && i < sheaf_names_count(self->parents); i++) {
        const char *word = sheaf_names_text(self->parents, i);
        SHEAF_AUTOFREE char *copy = sheaf_strdup(self->ctx, word);
        if (copy && !names_parents(self->ids, copy)) {
            demote(self, ROLE_AFTER, word, "is no task's id");
            return;
        }
    }
}

static void try_rows(struct rehearsal *self, const char *bytes, size_t length)
{
    bool is_whole = length < MOST_BYTES;
    const char *last = is_whole ? NULL : memrchr(bytes, '\n', length);
    struct sheaf_input *in =
        sheaf_input_memory(self->ctx, "", bytes, last ? (size_t)(last - bytes) : length);
    if (!in)
        return;
    rows_open(&self->rows, self->ctx, in, (char)self->real->parser.delim_char);
    self->rows.has_names = self->real->has_names;
    self->rows.has_sections = self->real->has_sections;
    int more = -1;
    while (!sheaf_fault(self->ctx) && (more = rows_next(&self->rows)) > 0)
        if (!columns_are_repeated(self->columns, &self->rows))
            try_row(self);
    if (more == 0 && is_whole && is_in_doubt(self->columns, ROLE_AFTER))
        try_parents(self);
    rows_close(&self->rows);
    sheaf_input_close(in);
}

int rehearse_columns(struct columns *columns, const struct rows *rows)
{
    enum role role = 0;
    while (role < ROLE_OTHER && !is_in_doubt(columns, role))
        role++;
    const char *bytes;
    ssize_t length = role < ROLE_OTHER ? sheaf_input_peek(rows->in, MOST_BYTES, &bytes) : 0;
    if (length <= 0)
        return (int)length;
    struct rehearsal self = {.ctx = rows->ctx, .columns = columns, .real = rows};
    notation_start(&self.notation, self.ctx);
    if ((self.ids = sheaf_names_new(self.ctx)) && (self.parents = sheaf_names_new(self.ctx)))
        try_rows(&self, bytes, (size_t)length);
    sheaf_names_free(self.ids);
    sheaf_names_free(self.parents);
    if (sheaf_fault(self.ctx) == SHEAF_FAULT_INPUT) /* it is met again, with its place */
        sheaf_recover(self.ctx);
    return sheaf_fault(self.ctx) ? -1 : 0;
}

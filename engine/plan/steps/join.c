/* Joining the sheets that share a column. */
#include "core/base/printable.h"
#include "engine/plan/steps/sheets.h"
#include <string.h>

void sheet_free(struct sheet *sheet)
{
    free(sheet->source);
    free(sheet->names);
    free(sheet->cells);
}

/* Seven bits to a byte, so that none is a NUL. */
uint32_t row_key(struct sheaf_ctx *ctx, struct sheaf_names *keys, const struct sheet *sheet,
                 uint32_t row, struct sheaf_span columns, struct sheaf_text *scratch)
{
    sheaf_text_clear(scratch);
    for (uint32_t i = 0; i < columns.count; i++) {
        uint32_t code = sheet->cells[(size_t)row * sheet->width + columns.at[i]];
        unsigned char bytes[5];
        for (size_t k = 0; k < sizeof bytes; k++, code >>= 7)
            bytes[k] = (unsigned char)(code | 0x80);
        sheaf_text_add_bytes(scratch, bytes, sizeof bytes);
    }
    const char *key = sheaf_text_get(ctx, scratch);
    return key ? sheaf_names_add(keys, key, scratch->length) : SHEAF_NONE;
}

/* One of the two sheets of a join. */
struct side {
    const struct sheet *sheet;
    uint32_t *shared;         /* columns, in the same order on both sides */
    uint32_t *key;            /* by row */
    struct sheaf_groups rows; /* by key */
};

struct join {
    struct sheets *sheets;
    struct side left, right;
    uint32_t shared_count;
    bool *is_shared; /* by column of the right */
};

static uint32_t column_of(const struct sheet *sheet, uint32_t name)
{
    for (uint32_t column = 0; column < sheet->width; column++)
        if (sheet->names[column] == name)
            return column;
    return SHEAF_NONE;
}

static int find_shared(struct join *self)
{
    struct sheaf_ctx *ctx = self->sheets->ctx;
    const struct sheet *right = self->right.sheet;
    if (!(self->left.shared = sheaf_alloc(ctx, right->width, sizeof(uint32_t))) ||
        !(self->right.shared = sheaf_alloc(ctx, right->width, sizeof(uint32_t))) ||
        !(self->is_shared = sheaf_alloc(ctx, right->width, sizeof(bool))))
        return -1;
    for (uint32_t column = 0; column < right->width; column++) {
        uint32_t other = column_of(self->left.sheet, right->names[column]);
        if (!(self->is_shared[column] = other != SHEAF_NONE))
            continue;
        self->left.shared[self->shared_count] = other;
        self->right.shared[self->shared_count++] = column;
    }
    return 0;
}

static int find_keys(struct join *self)
{
    struct sheaf_ctx *ctx = self->sheets->ctx;
    struct side *sides[] = {&self->left, &self->right};
    SHEAF_AUTOTEXT struct sheaf_text scratch = {0};
    struct sheaf_names *keys = sheaf_names_new(ctx);
    for (size_t i = 0; keys && i < SHEAF_COUNT_OF(sides); i++) {
        struct side *side = sides[i];
        side->key = sheaf_alloc(ctx, side->sheet->rows, sizeof *side->key);
        for (uint32_t row = 0; side->key && row < side->sheet->rows; row++)
            side->key[row] =
                row_key(ctx, keys, side->sheet, row,
                        (struct sheaf_span){side->shared, self->shared_count}, &scratch);
    }
    for (size_t i = 0; !sheaf_fault(ctx) && i < SHEAF_COUNT_OF(sides); i++)
        sheaf_groups_build(ctx, &sides[i]->rows, sides[i]->key, sides[i]->sheet->rows,
                           sheaf_names_count(keys));
    sheaf_names_free(keys);
    return self->left.key && self->right.key && !sheaf_fault(ctx) ? 0 : -1;
}

static const char *first_shared_name(const struct join *self)
{
    return sheaf_names_text(self->sheets->spellings, self->left.sheet->names[*self->left.shared]);
}

/* A list beside a table is a way to choose some of its rows. */
static void warn_of_lost_rows(const struct join *self, const struct side *side,
                              const struct side *other)
{
    uint32_t lost = 0, first = 0;
    for (uint32_t row = side->sheet->rows; row-- > 0;) {
        if (sheaf_groups_get(&other->rows, side->key[row]).count == 0) {
            lost++;
            first = row;
        }
    }
    if (lost > 0 && other->sheet->is_table)
        sheaf_warn(self->sheets->ctx,
                   "leaving out %s row%s of %s, with no match in %s; the first has %s \"%s\"",
                   sheaf_show_count(lost).text, plural(lost), side->sheet->source,
                   other->sheet->source, first_shared_name(self),
                   sheet_cell(self->sheets, side->sheet, first, *side->shared));
}

static int count_rows(const struct join *self, struct sheet *joined)
{
    const struct sheet *left = self->left.sheet, *right = self->right.sheet;
    uint64_t rows = 0;
    for (uint32_t row = 0; row < left->rows; row++)
        rows += sheaf_groups_get(&self->right.rows, self->left.key[row]).count;
    if (rows == 0)
        return sheaf_fail(self->sheets->ctx,
                          "%s and %s are joined, since both have \"%s\", but no rows match; a flag "
                          "replaces a source only if their names are all the same",
                          left->source, right->source, first_shared_name(self));
    if (rows > SHEAF_MAX_TASKS)
        return sheaf_fail(self->sheets->ctx,
                          "joining %s and %s would make more than the limit of %s rows",
                          left->source, right->source, sheaf_show_count(SHEAF_MAX_TASKS).text);
    joined->rows = (uint32_t)rows;
    return 0;
}

/* Returns the place after them. */
static uint32_t *copy_both(const struct join *self, uint32_t *to, const uint32_t *left,
                           const uint32_t *right)
{
    to = mempcpy(to, left, self->left.sheet->width * sizeof *to);
    for (uint32_t column = 0; column < self->right.sheet->width; column++)
        if (!self->is_shared[column])
            *to++ = right[column];
    return to;
}

static int make_joined(const struct join *self, struct sheet *joined)
{
    struct sheaf_ctx *ctx = self->sheets->ctx;
    const struct sheet *left = self->left.sheet, *right = self->right.sheet;
    joined->is_table = left->is_table || right->is_table;
    joined->width = left->width + right->width - self->shared_count;
    if (count_rows(self, joined) < 0 ||
        !(joined->source = sheaf_asprintf(ctx, "%s with %s", left->source, right->source)) ||
        !(joined->names = sheaf_alloc(ctx, joined->width, sizeof(uint32_t))) ||
        !(joined->cells = sheaf_alloc(ctx, (size_t)joined->width * joined->rows, sizeof(uint32_t))))
        return -1;
    copy_both(self, joined->names, left->names, right->names);
    uint32_t *cell = joined->cells;
    for (uint32_t row = 0; row < left->rows; row++) {
        struct sheaf_span matches = sheaf_groups_get(&self->right.rows, self->left.key[row]);
        for (uint32_t i = 0; i < matches.count; i++)
            cell = copy_both(self, cell, left->cells + (size_t)row * left->width,
                             right->cells + (size_t)matches.at[i] * right->width);
    }
    warn_of_lost_rows(self, &self->left, &self->right);
    warn_of_lost_rows(self, &self->right, &self->left);
    return 0;
}

static void side_free(struct side *side)
{
    free(side->shared);
    free(side->key);
    sheaf_groups_free(&side->rows);
}

/* Returns 1 if they share a column. Then the left has become both, and the right has gone. */
static int join_if_related(struct sheets *sheets, struct sheet *left, struct sheet *right)
{
    struct join self = {.sheets = sheets, .left.sheet = left, .right.sheet = right};
    struct sheet joined = {0};
    int result = find_shared(&self);
    if (result == 0 && self.shared_count > 0)
        result = find_keys(&self) < 0 || make_joined(&self, &joined) < 0 ? -1 : 1;
    side_free(&self.left);
    side_free(&self.right);
    free(self.is_shared);
    sheet_free(result > 0 ? left : &joined);
    if (result > 0) {
        *left = joined;
        sheet_free(right);
        memmove(right, right + 1, (size_t)(sheets->at + --sheets->count - right) * sizeof *right);
    }
    return result;
}

int sheets_join(struct sheets *sheets)
{
    for (size_t left = 0; left < sheets->count; left++) {
        for (size_t right = left + 1; right < sheets->count;) {
            int joined = join_if_related(sheets, &sheets->at[left], &sheets->at[right]);
            if (joined < 0)
                return -1;
            /* Its new columns may be shared with a sheet that has been passed over. */
            right = joined ? left + 1 : right + 1;
        }
    }
    sheets->places =
        sheaf_alloc(sheets->ctx, sheaf_names_count(sheets->names), sizeof *sheets->places);
    for (uint32_t i = 0; sheets->places && i < sheets->count; i++)
        for (uint32_t column = 0; column < sheets->at[i].width; column++)
            sheets->places[sheets->at[i].names[column]] = (struct place){i, column};
    return sheets->places ? 0 : -1;
}

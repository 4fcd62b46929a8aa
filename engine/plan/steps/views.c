#include "engine/plan/steps/views.h"
#include <string.h>

/* A sheet's rows, gathered by their cells in some columns. Groups go by their first rows. */
struct grouping {
    uint32_t *of_row;
    struct sheaf_groups rows;
    bool *has_gap;  /* by group: one of its cells is empty */
    uint64_t *seen; /* by group: the last search that met it */
    uint64_t searches;
};

static void grouping_free(struct grouping *grouping)
{
    free(grouping->of_row);
    sheaf_groups_free(&grouping->rows);
    free(grouping->has_gap);
    free(grouping->seen);
    free(grouping);
}

void views_free(struct views *views)
{
    for (size_t i = 0; i < views->count; i++)
        grouping_free(views->groupings[i]);
    free(views->groupings);
    sheaf_names_free(views->keys);
    free(views->columns);
    sheaf_text_free(&views->scratch);
    free(views->found);
    free(views->found_start);
}

static uint32_t first_row(const struct grouping *grouping, uint64_t group)
{
    return grouping->rows.items[grouping->rows.start[group]];
}

static int group_rows(struct views *self, struct grouping *grouping, const struct sheet *sheet,
                      struct sheaf_span columns)
{
    struct sheaf_ctx *ctx = self->sheets->ctx;
    struct sheaf_names *keys = sheaf_names_new(ctx);
    grouping->of_row = keys ? sheaf_alloc(ctx, sheet->rows, sizeof *grouping->of_row) : NULL;
    for (uint32_t row = 0; grouping->of_row && row < sheet->rows; row++)
        grouping->of_row[row] = row_key(ctx, keys, sheet, row, columns, &self->scratch);
    uint32_t groups = sheaf_names_count(keys);
    sheaf_names_free(keys);
    if (sheaf_fault(ctx) ||
        sheaf_groups_build(ctx, &grouping->rows, grouping->of_row, sheet->rows, groups) < 0 ||
        !(grouping->has_gap = sheaf_alloc(ctx, groups, sizeof *grouping->has_gap)) ||
        !(grouping->seen = sheaf_alloc(ctx, groups, sizeof *grouping->seen)))
        return -1;
    for (uint32_t group = 0; group < groups; group++)
        for (uint32_t i = 0; i < columns.count; i++)
            grouping->has_gap[group] |=
                !*sheet_cell(self->sheets, sheet, first_row(grouping, group), columns.at[i]);
    return 0;
}

/* Steps name much the same things, so each grouping is made once. */
static struct grouping *grouping_by(struct views *self, uint32_t sheet, struct sheaf_span columns)
{
    struct sheaf_ctx *ctx = self->sheets->ctx;
    sheaf_text_clear(&self->scratch);
    for (uint32_t i = 0; i <= columns.count; i++) {
        sheaf_text_add(&self->scratch, sheaf_show_integer(i ? columns.at[i - 1] : sheet).text);
        sheaf_text_add(&self->scratch, " ");
    }
    const char *key = sheaf_text_get(ctx, &self->scratch);
    uint32_t code = key ? sheaf_names_add(self->keys, key, self->scratch.length) : SHEAF_NONE;
    if (code < self->count)
        return self->groupings[code];
    if (code == SHEAF_NONE ||
        sheaf_reserve(ctx, &self->groupings, &self->capacity, self->count + 1, sizeof(void *)) < 0)
        return NULL;
    struct grouping *grouping = sheaf_alloc(ctx, 1, sizeof *grouping);
    if (!grouping)
        return NULL;
    self->groupings[self->count++] = grouping;
    return group_rows(self, grouping, &self->sheets->at[sheet], columns) < 0 ? NULL : grouping;
}

/* In ascending order, without repeats. */
static struct sheaf_span columns_in(struct views *self, uint32_t sheet, struct sheaf_span names)
{
    uint32_t *columns = self->columns, count = 0;
    for (uint32_t i = 0; i < names.count; i++) {
        struct place place = self->sheets->places[names.at[i]];
        uint32_t at = 0;
        while (at < count && columns[at] < place.column)
            at++;
        if (place.sheet != sheet || (at < count && columns[at] == place.column))
            continue;
        memmove(columns + at + 1, columns + at, (count++ - at) * sizeof *columns);
        columns[at] = place.column;
    }
    return (struct sheaf_span){columns, count};
}

int view_make(struct views *views, struct view *view, struct sheaf_span names)
{
    const struct sheets *sheets = views->sheets;
    struct sheaf_ctx *ctx = sheets->ctx;
    if (!views->keys &&
        (!(views->keys = sheaf_names_new(ctx)) ||
         !(views->columns = sheaf_alloc(ctx, sheaf_names_count(sheets->names), sizeof(uint32_t))) ||
         !(views->found_start = sheaf_alloc(ctx, sheets->count + 1, sizeof(uint32_t)))))
        return -1;
    if (!view->by_sheet && !(view->by_sheet = sheaf_alloc(ctx, sheets->count, sizeof(void *))))
        return -1;
    for (uint32_t sheet = 0; sheet < sheets->count; sheet++) {
        struct sheaf_span columns = columns_in(views, sheet, names);
        view->by_sheet[sheet] = NULL;
        if (columns.count > 0 && !(view->by_sheet[sheet] = grouping_by(views, sheet, columns)))
            return -1;
    }
    return 0;
}

uint64_t view_size(const struct views *views, const struct view *view)
{
    uint64_t size = 1;
    for (size_t sheet = 0; sheet < views->sheets->count; sheet++)
        if (view->by_sheet[sheet] &&
            __builtin_mul_overflow(size, view->by_sheet[sheet]->rows.count, &size))
            return UINT64_MAX;
    return size;
}

void view_rows(const struct views *views, const struct view *view, uint64_t index, uint32_t *rows)
{
    for (size_t sheet = views->sheets->count; sheet-- > 0;) {
        const struct grouping *grouping = view->by_sheet[sheet];
        rows[sheet] = grouping ? first_row(grouping, index % grouping->rows.count) : SHEAF_NONE;
        index /= grouping ? grouping->rows.count : 1;
    }
}

uint64_t view_index(const struct views *views, const struct view *view, const uint32_t *rows)
{
    uint64_t index = 0;
    for (size_t sheet = 0; sheet < views->sheets->count; sheet++) {
        const struct grouping *grouping = view->by_sheet[sheet];
        if (grouping)
            index = index * grouping->rows.count + grouping->of_row[rows[sheet]];
    }
    return index;
}

static int add_found(struct views *self, uint32_t row)
{
    if (SHEAF_RESERVE(self->sheets->ctx, self->found, self->found_capacity, self->found_count + 1) <
        0)
        return -1;
    self->found[self->found_count++] = row;
    return 0;
}

/* Without `own`, every row goes with the task. */
static int match_in_sheet(struct views *self, const struct grouping *own, uint32_t own_row,
                          struct grouping *other, bool only_full)
{
    if (!other)
        return add_found(self, SHEAF_NONE);
    struct sheaf_span rows = own ? sheaf_groups_get(&own->rows, own->of_row[own_row])
                                 : (struct sheaf_span){NULL, other->rows.count};
    other->searches++;
    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t row = rows.at ? rows.at[i] : first_row(other, i), group = other->of_row[row];
        if (other->seen[group] == other->searches || (only_full && other->has_gap[group]))
            continue;
        other->seen[group] = other->searches;
        if (add_found(self, row) < 0)
            return -1;
    }
    return 0;
}

int64_t views_match(struct views *views, const struct view *own, const uint32_t *rows,
                    const struct view *other, bool only_full)
{
    uint64_t count = 1;
    views->found_count = 0;
    for (size_t sheet = 0; sheet < views->sheets->count; sheet++) {
        if (match_in_sheet(views, own->by_sheet[sheet], rows[sheet], other->by_sheet[sheet],
                           only_full) < 0)
            return -1;
        views->found_start[sheet + 1] = (uint32_t)views->found_count;
        if ((count *= views->found_count - views->found_start[sheet]) > SHEAF_MAX_TASKS)
            return sheaf_fail(views->sheets->ctx,
                              "it would gather more than the limit of %s values",
                              sheaf_show_count(SHEAF_MAX_TASKS).text);
    }
    return (int64_t)count;
}

void views_matched_rows(const struct views *views, uint64_t index, uint32_t *rows)
{
    for (size_t sheet = views->sheets->count; sheet-- > 0;) {
        uint32_t start = views->found_start[sheet], count = views->found_start[sheet + 1] - start;
        rows[sheet] = views->found[start + index % count];
        index /= count;
    }
}

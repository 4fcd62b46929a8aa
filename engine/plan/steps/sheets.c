/* Reading sources: tables, lists and ranges. */
#include "engine/plan/steps/sheets.h"
#include "core/base/names.h"
#include "engine/kinds/format.h"
#include "engine/plan/template/placeholder.h"
#include "engine/plan/template/with.h"
#include "engine/settings/choices.h"
#include <string.h>
#include <unistd.h>

static uint32_t add_name(struct sheets *self, const char *name, size_t length)
{
    uint32_t known = sheaf_names_count(self->names);
    uint32_t code = vocabulary_add_folded(&(struct vocabulary){.names = self->names}, name, length);
    return code == known ? names_append(self->spellings, name, length) : code;
}

static int make_room(struct sheets *self, struct sheet *sheet, uint32_t width, uint64_t rows)
{
    if (rows > SHEAF_MAX_TASKS) {
        sheaf_fail(self->ctx, "%s holds more than the limit of %s values", sheet->source,
                   sheaf_show_count(SHEAF_MAX_TASKS).text);
        return -1;
    }
    sheet->rows = (uint32_t)rows;
    sheet->names = sheaf_alloc(self->ctx, width, sizeof *sheet->names);
    sheet->cells = sheaf_alloc(self->ctx, (size_t)width * rows, sizeof *sheet->cells);
    return sheet->names && sheet->cells ? 0 : -1;
}

static int read_axis(struct sheets *self, struct sheet *sheet, const char *flag)
{
    struct axis axis = {0};
    if (axis_parse(self->ctx, &axis, sheet->source, flag) == 0 &&
        make_room(self, sheet, 1, axis.count) == 0)
        sheet->names[sheet->width++] = add_name(self, axis.name, strlen(axis.name));
    for (uint32_t row = 0; sheet->width > 0 && row < sheet->rows; row++) {
        const char *value = axis_value(&axis, row);
        sheet->cells[row] = sheaf_names_add(self->values, value, strlen(value));
    }
    axis_free(&axis);
    return sheaf_fault(self->ctx) ? -1 : 0;
}

/* Each task is a row, and each must have the names of the first. A lone column also comes without
 * its name. */
static int take_rows(struct sheets *self, struct sheet *sheet, const struct sheaf_workflow *table)
{
    const struct list_column *bound = &table->bindings.items;
    if (table->count == 0)
        return sheaf_fail(self->ctx, "%s has no rows", sheet->source);
    uint32_t most = sheaf_groups_get(&bound->lists, 0).count, *cell;
    if (make_room(self, sheet, most, table->count) < 0 || !(cell = sheet->cells))
        return -1;
    for (uint32_t row = 0; row < table->count; row++) {
        struct sheaf_span own = sheaf_groups_get(&bound->lists, row);
        if (own.count != most)
            return sheaf_task_fail(self->ctx, table, row, "has other values than the first");
        for (uint32_t i = 0; i < own.count; i++) {
            const char *name = sheaf_names_text(bound->names, own.at[i]);
            const char *value = strchr(name, BINDING_SEPARATOR) + 1;
            if (value == name + 1)
                continue;
            if (row == 0)
                sheet->names[sheet->width++] = add_name(self, name, (size_t)(value - 1 - name));
            *cell++ = sheaf_names_add(self->values, value, strlen(value));
        }
    }
    return sheaf_fault(self->ctx) ? -1 : 0;
}

static int read_table(struct sheets *self, struct sheet *sheet, const char *templates)
{
    struct sheaf_workflow *table = sheaf_workflow_new(self->ctx, sheet->source);
    if (!table)
        return -1;
    table->bindings =
        (struct bindings){.command = templates, .wanted = true, .replace_commands = true};
    struct choice format = format_choice(self->ctx, "each_from", NULL, NULL);
    int result = -1;
    if (format_read(self->ctx, format.text, format.origin, sheet->source, table) == 0 &&
        sheaf_workflow_finish(table) == 0)
        result = take_rows(self, sheet, table);
    sheaf_workflow_free(table);
    return result;
}

static int add_source(struct sheets *self, const char *source, const char *flag,
                      const char *templates)
{
    if (SHEAF_RESERVE(self->ctx, self->at, self->capacity, self->count + 1) < 0)
        return -1;
    struct sheet *sheet = &self->at[self->count++];
    *sheet =
        (struct sheet){.source = sheaf_strdup(self->ctx, source), .is_table = !is_axis(source)};
    if (!sheet->source)
        return -1;
    if (!*source)
        return sheaf_fail(self->ctx, "%s is empty; name a table, or write NAME=a,b,c", flag);
    return sheet->is_table ? read_table(self, sheet, templates) : read_axis(self, sheet, flag);
}

static bool has_same_names(const struct sheet *a, const struct sheet *b)
{
    uint32_t shared = 0;
    for (uint32_t i = 0; i < a->width; i++)
        for (uint32_t k = 0; k < b->width; k++)
            shared += a->names[i] == b->names[k];
    return shared == a->width && shared == b->width;
}

/* The sheets are in the order of the file, with a flag's in the place of the one that it replaces.
 */
struct merging {
    struct sheets *sheets;
    size_t flags; /* that come first in `sheets`, and have yet to find their place */
    const char *templates;
};

static void move_flag_to_end(struct merging *self, size_t flag)
{
    struct sheet *at = self->sheets->at, moved = at[flag];
    memmove(at + flag, at + flag + 1, (self->sheets->count - flag - 1) * sizeof *at);
    at[self->sheets->count - 1] = moved;
    self->flags--;
}

/* A table that is not there has no names to go by. Any table will do for it. */
static int add_declared(struct merging *self, const char *source)
{
    struct sheets *sheets = self->sheets;
    size_t count = sheets->count;
    int result = add_source(sheets, source, "each", self->templates);
    if (count == sheets->count || (result < 0 && sheaf_fault(sheets->ctx) != SHEAF_FAULT_INPUT))
        return -1;
    struct sheet *own = &sheets->at[count];
    bool is_absent = result < 0 && own->is_table && access(source, F_OK) < 0;
    for (size_t flag = 0; flag < self->flags; flag++) {
        if (is_absent ? sheets->at[flag].is_table
                      : result == 0 && has_same_names(own, &sheets->at[flag])) {
            sheaf_recover(sheets->ctx);
            sheet_free(&sheets->at[--sheets->count]);
            move_flag_to_end(self, flag);
            return 0;
        }
    }
    return result;
}

int sheets_read(struct sheets *sheets, const struct sheaf_workflow *steps, const char *const *flags,
                const char *templates)
{
    struct sheaf_ctx *ctx = sheets->ctx = steps->ctx;
    if (!(sheets->values = sheaf_names_new(ctx)) || !(sheets->names = sheaf_names_new(ctx)) ||
        !(sheets->spellings = sheaf_names_new(ctx)))
        return -1;
    for (; flags && *flags; flags++)
        if (add_source(sheets, *flags, "--each", templates) < 0)
            return -1;
    struct merging merging = {sheets, sheets->count, templates};
    const struct sheaf_text *declared = &steps->bindings.sources;
    for (size_t at = 0; at < declared->length; at += strlen(declared->data + at) + 1) {
        const char *line = declared->data + at, *source = strchr(line, ' ') + 1;
        if (add_declared(&merging, source) < 0)
            return sheaf_fail_within(ctx, "%s:%.*s", steps->source, (int)(source - 1 - line), line);
    }
    while (merging.flags > 0)
        move_flag_to_end(&merging, 0);
    return sheets_join(sheets) < 0 ? sheaf_fail_within(ctx, "%s", steps->source) : 0;
}

void sheets_free(struct sheets *sheets)
{
    for (size_t i = 0; i < sheets->count; i++)
        sheet_free(&sheets->at[i]);
    free(sheets->at);
    free(sheets->places);
    sheaf_names_free(sheets->values);
    sheaf_names_free(sheets->names);
    sheaf_names_free(sheets->spellings);
}

/* A table with a header: one task for each row. */
#include "../../common/path_words.h"
#include "columns.h"
#include "layout.h"
#include "numbers.h"
#include "parents.h"
#include "quantities.h"
#include "rehearsal.h"
#include <sheaf/format.h>
#include <string.h>

#define BLANKS " \t\n"

struct table {
    struct sheaf_workflow *flow;
    bool has_template, heeds_files;
    struct layout layout;
    struct rows rows;
    struct columns columns;
    struct notation notation;
    struct parents parents;
    bool any_short_row, any_hash, last_is_total;
    bool in_a_command[ROLE_OTHER]; /* some row's command holds {NAME}, for the roles below */
};

/* Those whose bare names look as if they would have an effect. */
static const enum role misleading[] = {ROLE_TIMEOUT, ROLE_RETRIES};

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)length;
    if (has_known_header(head))
        return SHEAF_MATCH_CONTENT;
    bool named = strcmp(suffix, "csv") == 0 || strcmp(suffix, "tsv") == 0;
    return named ? SHEAF_MATCH_NAME : SHEAF_MATCH_NONE;
}

/* A template with {} is for a list, whatever else it names. */
static enum sheaf_match match_template(const struct sheaf_workflow *flow, const char *head)
{
    return !sheaf_workflow_wants(flow, "") && has_wanted_header(flow, head) ? SHEAF_MATCH_NAME
                                                                            : SHEAF_MATCH_NONE;
}

static int set_quantity(struct table *table, uint32_t task, const struct column *column,
                        const char *cell)
{
    const struct quantity *quantity = &quantities[column->role];
    char plain[NUMBER_SIZE];
    double value;
    if (!*cell || is_missing(cell))
        return sheaf_task_bind(table->flow, task, column->name, "");
    if (!notation_rewrite(&table->notation, cell, table->rows.line, plain) ||
        !quantity->parse(plain, &value))
        return ROWS_FAIL(&table->rows, "%s \"%s\" is not %s", column->name, cell,
                         quantity->expected);
    sheaf_task_bind(table->flow, task, column->name, plain);
    return sheaf_task_set_number(table->flow, task, quantity->field, value);
}

/* Paths are separated by blanks, and quoted as for the shell where they hold one. Returns how many
 * there are, or -1. */
static int64_t add_paths(struct table *table, uint32_t task, enum sheaf_list_field field,
                         char *cell)
{
    SHEAF_AUTOTEXT struct sheaf_text words = {0};
    bool is_split = strpbrk(cell, "'\"\\") && sheaf_command_words(cell, &words) > 0;
    if (!is_split && table->heeds_files && strchr(cell, '{') &&
        !(is_split = split_path_words(cell, &words)))
        sheaf_text_clear(&words);
    char *rest;
    for (char *path = is_split ? NULL : strtok_r(cell, BLANKS, &rest); path;
         path = strtok_r(NULL, BLANKS, &rest))
        sheaf_text_add_bytes(&words, path, strlen(path) + 1);
    int64_t count = sheaf_text_get(table->rows.ctx, &words) ? 0 : -1;
    for (size_t at = 0; count >= 0 && at < words.length; at += strlen(words.data + at) + 1)
        count = sheaf_task_append(table->flow, task, field, words.data + at) < 0 ? -1 : count + 1;
    return count;
}

static int add_variables(struct table *table, uint32_t task, const char *cell)
{
    SHEAF_AUTOTEXT struct sheaf_text words = {0};
    size_t count = sheaf_assignment_words(cell, &words);
    const char *word = sheaf_text_get(table->rows.ctx, &words);
    if (word && count == 0)
        return ROWS_FAIL(&table->rows,
                         "sheaf.env \"%s\" is not words such as A=1 B='x y'; nothing in them is "
                         "expanded, so quote any $ or *",
                         cell);
    int status = word ? 0 : -1;
    for (; status == 0 && count > 0; count--, word += strlen(word) + 1)
        status = sheaf_task_append(table->flow, task, SHEAF_TASK_ENV, word);
    return status;
}

static void note_placeholders(struct table *table, const char *command)
{
    for (; (command = strchr(command, '{')); command++)
        for (size_t i = 0; i < SHEAF_COUNT_OF(misleading); i++) {
            const struct column *bare = columns_find_bare(&table->columns, misleading[i]);
            table->in_a_command[misleading[i]] |=
                bare && strncasecmp(command + 1, bare->name, strlen(bare->name)) == 0;
        }
}

static void warn_of_idle_columns(const struct table *table)
{
    for (size_t i = 0; i < SHEAF_COUNT_OF(misleading); i++) {
        const struct column *bare = columns_find_bare(&table->columns, misleading[i]);
        if (bare && !table->columns.of[misleading[i]] && !table->in_a_command[misleading[i]] &&
            !sheaf_workflow_wants(table->flow, bare->name))
            sheaf_warn(table->rows.ctx,
                       "%s: column \"%s\" has no effect, since no template uses it; to have sheaf "
                       "heed it, name it \"sheaf.%s\"",
                       sheaf_input_name(table->rows.in), bare->name, bare->name);
    }
}

static int set_cell(struct table *table, uint32_t task, const struct column *column, char *cell)
{
    struct sheaf_workflow *flow = table->flow;
    if (column->is_wanted && column->role != ROLE_OTHER && column->role != ROLE_ID && *cell)
        sheaf_task_append_pair(flow, task, SHEAF_TASK_VALUES, column->name, cell);
    if (column->role != ROLE_OTHER && quantities[column->role].parse)
        return set_quantity(table, task, column, cell);
    if (sheaf_task_bind(flow, task, column->name, cell) < 0)
        return -1;
    if (!*cell)
        return 0;

    switch (column->role) {
    case ROLE_ID:
        return 0;
    case ROLE_ENV:
        return add_variables(table, task, cell);
    case ROLE_WORKDIR:
        return sheaf_task_set_text(flow, task, SHEAF_TASK_DIRECTORY, cell);
    case ROLE_WRAPPER:
        return sheaf_task_set_text(flow, task, SHEAF_TASK_WRAPPER, cell);
    case ROLE_COMMAND:
        note_placeholders(table, cell);
        return sheaf_task_set_text(flow, task, SHEAF_TASK_COMMAND, cell);
    case ROLE_AFTER:
        return parents_add(table->rows.ctx, &table->parents, flow, task, cell, table->rows.line);
    case ROLE_INPUTS:
        return add_paths(table, task, SHEAF_TASK_INPUTS, cell) < 0 ? -1 : 0;
    case ROLE_OUTPUTS:
        return add_paths(table, task, SHEAF_TASK_OUTPUTS, cell) < 0 ? -1 : 0;
    case ROLE_USES: /* it must follow the inputs */
        return 0;
    case ROLE_KIND:
        sheaf_task_set_text(flow, task, SHEAF_TASK_KIND, cell);
        break;
    case ROLE_SITE:
        sheaf_task_set_text(flow, task, SHEAF_TASK_SITE, cell);
        break;
    case ROLE_OTHER:
        if (table->columns.are_text)
            return 0;
        sheaf_task_append_pair(flow, task, SHEAF_TASK_VALUES, column->name, cell);
        break;
    default:
        break;
    }
    return sheaf_task_append_pair(flow, task, SHEAF_TASK_PROPERTIES,
                                  column->role == ROLE_LABEL ? "label" : column->name, cell);
}

static char *cell_of(const struct table *table, enum role role)
{
    return columns_cell(&table->columns, &table->rows, role);
}

/* People leave off empty cells at the end of a row, and editors strip trailing tabs. */
static int check_short_row(struct table *table)
{
    const struct rows *rows = &table->rows;
    if (rows->lacks_line_end && !table->any_short_row)
        return ROWS_FAIL(rows, "the last row has %zu of the %zu cells; is the file cut short?",
                         rows->count, table->columns.count);
    table->any_short_row = true;
    if (!table->has_template || table->layout.separator == '\t')
        return 0;
    for (size_t i = rows->count; i < table->columns.count; i++)
        if (table->columns.at[i].role == ROLE_OTHER)
            return ROWS_FAIL(rows, "the row has %zu of the %zu cells, and none for \"%s\"",
                             rows->count, table->columns.count, table->columns.at[i].name);
    return 0;
}

static int check_row(struct table *table)
{
    const struct rows *rows = &table->rows;
    if (rows->starts_with_hash && table->columns.at[0].role != ROLE_OTHER)
        return ROWS_FAIL(rows,
                         "\"%s\" may be a comment; if so put a space after the #, and if "
                         "not put the cell in quotes",
                         rows_cell(rows, 0));
    if (rows->starts_with_hash && !table->any_hash)
        sheaf_warn(rows->ctx,
                   "%s:%s: this row starts with #, but is a task; to skip it, put a blank after "
                   "the #, or to keep it, put the cell in quotes",
                   sheaf_input_name(rows->in), sheaf_show_integer((int64_t)rows->line).text);
    table->any_hash |= rows->starts_with_hash;
    if (rows->reach > table->columns.count)
        return ROWS_FAIL(rows,
                         "the row has %zu cells but the header has %zu; put quotes round a "
                         "cell that holds the separator",
                         rows->reach, table->columns.count);
    if (rows->count < table->columns.count && check_short_row(table) < 0)
        return -1;

    const char *id = cell_of(table, ROLE_ID), *command = cell_of(table, ROLE_COMMAND);
    if (id && !*id)
        return ROWS_FAIL(rows, "the row has no id");
    if (command && !*command && !table->has_template)
        return ROWS_FAIL(rows, "the row has no command; write \"true\" for a task that only waits");
    return 0;
}

/* Under values for a template, nothing else would show that a row of sums is not a task. */
static void warn_of_total(const struct table *table)
{
    uint32_t tasks = sheaf_task_count(table->flow);
    if (table->last_is_total && tasks > 1)
        sheaf_warn(table->rows.ctx, "%s: the last row starts with \"total\", but is task \"%s\"",
                   sheaf_input_name(table->rows.in), sheaf_task_id(table->flow, tasks - 1));
}

static int add_task(struct table *table)
{
    char *id = cell_of(table, ROLE_ID);
    uint32_t task = id ? sheaf_task_add(table->flow, sheaf_trim(id), table->rows.line)
                       : sheaf_task_add_numbered(table->flow, table->rows.line);
    if (task == SHEAF_NONE)
        return -1;
    table->last_is_total =
        table->has_template && strcasecmp(rows_cell(&table->rows, 0), "total") == 0;
    if (table->has_template && table->columns.count == 1)
        sheaf_task_bind(table->flow, task, "", rows_cell(&table->rows, 0));
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.at[i];
        if (*column->name && set_cell(table, task, column, rows_cell(&table->rows, i)) < 0)
            return -1;
    }
    char *uses = cell_of(table, ROLE_USES);
    int64_t used = uses ? add_paths(table, task, SHEAF_TASK_INPUTS, uses) : 0;
    return used <= 0 ? (int)used
                     : sheaf_task_set_number(table->flow, task, SHEAF_TASK_USES, (double)used);
}

static int read_header(struct table *table)
{
    struct rows *rows = &table->rows;
    if (table->layout.unnamed > 0)
        return columns_number(&table->columns, rows->ctx, table->layout.unnamed) < 0 ? -1 : 1;
    char *title;
    int more = 1;
    while (more > 0 && sheaf_input_line_number(rows->in) + 1 < table->layout.header_line)
        more = sheaf_input_line(rows->in, &title);

    rows->keep_comments = table->layout.header_line > 0;
    if (more > 0)
        more = rows_next(rows);
    rows->keep_comments = false;
    rows->has_names = table->layout.has_names;
    rows->has_sections = table->layout.has_sections;
    rows->width = rows->count;
    if (more > 0 && (columns_read(&table->columns, rows, table->flow) < 0 ||
                     rehearse_columns(&table->columns, rows) < 0))
        return -1;
    return more;
}

static int read_table(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    struct table table = {.flow = flow, .has_template = sheaf_workflow_has_template(flow)};
    table.columns.have_files = table.heeds_files = sheaf_workflow_heeds_files(flow);
    table.columns.are_text = strcmp(sheaf_option_text(ctx, "columns"), "text") == 0;
    if (layout_find(ctx, in, flow, &table.layout) < 0)
        return -1;
    notation_start(&table.notation, ctx);
    rows_open(&table.rows, ctx, in, table.layout.separator);

    int more = read_header(&table);
    while (more > 0 && (more = rows_next(&table.rows)) > 0)
        if ((table.layout.unnamed || !columns_are_repeated(&table.columns, &table.rows)) &&
            (check_row(&table) < 0 || add_task(&table) < 0))
            more = -1;

    if (more == 0)
        more = parents_finish(&table.parents, flow);
    if (more == 0 && table.has_template && table.rows.row_like_comment)
        sheaf_warn(ctx, "%s:%s: this row starts with #, and is skipped as a comment",
                   sheaf_input_name(in),
                   sheaf_show_integer((int64_t)table.rows.row_like_comment).text);
    parents_free(&table.parents);
    if (more == 0 && !table.columns.are_text)
        warn_of_idle_columns(&table);
    columns_free(&table.columns);
    rows_close(&table.rows);
    if (more < 0)
        return -1;
    warn_of_total(&table);
    return notation_finish(&table.notation, ctx, sheaf_input_name(in), table.layout.separator);
}

static const struct sheaf_option options[] = {
    {"separator", SHEAF_CHOICE, "auto|comma|semicolon|tab|bar|space", "What separates the cells"},
    {"header", SHEAF_TEXT, NULL,
     "The header's line, where it cannot be told from a title; or none, for {1}, {2}"},
    {"columns", SHEAF_CHOICE, "known|text", "Whether names such as id and memory mean anything"},
    {"decimal", SHEAF_CHOICE, "auto|point|comma", "The decimal mark in runtimes and sizes"},
    {0},
};
static const struct sheaf_format ops = {
    .match = match, .read = read_table, .match_template = match_template};
SHEAF_FORMAT(ops, .name = "table", .summary = "CSV or TSV with a header: one task per row",
             .options = options, .open = layout_check_options);

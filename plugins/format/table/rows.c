#include "rows.h"
#include <errno.h>
#include <string.h>

enum { LENIENT = CSV_REPALL_NL, STRICT = LENIENT | CSV_STRICT };

static void start_parser(struct rows *rows, char separator)
{
    csv_init(&rows->parser, STRICT);
    csv_set_delim(&rows->parser, (unsigned char)separator);
    csv_set_blk_size(&rows->parser, 1 << 16);
}

void rows_open(struct rows *rows, struct sheaf_ctx *ctx, struct sheaf_input *in, char separator)
{
    *rows = (struct rows){.ctx = ctx, .in = in};
    start_parser(rows, separator);
}

void rows_close(struct rows *rows)
{
    csv_free(&rows->parser);
    sheaf_text_free(&rows->cells);
    free(rows->start);
}

char *rows_cell(const struct rows *rows, size_t column)
{
    return rows->cells.data + (column < rows->count ? rows->start[column] : rows->cells.length);
}

static void on_cell(void *bytes, size_t length, void *data)
{
    struct rows *rows = data;
    bool is_name = rows->awaits_name;
    rows->awaits_name = false;
    if (rows->failed || is_name)
        return;
    if (rows->count == MAX_COLUMNS)
        rows->failed = ROWS_FAIL(rows, "the row has more than %s cells, which is the limit",
                                 sheaf_show_count(MAX_COLUMNS).text);
    else
        rows->failed = SHEAF_RESERVE(rows->ctx, rows->start, rows->start_capacity, rows->count + 1);
    if (rows->failed)
        return;

    rows->start[rows->count++] = rows->cells.length;
    if (length > 0) {
        sheaf_text_add_bytes(&rows->cells, bytes, length);
        rows->reach = rows->count;
    }
    sheaf_text_add_bytes(&rows->cells, "", 1);
}

static void on_row_end(int terminator, void *data)
{
    (void)terminator;
    ((struct rows *)data)->ended = true;
}

/* Commands are full of quotes, so one within a bare cell is plain text. The rest stays strict,
 * because libcsv would otherwise let `"a" b` swallow the rows that follow. */
static int parse(struct rows *rows, const char *bytes, size_t length)
{
    struct csv_parser *parser = &rows->parser;
    size_t done = 0;
    while ((done += csv_parse(parser, bytes + done, length - done, on_cell, on_row_end, rows)) <
           length) {
        if (csv_error(parser) != CSV_EPARSE)
            return sheaf_fail_system(rows->ctx, ENOMEM, "reading %s", sheaf_input_name(rows->in));
        if (parser->quoted)
            return ROWS_FAIL(rows,
                             "cell %zu has text after its closing quote; put the whole cell "
                             "in quotes, and double those inside it",
                             rows->count + 1);
        csv_set_opts(parser, LENIENT);
        done += csv_parse(parser, bytes + done, 1, on_cell, on_row_end, rows);
        csv_set_opts(parser, STRICT);
    }
    return rows->failed || !sheaf_text_get(rows->ctx, &rows->cells) ? -1 : 0;
}

char *section_name(char *line)
{
    line += strspn(line, " \"");
    char *end = *line == '[' ? strchr(line, ']') : NULL;
    if (!end || end[1 + strspn(end + 1, " \t\",;")])
        return NULL;
    *end = '\0';
    return line + 1;
}

static void note_comment(struct rows *rows, const char *line)
{
    size_t cells = 1;
    for (; *line; line++)
        cells += (unsigned char)*line == csv_get_delim(&rows->parser);
    if (cells == rows->width && cells > 1 && !rows->row_like_comment)
        rows->row_like_comment = rows->line;
}

static void begin_row(struct rows *rows, const char *line)
{
    line += strspn(line, " ");
    rows->line = sheaf_input_line_number(rows->in);
    rows->starts_with_hash = line[0] == '#';
    rows->starts_with_quote = line[0] == '"';
    rows->is_comment = line[0] == '#' && (line[1] == '\0' || line[1] == ' ' || line[1] == '#');
}

/* Reads one row, which may be empty and may span lines. */
static int read_row(struct rows *rows)
{
    sheaf_text_clear(&rows->cells);
    rows->count = rows->reach = 0;
    rows->ended = rows->failed = false;
    rows->awaits_name = rows->has_names;

    for (size_t size = 0; !rows->ended;) {
        uint64_t offset = sheaf_input_offset(rows->in);
        char *line;
        int more = sheaf_input_line(rows->in, &line);
        if (more == 0 && size > 0)
            return ROWS_FAIL(rows, "a quote is never closed; is the file cut short?");
        if (more <= 0)
            return more;
        if (size == 0)
            begin_row(rows, line);
        if (size == 0 && rows->has_sections && section_name(line))
            return 0;
        if (rows->is_comment && !rows->keep_comments) {
            note_comment(rows, line);
            continue;
        }

        size_t length = strlen(line);
        rows->lacks_line_end = sheaf_input_offset(rows->in) - offset == length;
        if (size + length > SHEAF_MAX_LINE)
            return ROWS_FAIL(rows, "the row is longer than the limit of %s; is a quote left open?",
                             sheaf_show_size(SHEAF_MAX_LINE).text);
        size += length + 1;
        if (parse(rows, line, length) < 0 || parse(rows, "\n", 1) < 0)
            return -1;
    }
    return 1;
}

int rows_next(struct rows *rows)
{
    int more;
    rows->follows_gap = false;
    while ((more = read_row(rows)) > 0 && rows->reach == 0)
        rows->follows_gap = true;
    if (more < 0) {
        char separator = (char)csv_get_delim(&rows->parser);
        csv_free(&rows->parser);
        start_parser(rows, separator);
    }
    return more;
}

/* Tabs are the rule, but the header may show another separator, and fields may be quoted as a
 * spreadsheet quotes them. A table without a header has tabs and the usual order. */
#include "block_table.h"
#include "wanted.h"
#include <inttypes.h>
#include <string.h>

enum column { PATH, OFFSET, LENGTH, HOSTS, COLUMNS };
static const char *const column_names[COLUMNS] = {"path", "offset", "length", "hosts"};

enum { MOST_TITLE_LINES = 20 };

struct table {
    struct sheaf_ctx *ctx;
    struct wanted wanted;

    char separator;
    size_t width; /* 0 until the layout is known */
    size_t place[COLUMNS];
    unsigned title_lines;

    char **fields;
    size_t count, capacity;
    struct host_name *hosts;
    size_t host_capacity;
};

/* Undoes the quotes of the field at `text`, in place. Returns what follows it, or NULL if the
 * quotes do not enclose a whole field, which is then left alone. */
static char *unquote(char *text, char separator)
{
    char *close = text + 1;
    while ((close = strchr(close, '"')) && close[1] == '"')
        close += 2;
    char *rest = close ? close + 1 + strspn(close + 1, " ") : NULL;
    if (!rest || (*rest && *rest != separator))
        return NULL;
    char *to = text;
    for (const char *from = text + 1; from < close; from += 1 + (*from == '"'))
        *to++ = *from;
    *to = '\0';
    return rest;
}

static int split_fields(struct table *t, char *line)
{
    t->count = 0;
    for (bool more = true; more;) {
        while (*line == ' ')
            line++;
        char *quoted_end = *line == '"' ? unquote(line, t->separator) : NULL;
        char *end = quoted_end ? quoted_end : strchrnul(line, t->separator);
        more = *end != '\0';
        *end = '\0';
        for (char *blank = end; !quoted_end && blank > line && blank[-1] == ' ';)
            *--blank = '\0';
        if (SHEAF_RESERVE(t->ctx, t->fields, t->capacity, t->count + 1) < 0)
            return -1;
        t->fields[t->count++] = line;
        line = end + 1;
    }
    return 0;
}

/* Without a unit, a point is more likely a separator of thousands than a fraction. */
static bool parse_bytes(const char *text, int64_t *bytes)
{
    if (sheaf_parse_integer(text, bytes))
        return *bytes >= 0;
    return text[strspn(text, "0123456789.")] && sheaf_parse_size(text, bytes);
}

static int add_block(struct table *t, int64_t offset, int64_t length, const char *hosts)
{
    size_t count = 0;
    while (*hosts) {
        size_t size = 0;
        while (hosts[size] && hosts[size] != ',' && hosts[size] != ';' && hosts[size] != ' ')
            size++;
        if (SHEAF_RESERVE(t->ctx, t->hosts, t->host_capacity, count + 1) < 0)
            return -1;
        t->hosts[count] = (struct host_name){hosts, size};
        count += size > 0;
        hosts += size ? size : 1;
    }
    return wanted_block(&t->wanted, offset, length, t->hosts, count);
}

/* 1 if the fields are a header, whose layout is then taken. */
static int take_header(struct table *t)
{
    size_t place[COLUMNS];
    for (enum column column = 0; column < COLUMNS; column++) {
        size_t found = 0;
        for (size_t i = 0; i < t->count; i++)
            if (strcasecmp(t->fields[i], column_names[column]) == 0) {
                place[column] = i;
                found++;
            }
        if (found == 0)
            return 0;
        if (found > 1)
            return sheaf_fail(t->ctx, "two columns are named \"%s\"", column_names[column]);
    }
    memcpy(t->place, place, sizeof place);
    t->width = t->count;
    return 1;
}

static int take_row(struct table *t)
{
    while (t->count > 0 && !*t->fields[t->count - 1])
        t->count--;
    if (t->count == 0 || (t->count == 1 && *t->fields[0] == '#'))
        return 0;
    if (t->count > t->width)
        return sheaf_fail(t->ctx, "%zu fields, in a table of %zu columns", t->count, t->width);
    const char *field[COLUMNS];
    for (enum column column = 0; column < COLUMNS; column++)
        field[column] = t->place[column] < t->count ? t->fields[t->place[column]] : "";
    int64_t number[COLUMNS];
    for (enum column column = OFFSET; column <= LENGTH; column++) {
        if (parse_bytes(field[column], &number[column]))
            continue;
        if (take_header(t) > 0) /* of a second table, joined to the first */
            return 0;
        return sheaf_fail(t->ctx, "the %s is \"%s\", not a number of bytes", column_names[column],
                          field[column]);
    }
    if (!*field[PATH])
        return sheaf_fail(t->ctx, "the path is empty");
    if (wanted_select(&t->wanted, field[PATH]) < 0)
        return -1;
    return add_block(t, number[OFFSET], number[LENGTH], field[HOSTS]);
}

/* Takes a line from before the layout is known: a header, a first row, or a title. */
static int take_opening(struct table *t, const char *line)
{
    SHEAF_AUTOFREE char *copy = sheaf_strdup(t->ctx, line);
    if (!copy)
        return -1;
    for (const char *separator = ",;|\t"; *separator; separator++) {
        t->separator = *separator;
        memcpy(copy, line, strlen(line) + 1);
        int is_header = split_fields(t, copy) < 0 ? -1 : take_header(t);
        if (is_header != 0)
            return is_header;
    }
    int64_t number;
    if (t->title_lines == 0 && t->count == COLUMNS && parse_bytes(t->fields[OFFSET], &number) &&
        parse_bytes(t->fields[LENGTH], &number)) {
        for (enum column column = 0; column < COLUMNS; column++)
            t->place[column] = column;
        t->width = COLUMNS;
        return take_row(t);
    }
    line += strspn(line, " \t");
    t->title_lines += *line && *line != '#';
    return 0;
}

static int take_line(struct table *t, char *line)
{
    if (!t->width)
        return take_opening(t, line);
    return split_fields(t, line) < 0 ? -1 : take_row(t);
}

static int read_lines(struct table *t, struct sheaf_input *in)
{
    int more;
    for (char *line; (more = sheaf_input_line(in, &line)) > 0;) {
        if (take_line(t, line) < 0)
            return sheaf_fail_within(t->ctx, "%s:%" PRIu64, sheaf_input_name(in),
                                     sheaf_input_line_number(in));
        if (t->title_lines > MOST_TITLE_LINES)
            break;
    }
    if (more >= 0 && !t->width && t->title_lines > 0)
        return sheaf_fail_at(t->ctx, sheaf_input_name(in), 0,
                             "expected a header with the columns path, offset, length and hosts, "
                             "separated by tabs");
    return more;
}

int block_table_read(struct sheaf_ctx *ctx, struct sheaf_input *in, const char *const *paths,
                     uint32_t first, uint32_t end, struct sheaf_blocks *blocks)
{
    if (!in)
        return -1;
    struct table table = {.ctx = ctx};
    int result = wanted_open(ctx, &table.wanted, end - first, blocks);
    for (uint32_t file = first; file < end && result == 0; file++)
        result = wanted_add(&table.wanted, file, paths[file]);
    if (result == 0)
        result = read_lines(&table, in);
    wanted_free(&table.wanted);
    free(table.fields);
    free(table.hosts);
    sheaf_input_close(in);
    return result;
}

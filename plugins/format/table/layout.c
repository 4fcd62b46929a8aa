#include "layout.h"
#include "columns.h"
#include <sheaf/plugin.h>
#include <string.h>

enum { SAMPLE_ROWS = 50 };

/* On a tie the earlier wins: commas are the likeliest to be part of a value. */
static const struct {
    const char *name;
    char character;
} separators[] = {{"tab", '\t'}, {"semicolon", ';'}, {"comma", ','}, {"bar", '|'}};
enum { SEPARATORS = SHEAF_COUNT_OF(separators) };

struct shape {
    uint64_t line;
    size_t count, reach;
    unsigned known; /* cells that name a known column */
    bool has_command, is_comment, follows_gap;
};

/* The first rows, as one separator cuts them. */
struct sample {
    struct shape rows[SAMPLE_ROWS];
    size_t count;
};

/* The header that one separator suggests. The highest score wins. */
struct guess {
    struct shape header;
    size_t score;
    struct shape widest_above;
};

static struct shape shape_of(const struct rows *rows)
{
    struct shape shape = {.line = rows->line,
                          .count = rows->count,
                          .reach = rows->reach,
                          .is_comment = rows->is_comment,
                          .follows_gap = rows->follows_gap};
    for (size_t i = 0; i < rows->reach; i++) {
        enum role role = column_role(column_name(rows_cell(rows, i)));
        shape.known += role != ROLE_OTHER;
        shape.has_command |= role == ROLE_COMMAND;
    }
    return shape;
}

static int take_sample(struct sheaf_ctx *ctx, const char *head, size_t length, char separator,
                       struct sample *sample)
{
    struct sheaf_input *in = sheaf_input_memory(ctx, "", head, length);
    if (!in)
        return -1;
    struct rows rows;
    rows_open(&rows, ctx, in, separator);
    rows.keep_comments = true;

    uint64_t first_line = (uint64_t)sheaf_option_integer(ctx, "header");
    int more = 1;
    char *line;
    while (more > 0 && sheaf_input_line_number(in) + 1 < first_line)
        more = sheaf_input_line(in, &line);

    sample->count = 0;
    for (size_t errors = 0; more != 0 && sample->count < SAMPLE_ROWS && errors < SAMPLE_ROWS;) {
        if (sheaf_fault(ctx) == SHEAF_FAULT_SYSTEM)
            break;
        more = rows_next(&rows);
        if (more > 0) {
            struct shape shape = shape_of(&rows);
            if (!shape.is_comment || shape.known >= 2 || shape.line == first_line)
                sample->rows[sample->count++] = shape;
        } else if (sheaf_fault(ctx) == SHEAF_FAULT_INPUT) {
            /* The wrong separator makes nonsense of quotes. Real faults are met again later. */
            sheaf_recover(ctx);
            errors++;
        }
    }
    rows_close(&rows);
    sheaf_input_close(in);
    return sheaf_fault(ctx) ? -1 : 0;
}

/* The first row that names known columns, too many of them for chance. */
static const struct shape *find_by_names(const struct sample *sample, bool has_template)
{
    const struct shape *comment = NULL;
    for (const struct shape *row = sample->rows; row < sample->rows + sample->count; row++) {
        if (row->is_comment)
            comment = row;
        else if (row->known >= 2 || (row->has_command && !has_template))
            return row;
    }
    return comment == sample->rows ? comment : NULL;
}

/* The first row that is as wide as most are. `agreeing` is how many bear the separator out. */
static const struct shape *find_by_width(const struct sample *sample, size_t *agreeing)
{
    const struct shape *end = sample->rows + sample->count, *header = sample->rows;
    size_t usual = 0, most = 0;
    for (const struct shape *row = sample->rows; row < end; row++) {
        size_t alike = 0;
        for (const struct shape *other = sample->rows; other < end; other++)
            alike += row->reach > 1 && other->reach == row->reach;
        if (alike > most) {
            most = alike;
            usual = row->reach;
        }
    }
    while (header->reach < usual)
        header++;

    *agreeing = 0;
    for (const struct shape *row = header; row < end; row++)
        *agreeing += row->count > 1;
    /* A few separators among the values of a single column are not a table under a title. */
    if (header > sample->rows && (*agreeing < 2 || *agreeing * 2 <= (size_t)(end - header))) {
        *agreeing = 0;
        return sample->rows;
    }
    return header;
}

static struct guess guess_header(const struct sample *sample, bool is_first, bool has_template)
{
    const struct shape *header = is_first ? sample->rows : find_by_names(sample, has_template);
    size_t agreeing;
    if (header) {
        agreeing = SAMPLE_ROWS + header->count;
    } else {
        header = find_by_width(sample, &agreeing);
    }

    struct guess guess = {.header = *header};
    guess.score = 1 + agreeing + (size_t)header->known * MAX_COLUMNS;
    for (const struct shape *row = sample->rows; row < header; row++)
        if (!row->is_comment && row->reach > guess.widest_above.reach)
            guess.widest_above = *row;
    return guess;
}

/* What stands above the header is dropped, so it had better be a title. */
static int check_title(struct sheaf_ctx *ctx, const char *file, const struct guess *guess)
{
    const struct shape *above = &guess->widest_above, *header = &guess->header;
    struct sheaf_shown line = sheaf_show_integer((int64_t)header->line);
    if (above->reach > 1 && header->known == 0 && !header->follows_gap)
        return sheaf_fail_at(ctx, file, above->line,
                             "this row has %zu cells but line %s has %zu, so either may be the "
                             "header; name its line with --from table,header=LINE",
                             above->reach, line.text, header->reach);
    if (above->reach > 0 && (header->known == 0 || above->reach >= header->reach))
        sheaf_warn(ctx, "%s:%s: taking this line as the header, and what is above it as a title",
                   file, line.text);
    return 0;
}

int layout_find(struct sheaf_ctx *ctx, struct sheaf_input *in, bool has_template,
                struct layout *layout)
{
    const char *head, *chosen = sheaf_option_text(ctx, "separator");
    ssize_t length;
    if (sheaf_input_expect_text(in) < 0 ||
        (length = sheaf_input_peek(in, SHEAF_MAX_LINE, &head)) < 0)
        return -1;

    struct guess best = {0};
    *layout = (struct layout){.separator = ','};
    for (size_t i = 0; i < SEPARATORS; i++) {
        if (strcmp(chosen, "auto") != 0 && strcmp(chosen, separators[i].name) != 0)
            continue;
        struct sample sample;
        if (take_sample(ctx, head, (size_t)length, separators[i].character, &sample) < 0)
            return -1;
        if (sample.count == 0)
            continue;
        struct guess guess = guess_header(&sample, sheaf_option_given(ctx, "header"), has_template);
        if (guess.score > best.score) {
            best = guess;
            layout->separator = guess.header.count > 1 ? separators[i].character : NO_SEPARATOR;
        }
    }
    layout->header_line = best.header.line;
    return check_title(ctx, sheaf_input_name(in), &best);
}

/* Commands have blanks between their words, and names have none. */
static bool is_plain_header(const char *line, size_t length)
{
    unsigned cells = 0, known = 0;
    bool has_command = false;
    for (const char *end = line + length; line < end; line++, cells++) {
        char name[64];
        line += strspn(line, " \"");
        size_t size = strcspn(line, ",;|\t\r\n \"");
        if (size >= sizeof name)
            return false;
        memcpy(name, line, size);
        name[size] = '\0';
        line += size + strspn(line + size, " \"");
        if (line < end && !strchr(",;|\t", *line))
            return false;
        known += column_role(name) != ROLE_OTHER;
        has_command |= column_role(name) == ROLE_COMMAND;
    }
    return known >= 2 || (has_command && cells >= 2);
}

bool layout_recognise(const char *head)
{
    for (int lines = 0; lines < 5 && *head; lines++) {
        head += strspn(head, "\r\n");
        size_t length = strcspn(head, "\r\n");
        if (is_plain_header(head, length))
            return true;
        head += length;
    }
    return false;
}

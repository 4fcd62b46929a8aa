#include "layout.h"
#include "columns.h"
#include <sheaf/plugin.h>
#include <stdio.h>
#include <string.h>

enum { SAMPLE_ROWS = 50 };

/* On a tie the earlier wins: commas are the likeliest to be part of a value. */
static const struct {
    const char *name;
    char character;
} separators[] = {{"tab", '\t'}, {"semicolon", ';'}, {"comma", ','}, {"bar", '|'}, {"space", ' '}};
enum { SEPARATORS = SHEAF_COUNT_OF(separators) };

struct shape {
    uint64_t line;
    size_t count, reach;
    unsigned known;  /* cells that name a known column */
    unsigned wanted; /* those that the template names */
    bool has_command, is_comment, follows_gap;
    bool starts_with_quote;
    int64_t number; /* in its first cell, or -1 */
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
    size_t widest;
    bool lacks_a_cell, has_row_names; /* against every row; and their first cells look like names */
};

/* What is known beforehand. */
struct givens {
    struct sheaf_ctx *ctx;
    const struct sheaf_workflow *flow;
    const char *head;
    size_t length;
    uint64_t header_line; /* 0 if it is not known */
    bool has_no_header;
};

static struct shape shape_of(const struct rows *rows, const struct sheaf_workflow *flow)
{
    int64_t number;
    struct shape shape = {.line = rows->line,
                          .count = rows->count,
                          .reach = rows->reach,
                          .is_comment = rows->is_comment,
                          .follows_gap = rows->follows_gap,
                          .starts_with_quote = rows->starts_with_quote};
    shape.number = sheaf_parse_integer(rows_cell(rows, 0), &number) ? number : -1;
    for (size_t i = 0; i < rows->reach; i++) {
        const char *name = column_name(rows_cell(rows, i));
        enum role role = column_role(name);
        shape.wanted += column_is_wanted(flow, name);
        shape.known += role != ROLE_OTHER;
        shape.has_command |= role == ROLE_COMMAND;
    }
    return shape;
}

static int take_sample(const struct givens *givens, char separator, struct sample *sample)
{
    struct sheaf_ctx *ctx = givens->ctx;
    struct sheaf_input *in = sheaf_input_memory(ctx, "", givens->head, givens->length);
    if (!in)
        return -1;
    struct rows rows;
    rows_open(&rows, ctx, in, separator);
    rows.keep_comments = true;

    uint64_t first_line = givens->header_line;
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
            struct shape shape = shape_of(&rows, givens->flow);
            bool may_be_header = shape.known >= 2 || shape.wanted || shape.line == first_line;
            if (!shape.is_comment || (may_be_header && !givens->has_no_header))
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

static size_t usual_width(const struct sample *sample)
{
    const struct shape *end = sample->rows + sample->count;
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
    return usual;
}

/* The first row with most of the template's names, unless a title or a comment only mentions them.
 */
static const struct shape *find_by_template(const struct sample *sample)
{
    const struct shape *best = NULL;
    size_t usual = usual_width(sample);
    bool is_past_comments = false;
    for (const struct shape *row = sample->rows; row < sample->rows + sample->count; row++) {
        if (row->is_comment && is_past_comments)
            continue;
        bool is_title =
            best && best->reach < usual && (best->reach == 1 || best->reach + 1 < usual);
        bool is_weak = is_title || (best && best->is_comment && !is_past_comments);
        if (row->wanted > (best ? best->wanted - is_weak : 0))
            best = row;
        is_past_comments |= !row->is_comment;
    }
    return best;
}

/* The first row that names known columns, too many of them for chance. Below another as wide,
 * that takes a command. */
static const struct shape *find_by_names(const struct sample *sample, bool has_template)
{
    const struct shape *comment = NULL;
    size_t widest = 0;
    for (const struct shape *row = sample->rows; row < sample->rows + sample->count; row++) {
        bool may_be_data = row->reach <= widest && !row->has_command && !row->follows_gap;
        if (row->is_comment)
            comment = row;
        else if ((row->known >= 2 && !may_be_data) || (row->has_command && !has_template))
            return row;
        if (!row->is_comment && row->reach > widest)
            widest = row->reach;
    }
    return comment == sample->rows && comment->known >= 2 ? comment : NULL;
}

/* The first row that is as wide as most are. `agreeing` is how many bear the separator out. */
static const struct shape *find_by_width(const struct sample *sample, size_t *agreeing)
{
    const struct shape *end = sample->rows + sample->count, *header = sample->rows;
    size_t usual = usual_width(sample);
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

/* R's write.table gives the rows' names no cell in the header. */
static void look_for_row_names(const struct sample *sample, const struct shape *header,
                               struct guess *guess)
{
    bool all_longer = true, any_full = false, quoted = header->starts_with_quote, numbered = true;
    for (const struct shape *row = header + 1; row < sample->rows + sample->count; row++) {
        all_longer &= row->count == header->count + 1;
        any_full |= row->reach > header->count;
        quoted &= row->starts_with_quote;
        numbered &= row->number == row - header;
    }
    guess->lacks_a_cell = all_longer && any_full && header->count > 1;
    guess->has_row_names = guess->lacks_a_cell && (quoted || (numbered && !header->has_command));
}

static struct guess guess_without_header(const struct sample *sample)
{
    struct guess guess = {.header = *sample->rows, .score = 1};
    for (const struct shape *row = sample->rows; row < sample->rows + sample->count; row++) {
        guess.score += row->count > 1 && row->count == guess.header.count;
        guess.widest = row->reach > guess.widest ? row->reach : guess.widest;
    }
    if (guess.score * 2 <= sample->count + 1)
        guess.header.count = guess.widest = guess.score = 1;
    return guess;
}

static struct guess guess_header(const struct givens *givens, const struct sample *sample)
{
    const struct shape *header = givens->header_line ? sample->rows : find_by_template(sample);
    if (!header)
        header = find_by_names(sample, sheaf_workflow_has_template(givens->flow));
    size_t agreeing;
    if (header)
        agreeing = SAMPLE_ROWS + header->count;
    else
        header = find_by_width(sample, &agreeing);

    struct guess guess = {.header = *header};
    guess.score = 1 + agreeing + (size_t)(header->known + header->wanted) * MAX_COLUMNS;
    look_for_row_names(sample, header, &guess);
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
    bool is_named = header->known > 0 || header->wanted > 0;
    if (above->reach > 1 && !is_named && !header->follows_gap)
        return sheaf_fail_at(ctx, file, above->line,
                             "this row has %zu cells but line %s has %zu, so either may be the "
                             "header; name its line with --from table,header=LINE",
                             above->reach, line.text, header->reach);
    if (above->reach > 0 && (!is_named || above->reach >= header->reach))
        sheaf_warn(ctx, "%s:%s: taking this line as the header, and what is above it as a title",
                   file, line.text);
    return 0;
}

/* It is text for the sake of "none", so a comment may still follow it. */
static bool read_header_option(struct givens *givens)
{
    const char *text = sheaf_option_text(givens->ctx, "header");
    char word[32], more = '#';
    int64_t line;
    if (!text || sscanf(text, "%31s %c", word, &more) < 1 || (more != '#' && more != ';'))
        return !text;
    if ((givens->has_no_header = strcasecmp(word, "none") == 0))
        return true;
    if (!sheaf_parse_integer(word, &line) || line < 1)
        return false;
    givens->header_line = (uint64_t)line;
    return true;
}

int layout_check_options(struct sheaf_ctx *ctx)
{
    return read_header_option(&(struct givens){.ctx = ctx})
               ? 0
               : sheaf_option_fail(ctx, "header", "it must be a line's number, from 1, or none");
}

/* Blanks are in most tables, so they separate only as R writes them, between quoted names. */
static bool is_candidate(const struct givens *givens, size_t separator)
{
    const char *chosen = sheaf_option_text(givens->ctx, "separator");
    if (strcmp(chosen, "auto") != 0 || separators[separator].character != ' ')
        return strcmp(chosen, "auto") == 0 || strcmp(chosen, separators[separator].name) == 0;
    const char *head = givens->head, *end = head + givens->length;
    const char *close =
        end - head > 1 && *head == '"' ? memchr(head + 1, '"', givens->length - 1) : NULL;
    return close && end - close > 2 && memcmp(close, "\" \"", 3) == 0;
}

static int guess_layout(const struct givens *givens, struct guess *best, char *separator)
{
    for (size_t i = 0; i < SEPARATORS; i++) {
        struct sample sample;
        if (!is_candidate(givens, i))
            continue;
        if (take_sample(givens, separators[i].character, &sample) < 0)
            return -1;
        if (sample.count == 0)
            continue;
        struct guess guess =
            givens->has_no_header ? guess_without_header(&sample) : guess_header(givens, &sample);
        if (guess.score > best->score) {
            *best = guess;
            *separator = guess.header.count > 1 ? separators[i].character : NO_SEPARATOR;
        }
    }
    return 0;
}

int layout_find(struct sheaf_ctx *ctx, struct sheaf_input *in, const struct sheaf_workflow *flow,
                struct layout *layout)
{
    struct givens givens = {.ctx = ctx, .flow = flow};
    ssize_t length;
    if (sheaf_input_expect_text(in) < 0 ||
        (length = sheaf_input_peek(in, SHEAF_MAX_LINE, &givens.head)) < 0)
        return -1;
    givens.length = (size_t)length;
    read_header_option(&givens);
    int64_t section = find_data_section(ctx, flow, givens.head, givens.length);
    if (section > 0 && !givens.header_line)
        givens.header_line = (uint64_t)section;

    struct guess best = {0};
    *layout = (struct layout){.separator = ',', .has_sections = section > 0};
    if (section < 0 || guess_layout(&givens, &best, &layout->separator) < 0)
        return -1;
    if (givens.has_no_header) {
        layout->unnamed = best.widest;
        return 0;
    }
    layout->header_line = best.header.line;
    /* No cell holds a tab by mishap. */
    layout->has_names = best.has_row_names || (best.lacks_a_cell && layout->separator == '\t');
    if (layout->has_names && !best.header.starts_with_quote)
        sheaf_warn(ctx,
                   "%s: each row has a cell more than the header, so the first is taken for its "
                   "name, as R writes it, and skipped",
                   sheaf_input_name(in));
    return check_title(ctx, sheaf_input_name(in), &best);
}

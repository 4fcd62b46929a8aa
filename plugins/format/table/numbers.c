#include "numbers.h"
#include <ctype.h>
#include <sheaf/plugin.h>
#include <string.h>

#define DIGITS "0123456789"

void notation_start(struct notation *notation, const struct sheaf_ctx *ctx)
{
    const char *choice = sheaf_option_text(ctx, "decimal");
    *notation = (struct notation){0};
    if (strcmp(choice, "auto") != 0)
        notation->decimal_mark = strcmp(choice, "comma") == 0 ? ',' : '.';
}

/* The length of the blank or apostrophe at `text`; blanks include the two that do not break. */
static size_t spacer_length(const char *text)
{
    if (*text == ' ' || *text == '\'')
        return 1;
    if (strncmp(text, "\xC2\xA0", 2) == 0)
        return 2;
    return strncmp(text, "\xE2\x80\xAF", 3) == 0 ? 3 : 0;
}

/* Copies a number less the spacers before a group of thousands or a unit. */
static void close_up(const char *cell, char *number)
{
    for (const char *c = cell; *c;) {
        size_t spacer = c > cell && isdigit((unsigned char)c[-1]) ? spacer_length(c) : 0;
        if (spacer && (strspn(c + spacer, DIGITS) == 3 || isalpha((unsigned char)c[spacer])))
            c += spacer;
        else
            *number++ = *c++;
    }
    *number = '\0';
}

/* The length of the whole number that `mark` groups in thousands at the start of `number`, or 0. */
static size_t grouped_length(const char *number, char mark)
{
    size_t length = strspn(number, DIGITS);
    if (length < 1 || length > 3 || number[0] == '0' || number[length] != mark)
        return 0;
    for (; number[length] == mark; length += 4)
        if (strspn(number + length + 1, DIGITS) != 3)
            return 0;
    return length;
}

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

static struct mark_use *use_of(struct notation *notation, char mark)
{
    return mark == '.' ? &notation->point : &notation->comma;
}

/* The decimal mark that a number implies, noting how sure that is. */
static char infer_mark(struct notation *notation, const char *number, uint64_t line)
{
    const char *first = strpbrk(number, ".,");
    if (!first)
        return '.';
    char mark = *first;
    if (strpbrk(first + 1, ".,")) {
        mark = other_mark(mark);
    } else if (grouped_length(number, mark)) {
        struct mark_use *use = use_of(notation, mark);
        if (!use->doubtful_line) {
            use->doubtful_line = line;
            memcpy(use->doubtful, number, strlen(number) + 1);
        }
        return mark;
    }
    use_of(notation, mark)->is_decimal = true;
    return mark;
}

bool notation_rewrite(struct notation *notation, const char *cell, uint64_t line,
                      char plain[NUMBER_SIZE])
{
    char number[NUMBER_SIZE];
    if (strlen(cell) >= NUMBER_SIZE)
        return false;
    close_up(cell, number);

    char decimal = notation->decimal_mark;
    if (!decimal)
        decimal = infer_mark(notation, number, line);
    char grouping = other_mark(decimal);
    size_t grouped = grouped_length(number, grouping);
    for (size_t i = 0; number[i]; i++) {
        if (number[i] != grouping)
            *plain++ = number[i] == decimal ? '.' : number[i];
        else if (i >= grouped)
            return false;
    }
    *plain = '\0';
    return true;
}

int notation_finish(const struct notation *notation, struct sheaf_ctx *ctx, const char *file,
                    char separator)
{
    const struct mark_use *point = &notation->point, *comma = &notation->comma, *unclear = NULL;
    bool commas_only = comma->is_decimal && !point->is_decimal;
    if (point->doubtful_line && commas_only) {
        unclear = point;
    } else if (comma->doubtful_line && !commas_only) {
        /* Spreadsheets separate with semicolons exactly where the comma is the decimal mark. */
        bool any_point = point->is_decimal || point->doubtful_line;
        if (separator == ';' && (comma->is_decimal || !any_point))
            sheaf_warn(ctx, "%s:%s: reading the comma in \"%s\" as a decimal mark", file,
                       sheaf_show_integer((int64_t)comma->doubtful_line).text, comma->doubtful);
        else
            unclear = comma;
    }
    if (!unclear)
        return 0;
    return sheaf_fail_at(ctx, file, unclear->doubtful_line,
                         "\"%s\" may be a fraction or thousands; name the decimal mark with "
                         "--from table,decimal=comma or decimal=point",
                         unclear->doubtful);
}

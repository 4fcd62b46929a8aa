/* Rows as CSV, in which no text can become a spreadsheet's formula. */
#include <sheaf/format.h>
#include <string.h>

static bool is_number(const struct sheaf_piece *piece)
{
    double value;
    return piece->is_last && strspn(piece->bytes, "+-.0123456789eE") == piece->length &&
           sheaf_parse_real(piece->bytes, &value);
}

/* Spreadsheets pass over blanks, and some take the full-width signs too. */
static bool may_be_formula(const struct sheaf_piece *piece)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    const char *start = piece->bytes, *end = start + piece->length;
    while (start < end && (unsigned char)*start <= ' ')
        start++;
    for (size_t i = 0; i < SHEAF_COUNT_OF(signs); i++)
        if (strncmp(start, signs[i], strlen(signs[i])) == 0)
            return !is_number(piece);
    return *piece->bytes == '\t' || *piece->bytes == '\r' || (start == end && !piece->is_last);
}

static void write_doubling_quotes(struct sheaf_output *out, const struct sheaf_piece *piece)
{
    const char *at = piece->bytes, *end = at + piece->length;
    for (const char *quote; (quote = memchr(at, '"', (size_t)(end - at))); at = quote + 1) {
        sheaf_output_write(out, at, (size_t)(quote + 1 - at));
        sheaf_output_text(out, "\"");
    }
    sheaf_output_write(out, at, (size_t)(end - at));
}

/* A semicolon or a tab separates cells to some readers. */
static int write_cell(struct sheaf_rows *rows, const struct sheaf_piece *piece,
                      struct sheaf_output *out)
{
    if (!piece)
        return -1;
    bool is_quoted = !piece->is_last || strcspn(piece->bytes, "\",;\t\r\n") < piece->length;
    sheaf_output_text(out, is_quoted ? "\"" : "");
    sheaf_output_text(out, may_be_formula(piece) ? "'" : "");
    do
        write_doubling_quotes(out, piece);
    while (!piece->is_last && (piece = rows->read(rows)));
    sheaf_output_text(out, is_quoted ? "\"" : "");
    return piece ? 0 : -1;
}

static int write_rows(struct sheaf_ctx *ctx, struct sheaf_rows *rows, struct sheaf_output *out)
{
    (void)ctx;
    int more = 1;
    for (bool is_header = true; more > 0; is_header = false, more = rows->next(rows)) {
        for (uint32_t column = 0; column < rows->columns; column++) {
            const char *text = rows->names[column];
            struct sheaf_piece name = {.bytes = text, .length = strlen(text), .is_last = true};
            if (write_cell(rows, is_header ? &name : rows->read(rows), out) < 0)
                return -1;
            sheaf_output_text(out, column + 1 < rows->columns ? "," : "\n");
        }
    }
    return more;
}

static const struct sheaf_format ops = {.write_rows = write_rows};
SHEAF_FORMAT(ops, .name = "csv", .summary = "Results as CSV, safe to open in a spreadsheet");

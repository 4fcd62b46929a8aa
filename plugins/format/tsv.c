/* Rows as TSV: always a line each, for cut and awk. */
#include <sheaf/format.h>
#include <string.h>

static void write_escaped(struct sheaf_output *out, const char *at, size_t length)
{
    static const char special[] = "\t\n\r\\", letters[] = "tnr\\0";
    for (const char *end = at + length; at < end; at++) {
        size_t plain = strcspn(at, special);
        sheaf_output_write(out, at, plain);
        if ((at += plain) == end)
            break;
        sheaf_output_printf(out, "\\%c", letters[strchr(special, *at) - special]);
    }
}

static int write_row(struct sheaf_rows *rows, struct sheaf_output *out)
{
    for (uint32_t column = 0; column < rows->columns;) {
        const struct sheaf_piece *piece = rows->read(rows);
        if (!piece)
            return -1;
        write_escaped(out, piece->bytes, piece->length);
        if (piece->is_last)
            sheaf_output_text(out, ++column < rows->columns ? "\t" : "\n");
    }
    return 0;
}

static int write_rows(struct sheaf_ctx *ctx, struct sheaf_rows *rows, struct sheaf_output *out)
{
    (void)ctx;
    for (uint32_t column = 0; column < rows->columns; column++) {
        write_escaped(out, rows->names[column], strlen(rows->names[column]));
        sheaf_output_text(out, column + 1 < rows->columns ? "\t" : "\n");
    }
    int more;
    while ((more = rows->next(rows)) > 0)
        if (write_row(rows, out) < 0)
            return -1;
    return more;
}

static const struct sheaf_format ops = {.write_rows = write_rows};
SHEAF_FORMAT(ops, .name = "tsv", .summary = "Results as TSV, with a line for each task");

#include "records.h"
#include <stdbool.h>
#include <string.h>

enum { FASTQ_LINES = 4 };

/* A line may be a whole chromosome, so only this is kept of it. */
struct line {
    int64_t offset, length;
    int first; /* EOF past the end */
};

static struct line read_line(FILE *file, int64_t *offset)
{
    struct line line = {*offset, 0, getc_unlocked(file)};
    int byte = line.first;
    for (; byte != EOF && byte != '\n'; byte = getc_unlocked(file), ++*offset)
        line.length += byte != '\r';
    *offset += byte == '\n';
    return line;
}

/* A line of qualities may start with @ too, but the second line after it never starts with +. */
static bool is_fastq(const struct line lines[FASTQ_LINES])
{
    return lines[0].first == '@' && lines[2].first == '+' && lines[1].length == lines[3].length;
}

enum record record_kind(FILE *file)
{
    struct line lines[FASTQ_LINES] = {0};
    int64_t offset = 0;
    int first;
    rewind(file);
    while ((first = getc_unlocked(file)) == '\n' || first == '\r')
        continue;
    if (first != '@')
        return first == '>' ? RECORD_FASTA : RECORD_LINE;
    ungetc(first, file);
    for (size_t i = 0; i < FASTQ_LINES; i++)
        lines[i] = read_line(file, &offset);
    return is_fastq(lines) ? RECORD_FASTQ : RECORD_LINE;
}

int64_t record_after(FILE *file, enum record kind, int64_t offset)
{
    if (fseeko(file, --offset, SEEK_SET) < 0)
        return -1;
    read_line(file, &offset);
    struct line lines[FASTQ_LINES] = {0}, *last = &lines[FASTQ_LINES - 1];
    while (last->first != EOF) {
        memmove(lines, lines + 1, (FASTQ_LINES - 1) * sizeof *lines);
        *last = read_line(file, &offset);
        if (kind == RECORD_FASTA ? last->first == '>' : is_fastq(lines))
            return kind == RECORD_FASTA ? last->offset : lines->offset;
    }
    return -1;
}

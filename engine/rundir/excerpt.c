#include "engine/rundir/excerpt.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first is far more than is shown, since a progress bar redraws one line many times. */
enum { LOOK_BACK = 256 << 10, LONGEST_LINE = 280, ESCAPE = 0x1B };

/* Text that is being drawn over itself. It never overtakes what is read. */
struct screen {
    char *text;
    size_t line, length; /* the start of the last line; the end of all */
    bool returned;       /* to the line's start, so that more text replaces it */
    unsigned long above; /* lines that the cursor has gone up, which more text replaces too */
};

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static size_t line_start(const char *text, size_t end)
{
    const char *newline = memrchr(text, '\n', end);
    return newline ? (size_t)(newline - text) + 1 : 0;
}

static void go_up(struct screen *screen, unsigned long lines)
{
    screen->returned |= screen->length == screen->line;
    screen->above += lines ? lines : 1;
}

static void erase_to_cursor(struct screen *screen)
{
    for (; screen->above > 0 && screen->line > 0; screen->above--) {
        screen->length = screen->line - 1;
        screen->line = line_start(screen->text, screen->length);
    }
    if (screen->returned)
        screen->length = screen->line;
    screen->above = 0;
}

static const char *skip_range(const char *at, char low, char high)
{
    while (*at >= low && *at <= high)
        at++;
    return at;
}

/* `at` follows an escape, in text that ends with a NUL. Returns the end of the sequence. */
static const char *obey_sequence(struct screen *screen, const char *at)
{
    if (*at == ']') { /* a title or a link, up to a bell or the next escape */
        at += strcspn(at, "\a\033\n");
        return at + (*at == '\a');
    }
    const char *final = *at == '[' ? skip_range(at + 1, ' ', '?') : skip_range(at, ' ', '/');
    if (*at == '[' && (*final == 'A' || *final == 'F'))
        go_up(screen, strtoul(at + 1, NULL, 10));
    if (*at == '[' && (*final == 'F' || *final == 'G' || (*final == 'K' && at[1] == '2')))
        screen->returned = true;
    return final + (*final >= '0' && *final <= '~');
}

static void draw(struct screen *screen, char byte)
{
    if (byte == '\r') {
        screen->returned = true;
    } else if (byte == '\b') {
        while (screen->length > screen->line && continues_character(screen->text[--screen->length]))
            continue;
    } else if (byte == '\n' && screen->above > 0) {
        screen->above--;
    } else if (byte != '\a') {
        if (byte != '\n')
            erase_to_cursor(screen);
        screen->returned = false;
        screen->text[screen->length++] = byte;
        if (byte == '\n')
            screen->line = screen->length;
    }
}

/* Returns the new length. */
static size_t clean_in_place(struct sheaf_text *raw)
{
    struct screen screen = {.text = raw->data};
    for (const char *at = raw->data; at < raw->data + raw->length;) {
        char byte = *at++;
        if (byte == ESCAPE)
            at = obey_sequence(&screen, at);
        else
            draw(&screen, byte);
    }
    return screen.length;
}

/* Either end of a long one may hold the error. */
static void add_line(struct sheaf_text *text, const char *line, size_t length)
{
    size_t head = length, tail = length;
    if (length > LONGEST_LINE) {
        for (head = LONGEST_LINE / 2; head > 0 && continues_character(line[head]);)
            head--;
        for (tail = length - LONGEST_LINE / 2; tail < length && continues_character(line[tail]);)
            tail++;
    }
    sheaf_text_add_bytes(text, line, head);
    sheaf_text_add(text, head < tail ? " ... " : "");
    sheaf_text_add_bytes(text, line + tail, length - tail);
    sheaf_text_add(text, "\n");
}

static bool is_blank(const char *line, size_t length)
{
    while (length > 0 && (line[length - 1] == ' ' || line[length - 1] == '\t'))
        length--;
    return length == 0;
}

/* Adds the last lines that are not blank. Returns whether there are more. */
static bool add_last_lines(struct sheaf_text *text, const char *all, size_t length, unsigned lines)
{
    size_t first = length + 1;
    bool has_more = false;
    for (size_t next = first; next > 0 && !has_more;) {
        size_t start = line_start(all, next - 1);
        if (!is_blank(all + start, next - 1 - start) && !(has_more = lines-- == 0))
            first = start;
        next = start;
    }
    for (size_t at = first, size; at < length; at += size + 1) {
        const char *newline = memchr(all + at, '\n', length - at);
        size = newline ? (size_t)(newline - all) - at : length - at;
        if (!is_blank(all + at, size))
            add_line(text, all + at, size);
    }
    return has_more;
}

/* Returns 1 if lines were left out. */
static int excerpt_stream(struct sheaf_ctx *ctx, struct output_reader *reader,
                          const struct result *result, int stream, unsigned lines,
                          struct sheaf_text *text)
{
    SHEAF_AUTOTEXT struct sheaf_text raw = {0};
    struct output_piece piece = {0};
    int has_earlier = output_seek_end(reader, result, stream, LOOK_BACK), found = has_earlier;
    while (found >= 0 && (found = output_next(reader, &piece)) > 0)
        sheaf_text_add_bytes(&raw, piece.bytes, piece.length);
    if (found < 0 || !sheaf_text_get(ctx, &raw))
        return -1;
    bool has_more = raw.length && add_last_lines(text, raw.data, clean_in_place(&raw), lines);
    return sheaf_text_get(ctx, text) ? has_more || has_earlier : -1;
}

static void add_stream(struct sheaf_text *text, const char *name, const struct sheaf_text *lines,
                       bool is_cut, bool has_other)
{
    if (lines->length == 0)
        return;
    if (is_cut || has_other)
        sheaf_text_printf(text, "(%s%s)\n", name, is_cut ? "; earlier lines left out" : "");
    sheaf_text_add_bytes(text, lines->data, lines->length);
}

int add_excerpt(struct sheaf_ctx *ctx, struct output_reader *reader, const struct result *result,
                unsigned lines, struct sheaf_text *text)
{
    SHEAF_AUTOTEXT struct sheaf_text errors = {0};
    SHEAF_AUTOTEXT struct sheaf_text output = {0};
    int errors_cut = excerpt_stream(ctx, reader, result, STDERR_FILENO, lines, &errors);
    int output_cut =
        errors_cut < 0 ? -1 : excerpt_stream(ctx, reader, result, STDOUT_FILENO, lines, &output);
    if (output_cut < 0)
        return -1;
    add_stream(text, "stderr", &errors, errors_cut, output.length);
    add_stream(text, "stdout", &output, output_cut, errors.length);
    return 0;
}

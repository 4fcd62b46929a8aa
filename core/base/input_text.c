/* Reading an input as lines of text. */
#include "core/base/input.h"
#include <string.h>

enum { SAMPLE_SIZE = 4096 };

int sheaf_input_expect_text(struct sheaf_input *in)
{
    if (in->line_end)
        return 0;
    const char *head;
    ssize_t got = sheaf_input_peek(in, SAMPLE_SIZE, &head);
    if (got < 0)
        return -1;
    size_t length = (size_t)got;
    if (length >= 2 && (memcmp(head, "\xFF\xFE", 2) == 0 || memcmp(head, "\xFE\xFF", 2) == 0))
        return sheaf_fail_at(in->ctx, in->name, 1, "the file is UTF-16; save it as UTF-8");
    if (memchr(head, '\0', length < SAMPLE_SIZE ? length : SAMPLE_SIZE))
        return sheaf_fail_at(in->ctx, in->name, 1,
                             "the file is binary or UTF-16, not text: it holds a NUL byte");
    /* A CR ends a line only in a file without LF; elsewhere it may be part of a command. */
    in->line_end = memchr(head, '\r', length) && !memchr(head, '\n', length) &&
                           memchr(head, '\r', length) != head + length - 1
                       ? '\r'
                       : '\n';
    if (length >= 3 && memcmp(head, "\xEF\xBB\xBF", 3) == 0)
        sheaf_input_skip(in, 3);
    return 0;
}

int sheaf_input_line(struct sheaf_input *in, char **line)
{
    if (sheaf_input_expect_text(in) < 0)
        return -1;
    const char *bytes, *end = NULL;
    size_t searched = 0;
    while (!end && searched <= SHEAF_MAX_LINE + 1) {
        ssize_t held = sheaf_input_peek(in, searched + 1, &bytes);
        if (held <= 0)
            return (int)held;
        if ((size_t)held == searched)
            break;
        end = memchr(bytes + searched, in->line_end, (size_t)held - searched);
        searched = (size_t)held;
    }
    size_t length = end ? (size_t)(end - bytes) : searched;
    *line = in->buffer + in->start;
    sheaf_input_skip(in, length + (end != NULL));
    in->line_number++;
    while (length && bytes[length - 1] == '\r')
        length--;
    if (length > SHEAF_MAX_LINE || (!end && !in->ended))
        return sheaf_fail_at(in->ctx, in->name, in->line_number,
                             "the line is longer than the limit of %s",
                             sheaf_show_size(SHEAF_MAX_LINE).text);
    if (memchr(bytes, '\0', length))
        return sheaf_fail_at(in->ctx, in->name, in->line_number,
                             "the file is binary or damaged: this line holds a NUL byte");
    (*line)[length] = '\0';
    return 1;
}

uint64_t sheaf_input_line_number(const struct sheaf_input *in)
{
    return in->line_number;
}

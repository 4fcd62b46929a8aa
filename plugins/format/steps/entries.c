#include "entries.h"
#include <string.h>

#define BLANKS " \t"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static int refuse(const struct entries *self, const char *cause)
{
    return sheaf_fail_at(self->ctx, sheaf_input_name(self->in), self->line, "%s", cause);
}

static int next_line(struct entries *self, char **line)
{
    *line = self->ahead;
    self->ahead = NULL;
    return *line ? 1 : sheaf_input_line(self->in, line);
}

static bool is_comment_or_blank(const char *line)
{
    line += strspn(line, BLANKS);
    return !*line || *line == '#' || *line == ';';
}

static int take_header(struct entries *self, char *line)
{
    char *end = strchr(line, ']');
    if (!end || !is_comment_or_blank(end + 1))
        return refuse(self, "a step begins with [NAME] on a line of its own");
    *end = '\0';
    sheaf_text_add(&self->name, sheaf_trim(line + 1));
    return 0;
}

/* Lines that are indented further than the key. */
static int take_continuation(struct entries *self, size_t indent)
{
    char *line;
    int more;
    for (uint64_t last = self->line; (more = sheaf_input_line(self->in, &line)) > 0;) {
        size_t own = strspn(line, BLANKS);
        if (own <= indent && !is_comment_or_blank(line)) {
            self->ahead = line;
            return 0;
        }
        if (own <= indent || !line[own])
            continue;
        for (; last < sheaf_input_line_number(self->in); last++)
            sheaf_text_add(&self->value, "\n");
        sheaf_text_add(&self->value, line);
        if (self->value.length > SHEAF_MAX_LINE)
            return sheaf_fail_at(self->ctx, sheaf_input_name(self->in), self->line,
                                 "the value is longer than the limit of %s",
                                 sheaf_show_size(SHEAF_MAX_LINE).text);
    }
    return more;
}

static int take_setting(struct entries *self, char *line, size_t indent)
{
    char *mark = line + strcspn(line, "=:");
    if (!*mark || mark == line)
        return refuse(
            self, "expected KEY = VALUE, [step] or # comment; indent a line to continue a value");
    *mark++ = '\0';
    sheaf_text_add(&self->name, sheaf_trim(line));
    sheaf_text_add(&self->value, mark + strspn(mark, BLANKS));
    return take_continuation(self, indent);
}

int entries_next(struct entries *entries)
{
    char *line;
    int more;
    while ((more = next_line(entries, &line)) > 0 && is_comment_or_blank(line))
        continue;
    if (more <= 0)
        return more;
    size_t indent = strspn(line, BLANKS);
    entries->line = sheaf_input_line_number(entries->in);
    entries->is_header = line[indent] == '[';
    sheaf_text_clear(&entries->name);
    sheaf_text_clear(&entries->value);
    int result = entries->is_header ? take_header(entries, line + indent)
                                    : take_setting(entries, line + indent, indent);
    bool is_whole = sheaf_text_get(entries->ctx, &entries->name) &&
                    sheaf_text_get(entries->ctx, &entries->value);
    return result < 0 || !is_whole ? -1 : 1;
}

void entries_free(struct entries *entries)
{
    sheaf_text_free(&entries->name);
    sheaf_text_free(&entries->value);
}

/* The line break before the first line that holds only this word, or NULL. */
static char *find_delimiter(char *body, const char *word, size_t length)
{
    for (; body; body = strchr(body + 1, '\n')) {
        const char *text = body + 1 + strspn(body + 1, BLANKS);
        if (strncmp(text, word, length) == 0 && (text[length] == '\n' || !text[length]))
            return body;
    }
    return NULL;
}

/* Returns where the delimiter's line now begins. */
static char *unindent(char *body, const char *last)
{
    size_t indent = strspn(last + 1, BLANKS);
    char *to = body;
    const char *from = body;
    while (from <= last) {
        size_t blanks = *from == '\n' ? strspn(from + 1, BLANKS) : 0;
        *to++ = *from++;
        from += blanks < indent ? blanks : indent;
    }
    return memmove(to, from, strlen(from) + 1);
}

void unindent_documents(char *command)
{
    enum { MOST_TRIED = 100 }; /* each may cost a pass over the rest */
    char *at = command;
    for (int tried = 0; tried < MOST_TRIED && (at = strstr(at, "<<")); tried++) {
        bool is_string = at[2] == '<';
        at += strspn(at, "<");
        bool strips_tabs = *at == '-';
        at += strspn(at, "-" BLANKS "'\"\\");
        size_t length = strspn(at, WORD_CHARACTERS);
        char *body = strchr(at, '\n');
        char *last = length && !is_string ? find_delimiter(body, at, length) : NULL;
        if (last && !(strips_tabs && strspn(last + 1, "\t") == strspn(last + 1, BLANKS)))
            at = unindent(body, last);
    }
}

#include "words.h"
#include <string.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

char *next_word(struct word_reader *reader)
{
    char *at = reader->at;
    while (is_blank(*at))
        at++;
    if (!*at)
        return NULL;

    bool pmc = reader->quoting == PMC_QUOTING;
    char *word = at;
    char *end = at;
    char quote = '\0';
    while (*at) {
        char c = *at++;
        if (c == '\\' && *at && (pmc || quote != '\'')) {
            *end++ = *at++;
        } else if (c != '\'' && c != '"') {
            if (!quote && is_blank(c))
                break;
            *end++ = c;
        } else if (!quote) {
            quote = c;
        } else if (pmc || c == quote) {
            quote = '\0';
            if (pmc)
                break;
        } else {
            *end++ = c;
        }
    }
    *end = '\0';
    reader->at = at;
    reader->unclosed |= quote != '\0';
    return word;
}

/* Whether the text is words that need no quotes, with single spaces between them. Most is. */
static bool is_plain_line(const char *text)
{
    char previous = ' ';
    for (char c; (c = *text); text++, previous = c) {
        bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '+' && c <= ':') ||
                     c == '_'; /* the third range is + , - . / the digits and : */
        if (!plain && (c != ' ' || previous == ' '))
            return false;
    }
    return previous != ' ';
}

void add_remaining_words(struct word_reader *reader, struct sheaf_text *command)
{
    if (is_plain_line(reader->at)) {
        if (command->length > 0)
            sheaf_text_add_bytes(command, " ", 1);
        sheaf_text_add(command, reader->at);
        return;
    }
    for (const char *word; (word = next_word(reader));) {
        if (command->length > 0)
            sheaf_text_add_bytes(command, " ", 1);
        sheaf_text_add_word(command, word);
    }
}

bool is_alphanumeric(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

bool is_plain_character(char c)
{
    return is_alphanumeric(c) || (c && strchr("_-./,:+@=%", c));
}

bool is_plain_word(const char *word)
{
    const char *end = word;
    while (is_plain_character(*end))
        end++;
    return end > word && !*end;
}

const char *next_string(const char *string)
{
    return string + strlen(string) + 1;
}

void add_string(struct sheaf_text *series, const char *string)
{
    sheaf_text_add_bytes(series, string, strlen(string) + 1);
}

bool take_strings(const struct sheaf_text *series, size_t *offset, const char **strings,
                  size_t count)
{
    if (*offset >= series->length)
        return false;
    for (size_t i = 0; i < count; i++) {
        strings[i] = series->data + *offset;
        *offset += strlen(strings[i]) + 1;
    }
    return true;
}

void read_annotation(struct annotation *annotation, char *comment)
{
    char *field[5];
    char *rest = NULL;
    for (size_t i = 0; i < 5; i++)
        field[i] = strtok_r(i == 0 ? comment : NULL, " \t", &rest);
    int64_t number;
    if (!field[3] || field[4] || strcmp(field[0], "#@") != 0 ||
        !sheaf_parse_integer(field[1], &number))
        return;
    annotation_clear(annotation);
    sheaf_text_add(&annotation->kind, field[2]);
    sheaf_text_add(&annotation->id, field[3]);
}

void annotation_clear(struct annotation *annotation)
{
    sheaf_text_clear(&annotation->kind);
    sheaf_text_clear(&annotation->id);
}

void annotation_free(struct annotation *annotation)
{
    sheaf_text_free(&annotation->kind);
    sheaf_text_free(&annotation->id);
}

const char *first_statement(const char *head)
{
    for (;;) {
        head += strspn(head, " \t\r\n");
        if (*head != '#')
            return head;
        head += strcspn(head, "\r\n");
    }
}

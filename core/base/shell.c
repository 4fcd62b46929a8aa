/* The part of the shell's syntax that is only words. */
#include "core/base/shell.h"
#include <string.h>

/* Bytes that mean nothing to a shell anywhere in a word. */
static bool is_plain(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           (c && strchr("_-./,:+@", c));
}

void sheaf_text_add_word(struct sheaf_text *text, const char *word)
{
    const char *end = word;
    while (is_plain(*end))
        end++;
    if (end > word && !*end) {
        sheaf_text_add(text, word);
        return;
    }
    sheaf_text_add(text, "'");
    for (; (end = strchr(word, '\'')); word = end + 1) {
        sheaf_text_add_bytes(text, word, (size_t)(end - word));
        sheaf_text_add(text, "'\\''");
    }
    sheaf_text_add(text, word);
    sheaf_text_add(text, "'");
}

const char *shell_add_literal(const char *at, const char *ends, bool first_word,
                              struct sheaf_text *words)
{
    while (!strchr(ends, *at)) {
        const char *start = at;
        size_t length = 0;
        if (*at == '\'' || *at == '"') {
            length = strcspn(++start, *at == '"' ? "\"$`\\" : "'");
            if (start[length] != *at)
                return NULL;
            at = start + length + 1;
        } else if (*at == '\\' && at[1] && at[1] != '\n') {
            start++;
            length = 1;
            at += 2;
        } else {
            /* In the first word, = makes an assignment and % names a job. */
            while (is_plain(*at) || (unsigned char)*at >= 0x80 ||
                   (!first_word && (*at == '=' || *at == '%')))
                at++;
            length = (size_t)(at - start);
            if (length == 0)
                return NULL;
        }
        sheaf_text_add_bytes(words, start, length);
    }
    sheaf_text_add_bytes(words, "", 1);
    return at;
}

static size_t split_words(const char *at, bool assignments, struct sheaf_text *words)
{
    size_t count = 0, length_before = words->length;
    for (; *(at += strspn(at, " \t")); count++) {
        size_t start = words->length;
        at = shell_add_literal(at, " \t", count == 0 && !assignments, words);
        const char *word = words->failed || !at ? "" : words->data + start;
        if (!at || (assignments && (*word == '=' || !strchr(word, '=')))) {
            words->length = length_before;
            sheaf_text_add(words, "");
            return 0;
        }
    }
    return count;
}

size_t sheaf_command_words(const char *command, struct sheaf_text *words)
{
    return split_words(command, false, words);
}

size_t sheaf_assignment_words(const char *text, struct sheaf_text *words)
{
    return split_words(text, true, words);
}

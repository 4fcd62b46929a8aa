#include "path_words.h"
#include <string.h>

#define BLANKS " \t\n"

/* A column's name may hold a blank, so what is in braces stays together. */
static size_t braced_length(const char *at)
{
    size_t length = *at == '{' ? strcspn(at + 1, "{}\n") + 1 : 0;
    return length && at[length] == '}' ? length + 1 : 1;
}

bool split_path_words(const char *text, struct sheaf_text *words)
{
    for (const char *at = text; *(at += strspn(at, BLANKS));) {
        if (*at == '#' || (at[0] == '\\' && at[1] == '\n')) {
            at += strcspn(at, "\n");
            continue;
        }
        char quote = '\0';
        for (size_t length; *at && (quote || !strchr(BLANKS, *at)); at += length) {
            length = 1;
            if (quote ? *at == quote : *at == '\'' || *at == '"') {
                quote = quote ? '\0' : *at;
                continue;
            }
            if (*at == '\\' && !quote && at[1])
                at++;
            else if (!quote)
                length = braced_length(at);
            sheaf_text_add_bytes(words, at, length);
        }
        sheaf_text_add_bytes(words, "", 1);
        if (quote)
            return false;
    }
    return true;
}

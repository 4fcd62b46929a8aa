/* Here-documents. */
#include "engine/plan/template/scanner.h"
#include <string.h>

/* Adds the word at hand, less its quotes, to `word`. Returns whether it had any. */
static bool unquote_word(struct scanner *scanner, struct sheaf_text *word)
{
    bool quoted = false;
    for (char quote = 0; scanner->at < scanner->end; scanner->at++) {
        char c = *scanner->at;
        if (!quote && strchr(" \t\n;&|()<>", c))
            break;
        /* Rare in a delimiter, and each has rules of its own. */
        scanner->lost |= strchr(quote ? "$`\n\\" : "$`{", c) != NULL;
        bool opens = !quote && (c == '\'' || c == '"'), closes = quote && c == quote;
        if (opens || closes) {
            quote = opens ? c : 0;
            quoted = true;
            continue;
        }
        if (!quote && c == '\\' && scanner->at + 1 < scanner->end) {
            scanner->lost |= *++scanner->at == '\n';
            quoted = true;
        }
        sheaf_text_add_bytes(word, scanner->at, 1);
    }
    return quoted;
}

void scan_delimiter(struct scanner *scanner, struct surroundings around,
                    struct documents *documents)
{
    scanner->at += 2;
    around.strips_tabs = *scanner->at == '-';
    scanner->at += around.strips_tabs;
    scanner->at += strspn(scanner->at, " \t");

    SHEAF_AUTOTEXT struct sheaf_text word = {0};
    around.quoting = unquote_word(scanner, &word) ? QUOTING_VERBATIM : QUOTING_DOUBLE;
    if (around.quoting == QUOTING_VERBATIM && around.by_variable)
        around.accepts = ACCEPTS_PLAIN;
    around.by_variable = around.half_quoted = true;

    struct pattern *pattern = scanner->pattern;
    const char *delimiter = sheaf_text_get(scanner->ctx, &word);
    if (!pattern->delimiters)
        pattern->delimiters = sheaf_names_new(scanner->ctx);
    if (!delimiter || !pattern->delimiters ||
        (around.delimiter = sheaf_names_add(pattern->delimiters, delimiter, word.length)) ==
            SHEAF_NONE)
        scanner->failed = true;
    else if (documents->count == MOST_DOCUMENTS)
        scanner->lost = true;
    else
        documents->waiting[documents->count++] = around;
}

static const char *next_line(const struct scanner *scanner, const char *line)
{
    const char *end = memchr(line, '\n', (size_t)(scanner->end - line));
    return end ? end + 1 : scanner->end;
}

/* The line that holds the delimiter, or else the end of the text. */
static const char *find_body_end(struct scanner *scanner, const struct surroundings *around)
{
    const char *delimiter = sheaf_names_text(scanner->pattern->delimiters, around->delimiter);
    size_t length = strlen(delimiter);
    const char *line = scanner->at;
    for (; line < scanner->end; line = next_line(scanner, line)) {
        const char *word = line + (around->strips_tabs ? strspn(line, "\t") : 0);
        if (strncmp(word, delimiter, length) != 0)
            continue;
        bool continues = line > scanner->at + 1 && line[-2] == '\\';
        scanner->lost |= word[length] == ')' || continues;
        if (word[length] == '\n' || word[length] == '\0')
            break;
    }
    return line;
}

void scan_documents(struct scanner *scanner, struct documents *documents)
{
    const char *end = scanner->end;
    for (size_t i = 0; i < documents->count; i++) {
        const char *body_end = find_body_end(scanner, &documents->waiting[i]);
        scanner->end = body_end;
        while (scanner->at < body_end)
            scan_piece(scanner, documents->waiting[i]);
        scanner->end = end;
        scanner->at = next_line(scanner, body_end);
    }
    documents->count = 0;
}

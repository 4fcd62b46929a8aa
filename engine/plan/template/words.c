/* The pieces of a word: quotes, expansions and placeholders. */
#include "engine/plan/template/scanner.h"
#include <sheaf/stream.h>
#include <string.h>

bool scan_placeholder(struct scanner *scanner, struct surroundings around)
{
    const char *at = scanner->at;
    struct hole hole = {.start = (size_t)(at - scanner->text), .around = around};
    if (*at != '{' || (hole.start > 0 && at[-1] == '$'))
        return false;
    size_t length = placeholder_parse(scanner->vocabulary, at, &hole.placeholder);
    if (length == 0 || at + length > scanner->end)
        return false;

    hole.end = hole.start + length;
    hole.around.by_variable |= scanner->wary;
    hole.joins = hole.placeholder.spread != ONE_VALUE && hole.around.by_variable;
    hole.around.delicate |= at == scanner->name_end;
    hole.around.in_sequence &= at != scanner->name_end;
    if (scanner->lost && around.accepts == ACCEPTS_ANY)
        hole.around.accepts = ACCEPTS_PLAIN;
    scanner->at += length;

    struct pattern *pattern = scanner->pattern;
    if (SHEAF_RESERVE(scanner->ctx, pattern->holes, pattern->capacity, pattern->count + 1) < 0)
        scanner->failed = true;
    else
        pattern->holes[pattern->count++] = hole;
    return true;
}

/* From the character after an opening quote or brace. */
static void scan_until(struct scanner *scanner, struct surroundings around, char closer)
{
    while (scanner->at < scanner->end && *scanner->at != closer)
        scan_piece(scanner, around);
    if (scanner->at < scanner->end)
        scanner->at++;
}

static void scan_quoted(struct scanner *scanner, struct surroundings around, enum quoting quoting)
{
    char quote = *scanner->at++;
    around.quoting = quoting;
    around.delicate = around.in_sequence = false;
    scan_until(scanner, around, quote);
}

void scan_arithmetic(struct scanner *scanner, struct surroundings around)
{
    char opener = *scanner->at, closer = opener == '(' ? ')' : ']';
    around.quoting = QUOTING_DOUBLE;
    around.accepts = ACCEPTS_INTEGER;
    around.by_variable = true;
    size_t open = 0;
    do {
        open += *scanner->at == opener;
        open -= *scanner->at == closer;
        /* It may be a subshell within a subshell after all, where these hide brackets. */
        scanner->lost |= *scanner->at == '\'';
        scanner->wary |= *scanner->at == '"' || *scanner->at == '#';
        scan_piece(scanner, around);
    } while (open > 0 && scanner->at < scanner->end);
}

/* Whether text up to a single quote reads the same if that quote turns out not to count. */
static bool is_inert(const char *text)
{
    size_t length = strcspn(text, "'\"`${}");
    return text[length] == '\'' && (length == 0 || text[length - 1] != '\\');
}

/* From the "{" of ${name...}. */
static void scan_parameter(struct scanner *scanner, struct surroundings around)
{
    const char *name = ++scanner->at;
    size_t length = strspn(name, NAME_CHARACTERS);
    const char *action = name + (length == 0 && (*name == '@' || *name == '*') ? 1 : length);
    bool takes_word = action > name && (strspn(action, "-=?+#%/^,") > 0 ||
                                        (*action == ':' && strspn(action + 1, "-=?+") > 0));
    if (!takes_word) /* a subscript, an offset or a length */
        around.accepts = ACCEPTS_INTEGER;
    around.by_variable = true;
    around.half_quoted |= around.quoting == QUOTING_DOUBLE;

    /* Double quotes nest here even within double quotes, but shells differ over single ones. */
    around.quoting = QUOTING_NONE;
    while (scanner->at < scanner->end && *scanner->at != '}') {
        if (strncmp(scanner->at, "$'", 2) == 0)
            scanner->lost |= !is_inert(scanner->at + 2);
        else if (*scanner->at == '\'' && around.half_quoted)
            scanner->lost |= !is_inert(scanner->at + 1);
        scanner->wary |= around.half_quoted && *scanner->at == '"';
        scan_piece(scanner, around);
    }
    if (scanner->at < scanner->end)
        scanner->at++;
}

/* What a command prints is not the template's affair, so inside one any value is welcome again. */
static struct surroundings command_setting(struct surroundings outer)
{
    return (struct surroundings){.by_variable = outer.by_variable};
}

static void scan_dollar(struct scanner *scanner, struct surroundings around)
{
    const char *next = ++scanner->at;
    if (next == scanner->end)
        return;
    if (next[0] == '[' || (next[0] == '(' && next[1] == '(')) {
        scan_arithmetic(scanner, around);
    } else if (*next == '(') {
        scanner->at++;
        scan_commands(scanner, command_setting(around), true);
    } else if (*next == '{') {
        scan_parameter(scanner, around);
    } else if (*next == '\'' && around.quoting == QUOTING_NONE) {
        scan_quoted(scanner, around, QUOTING_DOLLAR);
    } else {
        scanner->at += *next == '$' || *next == '#' ? 1 : strspn(next, NAME_CHARACTERS);
        scanner->name_end = scanner->at;
        scanner->lost |= strncmp(next, "\\\n", 2) == 0;
    }
}

/* The length in backquoted text of what becomes one character of the command. */
static size_t backquoted_length(const char *text, bool in_double_quotes)
{
    const char *escapable = in_double_quotes ? "\\`$\"" : "\\`$";
    return text[0] == '\\' && text[1] && strchr(escapable, text[1]) ? 2 : 1;
}

/* Holes from `first` on were found in the unescaped command; this finds them in `raw`. */
static void relocate_holes(struct scanner *scanner, size_t first, const char *raw, bool quoted)
{
    size_t offset = 0;
    for (size_t i = first; i < scanner->pattern->count; i++) {
        struct hole *hole = &scanner->pattern->holes[i];
        bool escaped = false; /* by a backslash that only the brace kept from acting */
        for (; offset < hole->start; offset++) {
            escaped = *raw == '\\' && backquoted_length(raw, quoted) == 1;
            raw += backquoted_length(raw, quoted);
        }
        if (escaped && hole->around.accepts == ACCEPTS_ANY)
            hole->around.accepts = ACCEPTS_PLAIN;
        hole->start = (size_t)(raw - scanner->text);
        for (; offset < hole->end; offset++)
            raw += backquoted_length(raw, quoted);
        hole->end = (size_t)(raw - scanner->text);
    }
}

static void scan_backquotes(struct scanner *scanner, struct surroundings around)
{
    bool quoted = around.quoting == QUOTING_DOUBLE;
    const char *raw = ++scanner->at;
    SHEAF_AUTOTEXT struct sheaf_text command = {0};
    while (scanner->at < scanner->end && *scanner->at != '`') {
        size_t length = backquoted_length(scanner->at, quoted);
        scanner->lost |= around.half_quoted && strncmp(scanner->at, "\\\"", 2) == 0;
        scanner->at += length;
        sheaf_text_add_bytes(&command, scanner->at - 1, 1);
    }
    if (scanner->at < scanner->end)
        scanner->at++;

    struct scanner inner = *scanner;
    if (!(inner.text = inner.at = sheaf_text_get(scanner->ctx, &command))) {
        scanner->failed = true;
        return;
    }
    inner.end = inner.text + command.length;
    /* bash's search for {a,b} loses track of quotes that nest this way. */
    scanner->wary |= quoted && strchr(inner.text, '"');
    size_t first = scanner->pattern->count;
    scan_commands(&inner, (struct surroundings){.by_variable = true}, false);
    relocate_holes(scanner, first, raw, quoted);
    scanner->failed = inner.failed;
}

static void scan_backslash(struct scanner *scanner)
{
    bool after_name = scanner->at == scanner->name_end;
    if (++scanner->at < scanner->end && *scanner->at++ == '\n' && after_name)
        scanner->name_end = scanner->at;
}

void scan_piece(struct scanner *scanner, struct surroundings around)
{
    if (scan_placeholder(scanner, around))
        return;
    bool bare = around.quoting == QUOTING_NONE;
    bool expands = (bare || around.quoting == QUOTING_DOUBLE) && scanner->depth < SHEAF_MAX_DEPTH;
    scanner->lost |= scanner->depth >= SHEAF_MAX_DEPTH;

    char c = *scanner->at;
    scanner->depth++;
    if (c == '\\' && (expands || around.quoting == QUOTING_DOLLAR))
        scan_backslash(scanner);
    else if (c == '$' && expands)
        scan_dollar(scanner, around);
    else if (c == '`' && expands)
        scan_backquotes(scanner, around);
    else if ((c == '\'' || c == '"') && bare && expands)
        scan_quoted(scanner, around, c == '"' ? QUOTING_DOUBLE : QUOTING_SINGLE);
    else
        scanner->at++;
    scanner->depth--;
}

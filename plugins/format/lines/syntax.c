/* Where the grammar is in doubt, this takes the command to be whole, and the shell has the say. */
#include "syntax.h"
#include <string.h>

#define WORD_ENDS " \t;&|()<>"
#define BEFORE_COMMANDS " if then elif else fi while until do done esac { } ! time -p coproc "

static enum nest innermost(const struct syntax *self)
{
    return self->depth ? self->nests[self->depth - 1] : IN_NOTHING;
}

static void enter(struct syntax *self, enum nest nest)
{
    self->is_too_deep |= self->depth == sizeof self->nests;
    if (!self->is_too_deep)
        self->nests[self->depth++] = (unsigned char)nest;
}

static void leave(struct syntax *self, enum nest nest)
{
    self->depth -= innermost(self) == nest;
}

static void replace(struct syntax *self, enum nest nest)
{
    self->nests[self->depth - 1] = (unsigned char)nest;
}

static void expect_command(struct syntax *self)
{
    self->past_command = self->in_word = false;
}

/* Each scan_ function consumes at least one byte, and returns what follows. */

static const char *scan_backslash(struct syntax *self, const char *at)
{
    self->is_spliced = !at[1];
    return at + (at[1] ? 2 : 1);
}

static const char *scan_dollar(struct syntax *self, const char *at)
{
    if (at[1] == '(' && at[2] == '(') {
        enter(self, IN_PARENTHESES);
    } else if (at[1] == '(') {
        enter(self, IN_SUBSTITUTION);
        expect_command(self);
    } else if (at[1] == '{' || at[1] == '[') {
        enter(self, at[1] == '{' ? IN_PARAMETER : IN_BRACKETS);
    } else if (at[1] == '\'' && innermost(self) != IN_DOUBLE_QUOTES) {
        enter(self, IN_DOLLAR_QUOTES);
    } else if (at[1] != '$' && at[1] != '#') {
        return at + 1;
    }
    return at + 2;
}

/* Of a word, outside quotes or within double ones. */
static const char *scan_piece(struct syntax *self, const char *at)
{
    if (*at == '\\')
        return scan_backslash(self, at);
    if (*at == '$')
        return scan_dollar(self, at);
    if (*at == '`')
        enter(self, IN_BACKQUOTES);
    else if (*at == '"')
        enter(self, IN_DOUBLE_QUOTES);
    else if (*at == '\'' && innermost(self) != IN_DOUBLE_QUOTES)
        enter(self, IN_SINGLE_QUOTES);
    return at + 1;
}

static const char *scan_nested(struct syntax *self, const char *at)
{
    static const char closers[] = {
        [IN_SINGLE_QUOTES] = '\'', [IN_DOLLAR_QUOTES] = '\'', [IN_BACKQUOTES] = '`',
        [IN_DOUBLE_QUOTES] = '"',  [IN_PARAMETER] = '}',      [IN_BRACKETS] = ']',
        [IN_ARRAY] = ')',          [IN_PARENTHESES] = ')'};
    enum nest nest = innermost(self);
    if (nest == IN_ARRAY) {
        if (*at == '#' && !self->in_word)
            return at + strlen(at);
        self->in_word = *at != ' ' && *at != '\t';
    }
    if (*at == closers[nest])
        self->depth--;
    else if (nest >= IN_ARRAY && *at == '(')
        enter(self, IN_PARENTHESES);
    else if (nest >= IN_DOUBLE_QUOTES)
        return scan_piece(self, at);
    else if (nest != IN_SINGLE_QUOTES && *at == '\\')
        return scan_backslash(self, at);
    return at + 1;
}

static bool is_among(const char *word, size_t length, const char *list)
{
    for (const char *at = list; (at = strchr(at + 1, *word));)
        if (at[-1] == ' ' && strncmp(at, word, length) == 0 && at[length] == ' ')
            return true;
    return false;
}

static bool is_keyword(const char *word, size_t length)
{
    return length > 0 && is_among(word, length, BEFORE_COMMANDS "for select function case [[ ");
}

/* Returns whether a command may follow it at once. */
static bool take_keyword(struct syntax *self, const char *word, size_t length)
{
    static const struct {
        const char *openers, *closers;
        enum nest nest;
    } compounds[] = {{" if ", " fi ", IN_IF},
                     {" while until for select ", " done ", IN_LOOP},
                     {" { ", " } ", IN_GROUP},
                     {" [[ ", " ", IN_TEST},
                     {" case ", " esac ", IN_CASE}};
    if (!is_keyword(word, length))
        return false;
    for (size_t i = 0; i < SHEAF_COUNT_OF(compounds); i++) {
        if (is_among(word, length, compounds[i].openers))
            enter(self, compounds[i].nest == IN_CASE ? IN_PATTERNS : compounds[i].nest);
        else if (is_among(word, length, compounds[i].closers))
            leave(self, compounds[i].nest);
    }
    self->expects_name = is_among(word, length, " function for select ");
    return self->expects_name || is_among(word, length, BEFORE_COMMANDS);
}

static const char *scan_word(struct syntax *self, const char *at)
{
    size_t length = self->in_word ? 0 : strcspn(at, WORD_ENDS);
    bool is_name = self->expects_name;
    self->dangles = is_name; /* a body follows */
    self->expects_name = false;
    if (innermost(self) == IN_TEST) {
        if (length > 0 && is_among(at, length, " ]] ")) {
            self->depth--;
            expect_command(self);
            return at + length;
        }
    } else if (length > 0 && innermost(self) == IN_PATTERNS) {
        if (is_among(at, length, " esac ")) {
            self->depth--;
            expect_command(self);
            return at + length;
        }
    } else if (length > 0 && !self->past_command && (is_name || take_keyword(self, at, length))) {
        return at + length;
    }
    self->past_command = self->in_word = true;
    size_t plain = strcspn(at, WORD_ENDS "\\$`\"'");
    return plain ? at + plain : scan_piece(self, at);
}

static const char *scan_document_word(struct syntax *self, const char *at)
{
    sheaf_text_add(&self->documents, *at == '-' ? "-" : " ");
    at += *at == '-';
    at += strspn(at, " \t");
    sheaf_text_add(&self->documents, strcspn(at, "'\"\\") < strcspn(at, WORD_ENDS) ? "'" : " ");
    for (char quote = '\0'; *at && (quote || !strchr(WORD_ENDS, *at)); at++) {
        if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = quote ? '\0' : *at;
        else
            sheaf_text_add_bytes(&self->documents, at += !quote && *at == '\\' && at[1], 1);
    }
    sheaf_text_add_bytes(&self->documents, "", 1);
    return at;
}

static const char *scan_redirection(struct syntax *self, const char *at)
{
    size_t length = strspn(at, "<>");
    self->past_command = true;
    self->in_word = self->dangles = false;
    if (at[length] == '(') {
        enter(self, IN_SUBSTITUTION);
        expect_command(self);
        return at + length + 1;
    }
    if (length == 2 && at[0] == '<' && at[1] == '<')
        return scan_document_word(self, at + 2);
    return at + length + (at[length] == '&' || at[length] == '|');
}

static const char *scan_opening(struct syntax *self, const char *at)
{
    const char *next = at + 1 + strspn(at + 1, " \t");
    bool was_word = self->in_word;
    self->dangles = *next == ')' && !(was_word && at[-1] == '=');
    if (self->dangles) { /* a function's body follows */
        expect_command(self);
        return next + 1;
    }
    if (innermost(self) == IN_PATTERNS && !was_word)
        return at + 1;
    if (was_word && at[-1] == '=' && innermost(self) != IN_TEST) {
        enter(self, IN_ARRAY);
        self->in_word = false;
    } else {
        enter(self, self->past_command || at[1] == '(' ? IN_PARENTHESES : IN_SUBSHELL);
    }
    self->expects_name = false;
    return at + 1;
}

static const char *scan_closing(struct syntax *self, const char *at)
{
    enum nest nest = innermost(self);
    if (nest == IN_PATTERNS)
        replace(self, IN_CASE);
    else if (nest == IN_SUBSHELL || nest == IN_SUBSTITUTION)
        self->depth--;
    self->past_command = self->in_word = nest == IN_SUBSTITUTION;
    self->dangles = false;
    return at + 1;
}

static const char *scan_operator(struct syntax *self, const char *at)
{
    size_t length = strspn(at, ";&|");
    if (innermost(self) == IN_CASE && *at == ';' && length > 1)
        replace(self, IN_PATTERNS);
    self->dangles = *at == '|' || (*at == '&' && length == 2);
    self->expects_name = false;
    expect_command(self);
    return at + length;
}

static const char *scan(struct syntax *self, const char *at)
{
    if (innermost(self) != IN_NOTHING && innermost(self) <= IN_PARENTHESES)
        return scan_nested(self, at);
    if (*at == '#' && !self->in_word)
        return at + strlen(at);
    switch (*at) {
    case ' ':
    case '\t':
        self->in_word = false;
        return at + 1;
    case '<':
    case '>':
        return scan_redirection(self, at);
    case '(':
        return scan_opening(self, at);
    case ')':
        return scan_closing(self, at);
    case ';':
    case '&':
    case '|':
        return scan_operator(self, at);
    default:
        return *at == '\\' && !at[1] ? scan_backslash(self, at) : scan_word(self, at);
    }
}

static void take_document_line(struct syntax *self, const char *line)
{
    const char *last = self->documents.data + self->document;
    if (!self->document_line_goes_on &&
        strcmp(last + 2, line + (*last == '-' ? strspn(line, "\t") : 0)) == 0)
        self->document += strlen(last) + 1;
    size_t length = strlen(line), backslashes = 0;
    while (backslashes < length && line[length - 1 - backslashes] == '\\')
        backslashes++;
    self->document_line_goes_on = last[1] == ' ' && backslashes % 2;
}

bool syntax_is_in_quotes(const struct syntax *syntax)
{
    return innermost(syntax) != IN_NOTHING && innermost(syntax) <= IN_DOUBLE_QUOTES;
}

static const char *what_is_open(const struct syntax *self)
{
    static const char *const nests[] = {
        [IN_PARAMETER] = "a ${ is never closed",  [IN_BRACKETS] = "a $[ is never closed",
        [IN_ARRAY] = "a ( is never closed",       [IN_TEST] = "a [[ has no ]]",
        [IN_PARENTHESES] = "a ( is never closed", [IN_SUBSTITUTION] = "a ( is never closed",
        [IN_SUBSHELL] = "a ( is never closed",    [IN_GROUP] = "a { has no }",
        [IN_IF] = "an \"if\" has no \"fi\"",      [IN_LOOP] = "a loop has no \"done\"",
        [IN_PATTERNS] = "a case has no \"esac\"", [IN_CASE] = "a case has no \"esac\""};
    if (self->in_document)
        return "a here-document has no last line";
    if (syntax_is_in_quotes(self))
        return "a quote is never closed";
    if (self->is_spliced)
        return "it ends in a backslash";
    return self->dangles ? "nothing follows its last operator" : nests[innermost(self)];
}

bool syntax_is_plain(const char *line)
{
    return !strpbrk(line, ";&|(<\\$`\"'") && !is_keyword(line, strcspn(line, WORD_ENDS));
}

const char *syntax_add_line(struct syntax *syntax, const char *line)
{
    syntax->is_spliced = false;
    if (syntax->in_document)
        take_document_line(syntax, line);
    else
        for (const char *at = line; *at && !syntax->is_too_deep;)
            at = scan(syntax, at);
    if (!syntax->is_spliced && innermost(syntax) == IN_ARRAY)
        syntax->in_word = false;
    if (!syntax->is_spliced &&
        (innermost(syntax) == IN_NOTHING || innermost(syntax) > IN_PARENTHESES)) {
        syntax->in_document =
            !syntax->documents.failed && syntax->document < syntax->documents.length;
        expect_command(syntax);
    }
    const char *open = syntax->is_too_deep ? NULL : what_is_open(syntax);
    if (!open) {
        sheaf_text_clear(&syntax->documents);
        *syntax = (struct syntax){.documents = syntax->documents};
    }
    return open;
}

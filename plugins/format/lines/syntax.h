/* Enough of the shell's grammar to tell whether a command goes on to the next line. */
#ifndef LINES_SYNTAX_H
#define LINES_SYNTAX_H

#include <sheaf/text.h>

/* What has been opened and not yet closed. */
enum nest {
    IN_NOTHING,
    IN_SINGLE_QUOTES,
    IN_DOLLAR_QUOTES,
    IN_BACKQUOTES,
    IN_DOUBLE_QUOTES,
    IN_PARAMETER,    /* ${...} */
    IN_BRACKETS,     /* $[...] */
    IN_ARRAY,        /* name=(...) */
    IN_PARENTHESES,  /* that hold no commands: arithmetic or a pattern */
    IN_SUBSTITUTION, /* $(...), <(...) */
    IN_SUBSHELL,
    IN_GROUP,
    IN_TEST, /* [[...]] */
    IN_IF,
    IN_LOOP,
    IN_PATTERNS, /* of a case */
    IN_CASE,
};

/* Start from zeroes, and free `documents`. It serves for command after command. */
struct syntax {
    unsigned char nests[100];
    size_t depth;
    bool is_too_deep;
    bool past_command; /* so that no word is a keyword */
    bool expects_name; /* a function's, or a loop's variable */
    bool in_word, dangles, is_spliced;
    /* For each here-document to come: '-' if it strips tabs or else ' ', a quote if it is quoted
     * or else ' ', its last line, a NUL. */
    struct sheaf_text documents;
    size_t document; /* where the one at hand is in those */
    bool in_document, document_line_goes_on;
};

/* Takes in a line. Returns NULL if that completes the command, or else what is still open. */
const char *syntax_add_line(struct syntax *syntax, const char *line);
bool syntax_is_in_quotes(const struct syntax *syntax);
/* A quick test of a line that begins a command, with no blank before it. If true, it is whole. */
bool syntax_is_plain(const char *line);

#endif

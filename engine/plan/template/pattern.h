/* A shell command with holes in it, and how to put a value in each so that it stays literal.
 *
 * Most holes take their value in place, escaped for the quotes around them. Where shells disagree
 * about escaping (backquotes, ${x:-...}, here-documents) the value is assigned to a variable in
 * front of the command, and the hole names that. Where the shell evaluates even a variable's text
 * (arithmetic), only harmless values are accepted. */
#ifndef ENGINE_PLAN_TEMPLATE_PATTERN_H
#define ENGINE_PLAN_TEMPLATE_PATTERN_H

#include "engine/plan/template/placeholder.h"

enum quoting {
    QUOTING_NONE,
    QUOTING_SINGLE,
    QUOTING_DOUBLE,   /* or a here-document that expands */
    QUOTING_DOLLAR,   /* $'...' */
    QUOTING_VERBATIM, /* a here-document that does not expand */
};

/* Each accepts fewer values than the one before. */
enum accepts { ACCEPTS_ANY, ACCEPTS_PLAIN, ACCEPTS_INTEGER };

/* What surrounds a place in the command. */
struct surroundings {
    enum quoting quoting;
    enum accepts accepts;
    bool by_variable;
    bool half_quoted; /* in "${...}" or a here-document, where shells differ over \" */
    bool delicate;    /* even a plain word could be a keyword, or part of a pattern or a name */
    bool in_sequence; /* of bash's {1..9}, which a quoted number would spoil */
    /* For QUOTING_VERBATIM: what ends the document, as a code in the pattern's `delimiters`. */
    uint32_t delimiter;
    bool strips_tabs;
};

struct hole {
    size_t start, end; /* in the text */
    struct placeholder placeholder;
    struct surroundings around;
};

/* Start from zeroes. It may be scanned again and again. */
struct pattern {
    const char *text;   /* borrowed */
    struct hole *holes; /* in order */
    size_t count, capacity;
    struct sheaf_names *delimiters;
    struct sheaf_text command, cut;
};

int pattern_scan(struct sheaf_ctx *ctx, struct pattern *pattern,
                 const struct vocabulary *vocabulary, const char *text);
/* The command for `values`, which go by name code. It is valid until the next call. */
const char *pattern_fill(struct sheaf_ctx *ctx, struct pattern *pattern, const char *const *values);
void pattern_free(struct pattern *pattern);

#endif

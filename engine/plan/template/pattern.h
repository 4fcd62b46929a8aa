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
    /* For a list: its items stand here together, with blanks between them. */
    bool joins;
    /* The word that is repeated for the items of its lists; both 0 if it is not in one. */
    size_t word_start, word_end;
};

/* A value that is not text, but the slot in which the task will run, from 1. It goes by its
 * address. */
extern const char slot_value[];

/* What gives the items of lists. */
struct lists {
    /* Gets ready for these holes' lists, which advance together. Returns how many items, or -1. */
    int64_t (*count)(void *state, const struct hole *first, const struct hole *end);
    const char *(*item)(void *state, const struct hole *hole, uint64_t index);
    void *state;
};

struct filling {
    const char *const *values; /* by name code */
    const struct lists *lists; /* NULL if the vocabulary has none */
    uint64_t item;             /* for a plain text, whose lists the caller has counted */
};

/* Start from zeroes. It may be scanned again and again. */
struct pattern {
    const char *text;   /* borrowed */
    struct hole *holes; /* in order */
    size_t count, capacity;
    struct sheaf_names *delimiters;
    bool is_plain; /* it is a path, say, and nothing in it is quoted */
    struct sheaf_text command, cut, joined;
};

int pattern_scan(struct sheaf_ctx *ctx, struct pattern *pattern,
                 const struct vocabulary *vocabulary, const char *text);
int pattern_scan_plain(struct sheaf_ctx *ctx, struct pattern *pattern,
                       const struct vocabulary *vocabulary, const char *text);
/* The text is valid until the next call. */
const char *pattern_fill(struct sheaf_ctx *ctx, struct pattern *pattern, struct filling filling);
void pattern_free(struct pattern *pattern);

#endif

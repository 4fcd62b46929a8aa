/* Following just enough of the shell's syntax to know the surroundings of each placeholder.
 *
 * Each scan_ function moves `at` past what it names. None fails: bad syntax is for the shell to
 * report, and what cannot be followed makes the scanner `lost`. */
#ifndef ENGINE_PLAN_TEMPLATE_SCANNER_H
#define ENGINE_PLAN_TEMPLATE_SCANNER_H

#include "engine/plan/template/pattern.h"

enum { MOST_DOCUMENTS = 8 }; /* on one line */

/* Here-documents whose bodies start on the next line. */
struct documents {
    struct surroundings waiting[MOST_DOCUMENTS];
    size_t count;
};

struct scanner {
    struct sheaf_ctx *ctx;
    struct pattern *pattern;
    const struct vocabulary *vocabulary;
    const char *text, *at, *end;
    const char *name_end; /* of the latest $name */
    unsigned depth;
    bool lost;   /* from here on, only plain values are safe */
    bool wary;   /* from here on, a mistake is conceivable: keep values out of the text */
    bool failed; /* memory ran out */
};

/* In commands.c. Up to the parenthesis that closes them if `nested`, else to the end. */
void scan_commands(struct scanner *scanner, struct surroundings around, bool nested);

/* In words.c. */
/* Records the placeholder at `at`, if there is one. */
bool scan_placeholder(struct scanner *scanner, struct surroundings around);
/* One character, escape, placeholder, expansion or, where quotes count, quoted string. */
void scan_piece(struct scanner *scanner, struct surroundings around);
/* From an opening bracket to the one that matches it. */
void scan_arithmetic(struct scanner *scanner, struct surroundings around);

/* In documents.c. */
/* From "<<" to the end of the delimiter. */
void scan_delimiter(struct scanner *scanner, struct surroundings around,
                    struct documents *documents);
void scan_documents(struct scanner *scanner, struct documents *documents);

#endif

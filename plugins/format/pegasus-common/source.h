/* A workflow or catalog file being read, and the rules that hold whatever its syntax. */
#ifndef PEGASUS_COMMON_SOURCE_H
#define PEGASUS_COMMON_SOURCE_H

#include "settings.h"

/* Profiles in one job, catalog entry or site. Each task inherits all that apply to it. */
enum { MAX_PROFILES = 1000 };

struct source {
    struct sheaf_ctx *ctx;
    const char *name;
    uint64_t line;
    bool literal;              /* ${NAME} is just text, as before DAX 3.2 */
    struct settings *settings; /* of the place being read; may be NULL */
    bool warned_of_alias, warned_of_unknown;
};

#define source_fail(source, ...)                                                                   \
    sheaf_fail_at((source)->ctx, (source)->name, (source)->line, __VA_ARGS__)

/* The text so far, or "". Running out of memory was reported when it was last added to. */
static inline const char *text_of(const struct sheaf_text *text)
{
    return text->data ? text->data : "";
}

/* For keys and names, which are short and mostly differ at once: faster here than strcmp(). */
static inline bool same_word(const char *a, const char *b)
{
    for (; *a == *b; a++, b++)
        if (!*a)
            return true;
    return false;
}

/* Adds to a value, refusing one that grows past the limit. */
int source_append(struct source *source, struct sheaf_text *value, const char *bytes,
                  size_t length);
/* The same, with each ${NAME} replaced from the environment. One that is not set stays, and is
 * noted in the place's settings. \${ stands for ${. */
int source_expand(struct source *source, struct sheaf_text *value, const char *bytes,
                  size_t length);
/* Adds a profile to the place's settings, if it means something to sheaf. */
int source_profile(struct source *source, const char *namespace, const char *key,
                   const char *value);
/* Refuses a key or element that looks like a misspelling of a known one, and warns of any other. */
int source_unknown(struct source *source, const char *what, const char *word,
                   const char *const *known, size_t count);

#endif

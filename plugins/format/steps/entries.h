/* The syntax of a file of steps: INI, in which indented lines continue a value exactly as typed. */
#ifndef STEPS_ENTRIES_H
#define STEPS_ENTRIES_H

#include <sheaf/stream.h>

/* Set `ctx` and `in`, zero the rest, and call entries_free() at the end. */
struct entries {
    struct sheaf_ctx *ctx;
    struct sheaf_input *in;
    char *ahead; /* a line that has been read but not used, or NULL */

    /* The entry last given: a section's header, or a key and its value. The value has as many lines
     * as it spans in the file, so comments between them are blank ones. */
    bool is_header;
    uint64_t line;
    struct sheaf_text name, value;
};

/* Returns 1, or 0 at the end. */
int entries_next(struct entries *entries);
void entries_free(struct entries *entries);

/* A here-document whose delimiter is indented with spaces could never end. This moves its lines
 * left, in place, until it does. */
void unindent_documents(char *command);

#endif

/* The `after` column. */
#ifndef TABLE_PARENTS_H
#define TABLE_PARENTS_H

#include <sheaf/text.h>
#include <sheaf/workflow.h>

/* Words that mean something else unless a later row has them as its id. Start from zeroes. */
struct parents {
    struct deferred {
        char *word;
        uint32_t child;
        uint64_t line;
    } * at;
    size_t count, capacity;
};

/* Cuts the cell in place. */
int parents_add(struct sheaf_ctx *ctx, struct parents *parents, struct sheaf_workflow *flow,
                uint32_t task, char *cell, uint64_t line);
/* Call after the last row. */
int parents_finish(struct parents *parents, struct sheaf_workflow *flow);
void parents_free(struct parents *parents);

/* Whether those two would accept a word, which is cut in place, in a table with these ids. */
bool names_parents(struct sheaf_names *ids, char *word);

#endif

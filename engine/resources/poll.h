/* Finding what most of each kind's tasks needed. */
#ifndef ENGINE_RESOURCES_POLL_H
#define ENGINE_RESOURCES_POLL_H

#include "engine/resources/need.h"

/* Start from zeroes. */
struct poll {
    struct sheaf_names *kinds;
    uint32_t *voters; /* by kind */
    size_t voter_capacity;
    /* Each key is some bytes, negated, and each item a kind. Votes for next to nothing are left
     * out. */
    struct sheaf_heap peaks, kills;
    struct evidence *most; /* by kind, once counted */
};
int poll_add(struct sheaf_ctx *ctx, struct poll *poll, const struct sheaf_workflow *flow,
             uint32_t task, struct evidence evidence);
/* Call once, after the last vote. */
int poll_count(struct sheaf_ctx *ctx, struct poll *poll);
/* The evidence that more than half of the task's kind reached. But others' peaks say nothing of a
 * task that states its memory. */
struct evidence poll_result(const struct poll *poll, const struct sheaf_workflow *flow,
                            uint32_t task);
void poll_free(struct poll *poll);

/* The outcome of polls in mid-run: what most tasks of some kinds needed. Start from
 * zeroes, and free `at`. */
struct raised_kinds {
    struct raised_kind {
        uint32_t hash; /* of its name */
        struct evidence most;
    } * at;
    size_t count, capacity;
};
uint32_t kind_hash(const char *name, size_t length);
/* Returns 1 if that is news. */
int raised_kinds_add(struct sheaf_ctx *ctx, struct raised_kinds *raised, struct raised_kind kind);
/* As poll_result(). */
struct evidence raised_kinds_find(const struct raised_kinds *raised,
                                  const struct sheaf_workflow *flow, uint32_t task);

#endif

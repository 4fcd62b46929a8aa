/* Tasks are known by their content. */
#ifndef ENGINE_RUNDIR_KEYS_H
#define ENGINE_RUNDIR_KEYS_H

#include "engine/rundir/run.h"

/* A hash of a task's command, environment, streams, split, its parents' `keys`, and a rank that
 * tells it from identical tasks. Keys are stored, so this must never change. */
int task_key(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t task,
             const struct key *keys, uint64_t rank, struct sheaf_text *scratch, struct key *key);
/* Every task's key, with identical ones ranked in order, as in a new run. The caller frees them. */
struct key *workflow_keys(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow);

/* Finds keys in an array that it borrows. Free `slots`. */
struct key_index {
    const struct key *keys;
    uint32_t *slots;
    size_t mask;
};
int key_index_build(struct sheaf_ctx *ctx, struct key_index *index, const struct key *keys,
                    uint32_t count);
/* The last that has this key; SHEAF_NONE if none has. */
uint32_t key_index_find(const struct key_index *index, struct key key);

#endif

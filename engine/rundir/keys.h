/* Tasks are known by their content. */
#ifndef ENGINE_RUNDIR_KEYS_H
#define ENGINE_RUNDIR_KEYS_H

#include "engine/rundir/run.h"

/* Each task's key: a hash of its command, environment, streams, split, its parents' keys and its
 * rank among identical tasks. Keys are stored, so this must never change. The caller frees them. */
struct key *workflow_keys(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow);
uint64_t workflow_ids_digest(const struct sheaf_workflow *flow);

/* Finds keys in an array that it borrows. Free `slots`. */
struct key_index {
    const struct key *keys;
    uint32_t *slots;
    size_t mask;
};
int key_index_build(struct sheaf_ctx *ctx, struct key_index *index, const struct key *keys,
                    uint32_t count);
/* SHEAF_NONE if it is not there. */
uint32_t key_index_find(const struct key_index *index, struct key key);

#endif

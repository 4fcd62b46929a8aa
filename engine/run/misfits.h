/* Tasks that no node of their site could hold. They fail before anything is submitted for them. */
#ifndef ENGINE_RUN_MISFITS_H
#define ENGINE_RUN_MISFITS_H

#include "engine/plan/planner.h"
#include "engine/rundir/run.h"

/* Start from zeroes. */
struct misfits {
    struct misfit {
        uint32_t task, reason; /* a code in `reasons` */
    } * at;
    size_t count, capacity;
    struct sheaf_names *reasons;
};

/* Finds them among the `wanted` tasks, and unmarks them and all below them. */
int misfits_find(struct misfits *misfits, const struct planner *planner, bool *wanted);
/* Fails at the first. */
int misfits_forbid(const struct planner *planner);
/* Names the first few. */
void misfits_warn(struct sheaf_ctx *ctx, const struct misfits *misfits,
                  const struct sheaf_workflow *flow);
/* Records that they have failed, in a journal of their own. */
int misfits_refuse(const struct misfits *misfits, struct run *run);
void misfits_free(struct misfits *misfits);

#endif

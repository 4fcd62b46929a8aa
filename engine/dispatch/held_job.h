/* A job that a worker has claimed. The runner gets it a piece at a time, each as a bundle. */
#ifndef ENGINE_DISPATCH_HELD_JOB_H
#define ENGINE_DISPATCH_HELD_JOB_H

#include "engine/dispatch/claimant.h"
#include "engine/exec/bundle.h"

/* Set the first four, and zero the rest. */
struct held_job {
    uint32_t job, round;
    struct blame blame;
    int64_t since;    /* on steady_clock() */
    uint32_t given;   /* tasks */
    uint32_t bundles; /* that the runner has */
    bool waits;       /* its next piece does, for one of those */
    struct oversized oversized;
};

enum piece_offer {
    PIECE_GIVEN,
    PIECE_NONE,   /* now, or until one of its bundles has finished */
    PIECE_UNSEEN, /* its parents' results cannot be seen from here yet */
};
/* Returns a piece_offer or -1. */
int held_job_next(struct held_job *held, struct claimant *claimant, struct bundle **bundle);
/* Takes note that a bundle has finished. If it was the last, ends the round and returns 1: the job
 * is done, or is left for a worker with more memory. */
int held_job_finish(struct held_job *held, struct claimant *claimant, const struct bundle *bundle);

#endif

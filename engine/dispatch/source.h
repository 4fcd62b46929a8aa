/* The runner's source of jobs in a worker. */
#ifndef ENGINE_DISPATCH_SOURCE_H
#define ENGINE_DISPATCH_SOURCE_H

#include "engine/dispatch/handover.h"
#include "engine/dispatch/picker.h"
#include "engine/dispatch/steward.h"
#include "engine/exec/runner.h"

struct held_job {
    uint32_t job, round;
};

/* Set the first four, zero the rest, and call claims_free() at the end. Times are steady_clock()'s.
 */
struct claims {
    struct steward steward;
    struct picker picker;
    struct claimant claimant;
    int64_t deadline; /* 0 for none */

    struct held_job *held;
    size_t held_count, held_capacity;
    uint32_t taken, finished;
    int64_t surveyed, idle_since, pause;
    int64_t looked; /* at the turns */
    uint32_t done_when_tended;
};

struct job_source claims_source(struct claims *claims);
/* The runner's tick: tends the campaign if nobody has for a while, and says when to stop. */
int claims_tick(void *state);
/* Ends the round of every job that is still held. */
int claims_release(struct claims *claims, enum claim_state state);
void claims_free(struct claims *claims);

#endif

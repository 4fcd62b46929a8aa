/* The runner's source of bundles in a worker: it claims jobs of the plan. */
#ifndef ENGINE_DISPATCH_WORKER_SOURCE_H
#define ENGINE_DISPATCH_WORKER_SOURCE_H

#include "engine/dispatch/background.h"
#include "engine/dispatch/held_job.h"
#include "engine/dispatch/idleness.h"
#include "engine/dispatch/reconcile.h"
#include "engine/exec/runner.h"

/* Times are steady_clock()'s. */
struct worker_source {
    struct reconciler reconciler;
    struct background *background; /* once it has been needed */
    struct candidates candidates;
    struct claimant claimant;
    int64_t deadline; /* 0 for none */
    bool keeps_watch; /* as in sheaf_self */

    struct held_job *held;
    size_t held_count, held_capacity;
    uint32_t taken, finished;
    int64_t busy;        /* with the jobs that it has finished */
    uint64_t tasks_done; /* in those */
    double expected;     /* seconds, of all that it has taken */
    struct idleness idleness;
    int64_t refreshed;
    int64_t looked;  /* at the leases */
    int64_t watched; /* for notice */
    uint32_t done_when_reconciled;
    bool has_outgrown_plan;

    /* For the census. */
    bool has_met_starvation; /* it has taken a job whose worker was killed for memory */
    uint32_t done_before_that, news_polled;
};

/* What a worker knows when it arrives. */
struct arrival {
    uint32_t number;
    struct sheaf_self self;
    struct requested_worker requested;
    int64_t deadline;
    int64_t memory; /* that its job has; 0 if unknown */
};

/* What it works from. All is borrowed. */
struct workplace {
    struct campaign *campaign;
    struct job_table *table;
    struct segment_file *segments;
    struct ledger *ledger;
    struct journal *journal;
};

/* Says that the worker has arrived. The source must not move; free it even if this fails. */
int worker_source_init(struct worker_source *source, const struct workplace *place,
                       const struct arrival *arrival);
void worker_source_free(struct worker_source *source);

struct bundle_source worker_source_for_runner(struct worker_source *source);
/* Call between the runner's steps. Reconciles if nobody has for a while. Returns 1 if the worker
 * must stop, as it must once `reconciler.self_is_gone`. */
int worker_source_tick(struct worker_source *source);
/* Tells its reconciler how long tasks have been taking. */
void worker_source_take_pace(struct worker_source *source);
/* Ends the round of every job that is still held, and says that the worker has departed. With
 * CLAIM_HELD the rounds are ended by whoever finds its job gone, and so can learn why. */
int worker_source_depart(struct worker_source *source, enum claim_state state);
/* Call before that, if its time ran out. */
int worker_source_note_late(struct worker_source *source);

#endif

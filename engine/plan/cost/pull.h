/* The state of a simulation of pull dispatch. Times are microseconds. */
#ifndef ENGINE_PLAN_COST_PULL_H
#define ENGINE_PLAN_COST_PULL_H

#include "engine/plan/cost/cost.h"

/* A slot, and the worker that has it. */
struct worker {
    enum { VACANT, QUEUED, WORKING, DRAINING } state;
    uint32_t class, free_cores, paid_cores, taken;
    bool is_hungry; /* it is in its class's heap of those */
    int64_t born, expires, idle_since;
    int64_t alarm;             /* when it next needs looking at; negative for never */
    struct sheaf_heap at_hand; /* pieces that are ready, by the order in which it took their jobs */
};

/* The jobs of one size, and the workers that are submitted for them. */
struct class_state {
    struct job_size size;
    struct sheaf_heap ready;  /* jobs */
    struct sheaf_heap hungry; /* workers with cores to spare, the latest first; some are stale */
    uint32_t untaken, queued, live;
    int64_t work;           /* of the jobs that have not ended */
    bool is_needed;         /* its workers could take some job that is still untaken */
    uint64_t room, allowed; /* while workers are being submitted */
};

struct pool {
    struct sheaf_ctx *ctx;
    const struct costing *costing;
    const struct sheaf_plan *plan;
    int64_t overhead, now;
    bool is_steady; /* as in struct requests */
    uint32_t ended; /* jobs */
    double held;    /* core-microseconds */

    struct class_state *classes;
    uint32_t class_count;
    struct worker *workers;
    uint32_t slots;
    struct sheaf_heap vacant, alarms;
};

static inline uint32_t class_of(const struct pool *pool, uint32_t job)
{
    return pool->costing->class ? pool->costing->class[job] : 0;
}

static inline bool worker_is_idle(const struct pool *pool, const struct worker *worker)
{
    return worker->free_cores == pool->classes[worker->class].size.cores &&
           worker->at_hand.count == 0;
}

/* staffing.c: workers' comings and goings. */
bool class_serves(const struct pool *pool, uint32_t worker_class, uint32_t job_class);
/* Submits those that are missing. */
int pool_staff(struct pool *pool);
/* Call when a worker has cores to spare and nothing at hand. It waits for a job, or leaves. */
int pool_rest(struct pool *pool, uint32_t slot);
/* Call when the last job of a class has been taken. */
int pool_dismiss_unneeded(struct pool *pool);
/* Acts on the first of the alarms. */
int pool_wake(struct pool *pool);

#endif

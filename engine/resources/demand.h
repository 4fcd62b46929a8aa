/* The cores, GPUs and memory that a job's tasks need together. */
#ifndef ENGINE_RESOURCES_DEMAND_H
#define ENGINE_RESOURCES_DEMAND_H

#include "core/model/plan.h"
#include "engine/resources/need.h"
#include "engine/resources/pool.h"

/* What the tasks need of one thing. Each key is an amount, negated, and each item its cores. */
struct amounts {
    struct sheaf_heap each;
    int64_t most;
};

/* Set the first three, and zero the rest. It serves for job after job. */
struct demand {
    struct sheaf_ctx *ctx;
    const struct sheaf_plan *plan;
    struct need_settings settings;

    struct amounts memory, gpus;
    uint64_t cores;
    uint32_t widest;
    bool any_by_default, any_stated;
};

/* Fills in all of `size` but its site, which is the one that makes this offer. */
int demand_measure(struct demand *demand, struct sheaf_span tasks, const struct offer *offer,
                   struct job_size *size);
void demand_free(struct demand *demand);

#endif

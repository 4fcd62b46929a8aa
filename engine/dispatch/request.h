/* What to ask a scheduler for. */
#ifndef ENGINE_DISPATCH_REQUEST_H
#define ENGINE_DISPATCH_REQUEST_H

#include "core/host/host.h"
#include "core/model/plan.h"

struct shape {
    uint32_t cores, gpus;
    int64_t memory; /* bytes; 0 if no task says */
    double time;    /* seconds; 0 for no limit */
};

/* The needs of a plan's jobs. */
struct needs {
    const struct sheaf_plan *plan;
    struct shape *jobs;
    double margin;
    bool demand_hosts;
    bool anything_fits; /* in an allocation there is nothing to choose */
    /* Under pull: for each sort of job, enough for all of that sort. */
    struct shape *sorts;
    size_t sort_count, sort_capacity;
};

/* Call needs_free() even if this fails. */
int needs_init(struct needs *needs, struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
               bool allocated);
void needs_free(struct needs *needs);

/* The job's predicted seconds; negative if any runtime in the plan is unknown. */
double needs_runtime(const struct needs *needs, uint32_t job);
/* What to request for a worker that is to take this round of the job. */
struct shape needs_request(const struct needs *needs, uint32_t job, uint32_t round);
/* Whether a worker of this shape may take it. `host` is a code in the plan, or SHEAF_NONE. */
bool needs_met(const struct needs *needs, uint32_t job, uint32_t round, const struct shape *shape,
               uint32_t host);
bool job_lies_on(const struct sheaf_plan *plan, uint32_t job, uint32_t host);

#endif

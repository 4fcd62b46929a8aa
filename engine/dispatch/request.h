/* What to ask a scheduler for. */
#ifndef ENGINE_DISPATCH_REQUEST_H
#define ENGINE_DISPATCH_REQUEST_H

#include "core/model/plan.h"
#include "engine/dispatch/campaign.h"

struct worker_size {
    uint32_t cores, gpus;
    int64_t memory; /* bytes; 0 if no task says */
    double time;    /* seconds; 0 for no limit */
};

/* The sizes of worker that a plan's jobs need. */
struct requests {
    const struct sheaf_plan *plan;
    struct worker_size *jobs;
    double margin;
    bool demand_hosts;
    bool in_allocation; /* where there is nothing to choose */
    /* Under pull: for each class of alike jobs, enough for all of them. */
    struct worker_size *classes;
    size_t class_count, class_capacity;
};

/* Call requests_free() even if this fails. */
int requests_init(struct requests *requests, const struct campaign *campaign,
                  const struct sheaf_plan *plan);
void requests_free(struct requests *requests);

/* The job's predicted seconds; negative if any runtime in the plan is unknown. */
double job_runtime(const struct requests *requests, uint32_t job);
/* What to request for a worker that is to take this round of the job. */
struct worker_size request_for(const struct requests *requests, uint32_t job, uint32_t round);
/* The same for one that may have to take every job. */
struct worker_size request_for_any(const struct requests *requests);
/* Whether a worker of this size may take it. `host` is a code in the plan, or SHEAF_NONE. */
bool size_suffices(const struct requests *requests, uint32_t job, uint32_t round,
                   const struct worker_size *size, uint32_t host);
bool host_suffices(const struct requests *requests, uint32_t job, uint32_t host);
bool job_lies_on(const struct sheaf_plan *plan, uint32_t job, uint32_t host);

#endif

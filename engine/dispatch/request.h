/* What to ask a scheduler for. */
#ifndef ENGINE_DISPATCH_REQUEST_H
#define ENGINE_DISPATCH_REQUEST_H

#include "engine/dispatch/claims.h"

struct worker_size {
    uint32_t cores, gpus;
    int64_t memory; /* bytes; 0 for the site's default */
    double time;    /* seconds; 0 for no limit */
    uint32_t site;
};

struct requested_worker {
    /* The one that it is for. Under pull that is SHEAF_NONE, unless the job's tasks have grown. */
    uint32_t job;
    uint32_t host; /* a code in the table, or SHEAF_NONE */
    struct worker_size size;
    int64_t queued; /* when it was submitted, if it had nothing of ours to wait for; else 0 */
    bool is_standby;

    /* From requested_count_arrivals(): its latest attempt to have got as far as running sheaf. */
    uint32_t attempt, arrivals, departures;
};

/* The sizes of worker that a plan's jobs need. */
struct requests {
    const struct job_table *table;
    const struct claims *claims;
    double margin;
    bool demand_hosts;
    bool in_allocation;          /* where there is nothing to choose */
    struct size_classes classes; /* under pull */
    /* Any worker can take any job, and runtimes are known. Then all of the workers are submitted at
     * first, and wait for as long as they may be needed. Others come and go with the work. */
    bool is_steady;
};

/* Borrows the claims. Call requests_free() even if this fails. */
int requests_init(struct requests *requests, const struct claims *claims);
void requests_free(struct requests *requests);

/* SHEAF_NONE if it is of no class. */
uint32_t class_of_job(const struct requests *requests, uint32_t job);
uint32_t class_of_worker(const struct requests *requests, const struct requested_worker *worker);

/* What to request for a worker that is to take the next round of the job. */
struct worker_size request_for(const struct requests *requests, uint32_t job);
/* The same for one that may have to take every job of the first site, as far as one node could. */
struct worker_size request_for_any(const struct requests *requests);
/* Whether a worker on this host may take that round. */
bool worker_may_take(const struct requests *requests, const struct requested_worker *worker,
                     uint32_t host, uint32_t job);
bool job_lies_on(const struct job_table *table, uint32_t job, uint32_t host);

#endif

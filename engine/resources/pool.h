/* The rules that a pool of workers follows. Real workers and the cost model both take them from
 * here, so that a prediction describes the run. */
#ifndef ENGINE_RESOURCES_POOL_H
#define ENGINE_RESOURCES_POOL_H

#include "engine/resources/offer.h"

/* What is asked of a scheduler for a job of the plan. */
struct job_size {
    uint32_t site, cores, gpus;
    uint32_t used_cores; /* fewer than `cores` if those are a whole node's */
    int64_t memory;      /* 0 for the site's default */
};

/* Whether a worker of one size may take a job of another. */
bool size_serves(const struct offers *offers, struct job_size worker, struct job_size job);
/* How many such jobs their worker has the cores for. */
uint32_t jobs_at_once(struct job_size size);

/* Jobs of a class differ only in memory, and by less than a factor of two. Its workers are large
 * enough for all of them. Start from zeroes, and free `at`. */
struct size_classes {
    struct job_size *at;
    size_t count, capacity;
};
/* Both give SHEAF_NONE on failure. */
uint32_t size_classes_find(const struct size_classes *classes, struct job_size size);
uint32_t size_classes_add(struct sheaf_ctx *ctx, struct size_classes *classes,
                          struct job_size size);

/* How many of the seconds that it was granted a worker spends on tasks. */
double usable_time(double granted);

/* How many workers may join the `live` ones on `work` seconds of jobs, if each is to work for at
 * least as long as it takes to start. */
uint32_t workers_worth_starting(double work, double overhead, uint32_t live);

#endif

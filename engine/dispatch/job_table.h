/* A plan's jobs without their tasks: all that is needed to claim them, and to submit workers. */
#ifndef ENGINE_DISPATCH_JOB_TABLE_H
#define ENGINE_DISPATCH_JOB_TABLE_H

#include "engine/dispatch/campaign.h"
#include "engine/resources/pool.h"
#include "engine/rundir/run.h"

struct job_row {
    uint32_t first, tasks; /* where its tasks begin among those of all jobs, and how many */
    uint32_t site, cores, gpus, used_cores; /* these and `memory` are its job_size */
    int64_t memory;
    int64_t runtime; /* microseconds; negative if any runtime in the plan is unknown */
};

/* Where a segment is in the file of them. */
struct segment_row {
    uint32_t first; /* as a job's */
    uint64_t offset, packed_size, size, checksum;
};

struct job_table {
    uint64_t plan_id;
    uint32_t task_count; /* of the run */
    bool tasks_have_edges;
    struct sheaf_goal goal;
    uint32_t ceiling; /* as a plan's */
    double makespan;  /* negative if there is no prediction */
    struct offers offers;

    uint32_t count;
    struct job_row *jobs;
    bool mixes_sites;
    struct graph graph;
    struct sheaf_groups hosts;
    struct sheaf_names *host_names; /* NULL if the plan is not placed */

    struct segment_row *segments;
    size_t segment_count, segment_capacity;
    bool is_stored; /* a campaign of release 1 has none, so each of its processes makes its own */
};

/* Without segments. `offers` is NULL if none are known. */
struct job_table *job_table_make(const struct campaign *campaign, const struct sheaf_plan *plan,
                                 const struct offers *offers);
/* Accepts NULL. */
void job_table_free(struct job_table *table);

struct sheaf_span job_parents(const struct job_table *table, uint32_t job);
struct sheaf_span job_children(const struct job_table *table, uint32_t job);
struct sheaf_span job_hosts(const struct job_table *table, uint32_t job);
struct job_size job_size_of(const struct job_table *table, uint32_t job);
/* Seconds; negative if unknown. */
double job_runtime(const struct job_table *table, uint32_t job);
/* The most seconds to ask for at a site; 0 for no limit. */
double time_limit_at(const struct job_table *table, uint32_t site);

/* job_table_file.c */
int job_table_write(struct campaign *campaign, struct job_table *table);
/* Returns 1, or 0 if the campaign has none. */
int job_table_read(struct campaign *campaign, struct job_table **table);

#endif

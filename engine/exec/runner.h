/* The runner: takes jobs from a source, runs their tasks and journals them. A local run and a
 * worker differ only in their source. */
#ifndef ENGINE_EXEC_RUNNER_H
#define ENGINE_EXEC_RUNNER_H

#include "engine/rundir/journal.h"

enum job_offer {
    JOB_GIVEN,
    JOB_LATER, /* ask again when a job has finished, or after *wait_ms if that is set */
    JOB_NEVER,
};

struct job_source {
    /* Called whenever cores are free and nothing at hand can start, so a runner may hold several
     * jobs. Returns a job_offer or -1. The run must by then have the results of the job's parents,
     * and of earlier attempts at the job itself: tasks that are done or failed are passed over, and
     * so is one with a parent that is not done. */
    int (*next)(void *state, uint32_t *job, int *wait_ms);
    /* Nothing more in the job can run. Its records have been flushed but not synced. */
    int (*finished)(void *state, uint32_t job);
    void *state;
    bool in_memory; /* no other process hears of `finished`, so it needs no flush first */
};

/* Tasks get this process's directory and environment, and the [run] settings of the run's context:
 * retries, timeout, shell and fail_fast. The runner waits only for its own children. */
struct runner_setup {
    struct run *run;
    struct journal *journal;
    struct job_source source;

    uint32_t cores;     /* in all */
    uint32_t job_cores; /* for one job's tasks side by side; a job can always run one */
    int64_t memory;     /* bytes; 0 for no limit */
    const char *gpus;   /* names separated by commas, or NULL */
    /* How many jobs may wait here for memory or GPUs while later ones are tried. */
    uint32_t lookahead;

    /* On steady_clock(); 0 for none. Then running tasks are ended. Before it, once the runner has
     * started anything, it starts no task whose runtime would pass it. */
    int64_t deadline;
    int stop_fd; /* the runner stops once this is readable; -1 for none */
    /* Optional. Called about five times a second. Returns 0, 1 to stop the runner, or -1. */
    int (*tick)(void *data);
    void *tick_data;
};

enum runner_end { RUNNER_FINISHED, RUNNER_STOPPED, RUNNER_OUT_OF_TIME, RUNNER_FAILED_FAST };

/* Returns a runner_end or -1, with no task left alive and the journal flushed. Tasks that it had to
 * end are pending again, with their retries intact. SIGPIPE must be ignored. */
int runner_run(const struct runner_setup *setup);

/* Refuses a `shell` setting that names no program on this host, as runner_run() would. */
int check_shell(struct sheaf_ctx *ctx);

/* The source of a local run: all of a plan's jobs, each when its parents have finished. */
int queue_open(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, struct job_source *source);
void queue_close(struct job_source *source);

#endif

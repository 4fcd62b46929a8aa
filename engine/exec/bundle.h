/* A bundle: what is left to run of one job, with all that a runner needs to know of the past. */
#ifndef ENGINE_EXEC_BUNDLE_H
#define ENGINE_EXEC_BUNDLE_H

#include "engine/exec/ready.h"
#include "engine/rundir/journal.h"

struct bundle_task {
    uint32_t task;     /* in the bundle's workflow */
    uint32_t number;   /* in the run, as journals record it */
    uint32_t attempts; /* so far */
    uint32_t basis;    /* as far as its parents are done */
    bool blocked;      /* a parent in the bundle has failed, or is blocked */

    /* Its kills for memory under this plan, and the most that it had at one. */
    uint8_t kills;
    /* Above 0 if it may be what has got whole jobs killed. The higher, the fewer run beside it. */
    uint8_t suspicion;
    uint32_t starved_kib;
};

/* The tasks that a runner had to leave, since they need more memory than it has. */
struct oversized {
    uint32_t count;
    uint32_t cores; /* the fewest of any */
    int64_t memory; /* the most */
};
void oversized_add(struct oversized *all, struct oversized more);

struct bundle {
    uint32_t job;
    struct sheaf_workflow *flow; /* it holds a reference */
    /* These two are by place in `tasks`. Every parent outside the bundle is done. */
    struct sheaf_groups children;
    struct ready_queue ready;
    uint32_t unsettled;  /* tasks that may yet run, or are running */
    bool follows_others; /* another runner ran a parent of its tasks, or an earlier attempt */

    /* Of an added task; else zeroes. */
    struct journal *journal;
    char *directory; /* its adder's, unless that is this process's too */
    struct sheaf_text variables;
    uint64_t origin; /* if it is not also the input's */
    uint32_t depth;  /* its adder's */
    uint32_t umask;  /* 1 + its adder's */
    char *id;

    /* For the runner that holds it. */
    struct bundle *next, *previous;
    uint32_t busy_cores;
    struct oversized oversized;

    struct bundle_task tasks[];
};

/* Has room for `most` tasks. Add them, parents first, while raising `ready.count`; then link it. */
struct bundle *bundle_new(struct sheaf_ctx *ctx, uint32_t job, const struct sheaf_workflow *flow,
                          uint32_t most);
/* The edges lead from the place of a parent to that of its child. The caller frees `edges->at`. */
int bundle_link(struct sheaf_ctx *ctx, struct bundle *bundle, struct pairs *edges);

/* Set `run`, zero the rest, and free `place` at the end. */
struct bundler {
    const struct run *run;
    uint32_t *place; /* 1 + each task's place in its bundle; 0 if it was left out */
};

/* The run must have the results of the job's parents, and of earlier attempts at the job itself.
 * Tasks that are done or failed are left out, and so are those below a failure. */
struct bundle *bundle_make(struct bundler *bundler, uint32_t job);
void bundle_free(struct bundle *bundle);

/* Call once for each task that was taken from `ready`. `result` is NULL if it did not end here. */
int bundle_settle(struct sheaf_ctx *ctx, struct bundle *bundle, uint32_t place,
                  const struct result *result);

#endif

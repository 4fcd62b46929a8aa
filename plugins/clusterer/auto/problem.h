/* What is to be planned, in the terms that the search uses. Times are microseconds. */
#ifndef AUTO_PROBLEM_H
#define AUTO_PROBLEM_H

#include <sheaf/cost.h>

#define UNLIMITED INT64_MAX
/* Seconds of overhead below which bundling would cost more, in lost balance, than it saves. */
#define NEXT_TO_NOTHING 0.01

struct problem {
    struct sheaf_ctx *ctx;
    const struct sheaf_workflow *flow;
    uint32_t tasks, edges, slots, cores;
    bool pull;        /* jobs are cheap, so many small ones can even out the load */
    bool timed;       /* some task has a runtime, so the times are more than weights */
    int64_t overhead; /* of a job; under pull dispatch, the price put on a claim */
    int64_t capacity; /* the most that a job of several tasks may take */
    int64_t bound;    /* a plan this short ends the search */

    int64_t *runtime;
    int64_t *weight;   /* what a task adds to a job whose cores are all busy */
    uint32_t *class;   /* only tasks of one class share a job; NULL if all are of class 0 */
    uint32_t *running; /* the order of tasks within a job; NULL for the workflow's own */

    /* Effort is counted, never timed, so that one input always gives one plan. A step is about one
     * visit to a task or an edge. */
    int64_t steps;
    uint64_t random;
};

/* problem.c. Free the problem even if this fails. */
int problem_init(struct problem *p, struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                 const struct sheaf_goal *goal);
void problem_free(struct problem *p);
/* Turns each task's runtime into that of the longest path from its start to the end. */
void add_longest_paths(const struct sheaf_workflow *flow, int64_t *runtime);

/* classes.c. Fills in `class`. */
int find_classes(struct problem *p);
/* Sorts jobs by their greatest request, and otherwise keeps their order. `job_of` is by task, or
 * NULL if each task is a job. */
int put_largest_first(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t *jobs,
                      uint32_t count, const uint32_t *job_of);

static inline uint32_t class_of(const struct problem *p, uint32_t task)
{
    return p->class ? p->class[task] : 0;
}

static inline uint32_t random_below(struct problem *p, uint32_t limit)
{
    return (uint32_t)((sheaf_random(&p->random) >> 32) * limit >> 32);
}

/* Above 0, and at most 1. */
static inline double random_share(struct problem *p)
{
    return (double)((sheaf_random(&p->random) >> 11) + 1) * 0x1p-53;
}

static inline int64_t max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

#endif

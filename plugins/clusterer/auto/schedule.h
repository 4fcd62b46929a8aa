/* A plan under construction: one that can be changed a task at a time, and simulated quickly. */
#ifndef AUTO_SCHEDULE_H
#define AUTO_SCHEDULE_H

#include "problem.h"

/* A plan put aside. Start from zeroes. */
struct draft {
    uint32_t *job_of, jobs;
    int64_t *rank;  /* NULL if the jobs are numbered parents first, and yet to be ranked */
    uint32_t *home; /* NULL with `rank` */
    int64_t makespan;
};

/* A job's part of an array that all jobs share. One that outgrows its room moves to the end. */
struct run {
    size_t at;
    uint32_t count, room;
};

struct link {
    uint32_t job;
    uint32_t edges; /* between the two jobs' tasks */
};

/* A job without tasks is spare. */
struct job {
    int64_t work;
    int64_t rank; /* of the ready jobs, the least starts first */
    struct run tasks, children;
    uint32_t parents;
    uint32_t home; /* the host that it is bundled for, or SHEAF_NONE */
};

/* One simulation's outcome. */
struct timing {
    int64_t makespan;
    int64_t *start;
    int64_t *tail;   /* what must follow the job, through its children and on its slot */
    uint32_t *order; /* the jobs in use, as they started */
    uint32_t count;
};

/* Start from zeroes. */
struct schedule {
    uint32_t *job_of;
    struct job *job;
    uint32_t jobs, room;

    uint32_t *members;
    struct link *links;
    size_t members_used, members_capacity, links_used, links_capacity;

    /* The simulator's. */
    struct timing timing;
    uint32_t *waiting, *released, *ended;
    struct sheaf_heap ready, running;
};

static inline uint32_t *tasks_of(const struct schedule *s, uint32_t job)
{
    return s->members + s->job[job].tasks.at;
}

static inline struct link *children_of(const struct schedule *s, uint32_t job)
{
    return s->links + s->job[job].children.at;
}

/* schedule.c */

/* Replaces the schedule by the draft, each job's tasks in running order, and simulates it. */
int schedule_load(struct problem *p, struct schedule *s, const struct draft *draft);
/* Replaces the draft by the schedule, which must have been simulated since it last changed. */
int schedule_save(struct problem *p, const struct schedule *s, struct draft *draft);
/* Only for jobs of one core. The job's tasks are no longer in running order afterwards. */
int schedule_move(struct problem *p, struct schedule *s, uint32_t task, uint32_t to);
void schedule_free(struct schedule *s);
void draft_free(struct draft *draft);

/* simulate.c */

/* Free the timing even if this fails. */
int timing_init(struct problem *p, struct timing *timing, uint32_t jobs);
void timing_free(struct timing *timing);
/* Fills in `timing` but for its tails. The makespan is UNLIMITED if the jobs form a cycle, or as
 * soon as it is known to exceed `limit`. */
int simulate(struct problem *p, struct schedule *s, int64_t limit);
/* Follows a simulation that came to its end. */
void find_tails(struct problem *p, struct schedule *s);

#endif

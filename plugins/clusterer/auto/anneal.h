/* Improving a schedule by small changes. */
#ifndef AUTO_ANNEAL_H
#define AUTO_ANNEAL_H

#include "schedule.h"

/* The two latest of some jobs' times, so that any one job can be left out. */
struct latest {
    int64_t first, second;
    uint32_t job;
};

/* Tasks of one job that move together. */
struct piece {
    uint32_t *tasks, count;
    uint32_t job;
    int64_t work;
    struct latest head; /* when the jobs of its parents end */
    struct latest tail; /* how long the jobs of its children, and all after them, take */
};
enum reach { ANCESTORS = 1, DESCENDANTS = 2, CONNECTED = 3 };

struct moved {
    uint32_t task, from;
};

struct annealer {
    struct problem *p;
    struct schedule *s;
    struct timing now; /* of the schedule before the change in hand */
    double softness;   /* slack well above this makes a job harmless */
    double pressure;   /* over all jobs; see anneal.c */
    double caution;    /* how much the pressure counts */
    double allowance;  /* how much worse the change in hand may make things */

    struct piece piece, other;
    uint32_t *seen, stamp;

    /* For undoing the change in hand. */
    struct moved *moved;
    size_t moved_count, moved_capacity;
    int64_t *ranks;
    bool reranked;
};

/* anneal.c. Both spend `steps` on the draft and leave in it the best plan met, which is never a
 * longer one. Polishing takes only changes for the better, and judges almost by makespan alone. */
int anneal(struct problem *p, struct draft *draft, int64_t steps);
int polish(struct problem *p, struct draft *draft, int64_t steps);
/* Returns whether a change looks worth simulating that takes the paths through two jobs to these
 * lengths, and counts the steps that this took. */
bool appraise(const struct annealer *a, uint32_t one, int64_t one_path, uint32_t other,
              int64_t other_path);

/* moves.c. Makes one random change. Returns 1, 0 if it came to nothing, or -1. Either way, the
 * change stands until it is undone. */
int make_change(struct annealer *a);
int undo_change(struct annealer *a);

/* pieces.c */

/* The task, with those in its job that it reaches. */
void piece_around(struct annealer *a, struct piece *piece, uint32_t task, enum reach reach);
void piece_of_job(struct annealer *a, struct piece *piece, uint32_t job);
/* Whether the constraints let the job take the piece, once it has given up `less` of its work. */
bool piece_fits(const struct annealer *a, const struct piece *piece, uint32_t job, int64_t less);
/* An estimate of the longest path through the job if it did so. */
int64_t path_with(const struct annealer *a, const struct piece *piece, uint32_t job, int64_t less);
/* The other job for which that is least, or SHEAF_NONE. */
uint32_t best_job_for(struct annealer *a, const struct piece *piece);
int piece_move(struct annealer *a, const struct piece *piece, uint32_t to);

/* The longest path through a job, by way of edges and slots. */
static inline int64_t path_through(const struct annealer *a, uint32_t job)
{
    return a->now.start[job] + a->p->overhead + a->s->job[job].work + a->now.tail[job];
}

#endif

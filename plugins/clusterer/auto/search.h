/* The search as a whole. */
#ifndef AUTO_SEARCH_H
#define AUTO_SEARCH_H

#include "recipe.h"

enum { POOL_SIZE = 8 };

/* The best plans of different shapes, shortest first. Start from zeroes. */
struct pool {
    struct draft drafts[POOL_SIZE];
    uint64_t shapes[POOL_SIZE];
    uint32_t count, size; /* it keeps `size` of them */
};

/* How the greedy builder weighs things. All but `rivals` are in overheads. */
struct temper {
    bool backward; /* build from the end of the graph */
    double toll;   /* what an edge is taken to cost */
    double grain;  /* the longest job, but for one that follows its critical path */
    double leeway; /* how far a job may push out the end */
    double rivals; /* the share of the slots with which a job shares the ready work, if not idle */
};

/* greedy.c. A temper to start from, a random one near another, and the schedule that one leads to.
 * Only for jobs of one core. */
struct temper temper_first(bool backward);
struct temper temper_near(struct problem *p, struct temper temper);
int greedy_build(struct problem *p, const struct temper *temper, struct schedule *schedule);

/* seeds.c. Fills the pool in about `steps`, and leaves the best recipe in `best`. */
int find_seeds(struct problem *p, const struct layers *layers, int64_t steps, struct pool *pool,
               struct recipe *best);
void pool_free(struct pool *pool);

/* search.c. Finds a plan. One that keeps tasks near their data may take `delay` longer, as a share
 * of the shortest. */
int search(struct problem *p, double effort, double delay, struct draft *plan);

#endif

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

/* seeds.c. Fills the pool from recipes, in about `steps`, and leaves the best one in `best`. */
int find_seeds(struct problem *p, const struct layers *layers, int64_t steps, struct pool *pool,
               struct recipe *best);
void pool_free(struct pool *pool);

/* search.c. Finds a plan. One that keeps tasks near their data may take `delay` longer, as a share
 * of the shortest. */
int search(struct problem *p, double effort, double delay, struct draft *plan);

#endif

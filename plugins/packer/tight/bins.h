/* A packing that improves by emptying a few bins and filling them again. */
#ifndef TIGHT_BINS_H
#define TIGHT_BINS_H

#include <sheaf/collections.h>

/* The most bins that are refilled at once. */
enum { MOST_CHOSEN = 16 };

struct bins {
    struct sheaf_ctx *ctx;
    const int64_t *weight;
    uint32_t *bin;          /* each item's */
    uint32_t *first, *next; /* each bin's items, as a list */
    int64_t *load;
    int64_t steps; /* left to spend */
    uint64_t random;

    /* The refill in hand. Nothing above changes until it is kept. */
    uint32_t chosen[MOST_CHOSEN], chosen_count;
    int64_t new_load[MOST_CHOSEN];
    uint32_t *loose, loose_count; /* their items that have no bin yet, heaviest first */
    int64_t loose_weight;
    uint32_t *placed, placed_end[MOST_CHOSEN], filled; /* the others, bin by bin */

    /* For the subset search. */
    uint32_t *path, *best;
    int64_t *rest;
};

/* bins.c. Free the bins even if this fails. */
int bins_init(struct bins *b, size_t items, uint32_t count);
void bins_free(struct bins *b);
uint32_t random_below(struct bins *b, uint32_t limit);

/* A refill: choose bins, loosen their items, fill bins one by one, and perhaps keep the result. */
void choose_bin(struct bins *b, uint32_t bin);
int loosen(struct bins *b);
/* Fills the next bin with one loose item, and the others that bring it nearest to `capacity`. */
void fill_next(struct bins *b, int64_t capacity);
/* All items must have been placed. Chosen bins that were not filled end up empty. */
void keep_refill(struct bins *b);

/* fill.c and balance.c. Each improves a packing into `count` bins until its steps run out. */
int use_fewer_bins(struct bins *b, size_t items, uint32_t count, int64_t capacity, int64_t total);
int even_out(struct bins *b, size_t items, uint32_t count, int64_t total);

#endif

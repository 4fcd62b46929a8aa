/* Comparing the work that is left with the workers that there are. No file is touched here. */
#ifndef ENGINE_DISPATCH_SHORTFALL_H
#define ENGINE_DISPATCH_SHORTFALL_H

#include "engine/dispatch/outlook.h"

/* Start from zeroes. */
struct shortfall {
    uint32_t *wanted; /* jobs that each need a new worker: by site, and parents first */
    size_t wanted_count, wanted_capacity;
    const struct sheaf_worker **surplus; /* those in the list that wait for nothing */
    size_t surplus_count, surplus_capacity;
    bool withholds; /* as in struct reconciler */
};

/* `busy` marks, by number, the workers that hold a claim. It may be NULL if none is listed. */
int shortfall_find(struct shortfall *shortfall, const struct requests *requests,
                   const struct workers *workers, const bool *busy, struct pace pace);
/* The wanted jobs from the `first` on that share a site, and so a batch. */
struct sheaf_span shortfall_at_site(const struct shortfall *shortfall,
                                    const struct job_table *table, size_t first);
/* Unless it has started, or has no id to cancel it by. */
int shortfall_add_surplus(struct sheaf_ctx *ctx, struct shortfall *shortfall,
                          const struct sheaf_worker *worker);
void shortfall_free(struct shortfall *shortfall);

#endif

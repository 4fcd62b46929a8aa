/* Comparing the work that is left with the workers that there are. No file is touched here. */
#ifndef ENGINE_DISPATCH_STAFFING_H
#define ENGINE_DISPATCH_STAFFING_H

#include "engine/dispatch/census.h"

/* Start from zeroes. */
struct staffing {
    uint32_t *wanted; /* jobs that each need a new worker, parents first */
    size_t wanted_count, wanted_capacity;
    const char **surplus; /* ids, in the census, of workers that wait for nothing */
    size_t surplus_count, surplus_capacity;
};

/* `busy` marks, by number, the workers that hold a claim. It may be NULL if the census is empty. */
int staffing_decide(struct staffing *staffing, const struct board *board, const struct needs *needs,
                    const struct census *census, const bool *busy);
void staffing_free(struct staffing *staffing);

#endif

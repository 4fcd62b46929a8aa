/* Which job a worker tries to claim next: work that another left, then its own job or its own
 * host's, then the rest, each most urgent first. It spares the file system, and only ever guesses.
 */
#ifndef ENGINE_DISPATCH_CANDIDATES_H
#define ENGINE_DISPATCH_CANDIDATES_H

#include "engine/dispatch/workers.h"

enum rank { RANK_LEFT, RANK_OWN, RANK_OTHER, RANKS };

/* The ready jobs of one rank at the last refresh. */
struct job_list {
    uint32_t *jobs;
    size_t count, capacity, next;
};

/* Set the first five, zero the rest, and call candidates_free() at the end. */
struct candidates {
    struct claims *claims;
    const struct requests *requests;
    struct requested_worker self;
    double time_left; /* no job is offered that would take longer */
    uint32_t host;    /* where it really runs: a code in the table, or SHEAF_NONE */

    bool any_open; /* the refresh found an open job that it could take, now or later */
    bool lacks_time, lacks_size; /* it found a ready one that it could not take, for that reason */
    struct job_list lists[RANKS];
    struct sheaf_heap readied; /* by this worker, since the refresh; keyed by rank */
};

/* Lists the claims afresh. */
int candidates_refresh(struct candidates *candidates);
/* Call when this worker has marked a job as done. */
int candidates_add_children(struct candidates *candidates, uint32_t job);
/* A ready job that seems unclaimed, or SHEAF_NONE if only another refresh could find one. */
uint32_t candidates_next(struct candidates *candidates);
/* Whether it knows of ready jobs that it has not yet offered. */
bool candidates_remain(const struct candidates *candidates);
void candidates_free(struct candidates *candidates);

#endif

/* Which job a worker tries to claim next: work that another left, then its own job or its own
 * host's, then the rest, each most urgent first. It spares the file system, and only ever guesses.
 */
#ifndef ENGINE_DISPATCH_PICKER_H
#define ENGINE_DISPATCH_PICKER_H

#include "engine/dispatch/roster.h"

enum rank { RANK_LEFT, RANK_OWN, RANK_OTHER, RANKS };

/* The ready jobs of one rank at the last survey. */
struct lineup {
    uint32_t *jobs;
    size_t count, capacity, next;
};

/* Set the first five, zero the rest, and call picker_free() at the end. */
struct picker {
    struct board *board;
    const struct needs *needs;
    struct recruit self;
    double time_left; /* no job is offered that would take longer */
    uint32_t host;    /* where it really runs: a code in the plan, or SHEAF_NONE */

    bool hopeful; /* the survey found an open job that it could take, now or later */
    struct lineup lineups[RANKS];
    struct sheaf_heap readied; /* by this worker, since the survey; keyed by rank */
};

/* Lists the claims afresh. */
int picker_survey(struct picker *picker);
/* Call when this worker has marked a job as done. */
int picker_finished(struct picker *picker, uint32_t job);
/* A ready job that seems unclaimed, or SHEAF_NONE if only another survey could find one. */
uint32_t picker_next(struct picker *picker);
/* Whether it knows of ready jobs that it has not yet offered. */
bool picker_has_more(const struct picker *picker);
void picker_free(struct picker *picker);

#endif

/* Raising a whole kind's memory in mid-run, so that its tasks need not each be killed in turn. */
#ifndef ENGINE_DISPATCH_CENSUS_H
#define ENGINE_DISPATCH_CENSUS_H

#include "engine/dispatch/claimant.h"

/* Polls the tasks that have finished, or a sample of them, and tells every worker what most
 * of each kind needed. That is noted on this round of this job. */
int census_take(struct claimant *claimant, uint32_t job, uint32_t round);

#endif

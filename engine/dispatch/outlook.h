/* How many workers the rest of a campaign can use. No file is touched here. */
#ifndef ENGINE_DISPATCH_OUTLOOK_H
#define ENGINE_DISPATCH_OUTLOOK_H

#include "engine/dispatch/workers.h"

/* What takes this many times its estimate, and an overhead more, was misjudged. */
enum { OVERDUE = 2 };

/* What one process has seen of the campaign, in seconds. Zeroes where it has seen nothing. */
struct pace {
    double task;     /* that a task adds to its job: the mean, or more if one is taking longer */
    double overhead; /* from submitting a worker to its arrival */
    double spent, expected; /* on the jobs that have begun: so far, and in all by the plan */
};

/* The most workers to have: those of the plan, or all that are allowed once its runtimes have
 * proved far too short. */
uint32_t outlook_slots(const struct job_table *table, struct pace pace);

/* The most workers that the jobs which are not done could keep busy at once, if each started as
 * soon as it was ready. The plan must have runtimes. -1 on failure. */
int64_t outlook_width(const struct claims *claims);

/* By class of size, how many more workers would save as long as they take to start. There is no
 * limit until some job is done or overdue. The caller frees it. */
uint32_t *outlook_allowances(const struct requests *requests, const struct workers *workers,
                             struct pace pace);

#endif

/* The life of a scheduler job: it claims jobs of the plan, runs them, and sees to what is left. */
#ifndef CORE_RUN_DISPATCH_WORKER_H
#define CORE_RUN_DISPATCH_WORKER_H

#include "core/run/dispatch/campaign.h"

/* Returns 0, SHEAF_EXIT_AGAIN or -1, whatever became of the tasks. It stops early once `stop_fd` is
 * readable. */
int campaign_work(struct campaign *campaign, uint32_t number, int stop_fd);

#endif

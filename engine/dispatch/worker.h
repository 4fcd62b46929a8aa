/* The life of a scheduler job: it claims jobs of the plan, runs them, and sees to what is left. */
#ifndef ENGINE_DISPATCH_WORKER_H
#define ENGINE_DISPATCH_WORKER_H

#include "engine/dispatch/campaign.h"

/* Returns 0, SHEAF_EXIT_AGAIN or -1, whatever became of the tasks. It stops early once `stop_fd` is
 * readable. */
int campaign_work(struct campaign *campaign, uint32_t number, int stop_fd);

#endif

/* A runner that is there only for added tasks: a local one, or a scheduler's worker. */
#ifndef ENGINE_RUN_ADDED_POOL_WORKER_H
#define ENGINE_RUN_ADDED_POOL_WORKER_H

#include <sheaf/executor.h>

struct pool_worker;

/* Joins the docket of a run. `campaign` and `number` are NULL and 0 for a local runner. Returns 1,
 * or 0 if it is not wanted. Free it whatever the result. */
int pool_worker_open(struct sheaf_ctx *ctx, const char *run_path, const char *campaign,
                     uint32_t number, int stop_fd, struct pool_worker **worker);
/* Zeroes for a local runner. */
const struct sheaf_self *pool_worker_self(const struct pool_worker *worker);
/* Runs tasks until it has been idle for long enough, is stopped or runs out of time. Then it sees
 * to any that are left. */
int pool_worker_serve(struct pool_worker *worker);
void pool_worker_free(struct pool_worker *worker);

#endif

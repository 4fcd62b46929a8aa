/* The life of a worker: it claims jobs of the plan, runs them, and sees to what is left. */
#ifndef ENGINE_DISPATCH_WORKER_H
#define ENGINE_DISPATCH_WORKER_H

#include <sheaf/executor.h>

struct worker;

/* Joins the campaign at `path` as its worker of this number. */
struct worker *worker_open(struct sheaf_ctx *ctx, const char *path, uint32_t number);
/* What its executor says of it. Before worker_serve(), the process must block the warning signal.
 */
const struct sheaf_self *worker_self(const struct worker *worker);
/* Returns 0, SHEAF_EXIT_AGAIN or -1, whatever became of the tasks. It stops early once `stop_fd` is
 * readable. */
int worker_serve(struct worker *worker, int stop_fd);
/* Whether a person removed it, so that it should see to no successor. */
bool worker_was_dismissed(const struct worker *worker);
/* Accepts NULL. */
void worker_free(struct worker *worker);

#endif

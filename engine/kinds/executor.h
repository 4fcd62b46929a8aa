/* Calling an open executor, and checking its answers. Each returns 0 or -1, unless it says. */
#ifndef ENGINE_KINDS_EXECUTOR_H
#define ENGINE_KINDS_EXECUTOR_H

#include <sheaf/executor.h>

int executor_describe(struct sheaf_ctx *executor, struct sheaf_site *site);
/* The environment for tasks that this process runs itself, or NULL. */
char *const *executor_prepare(struct sheaf_ctx *executor);
/* Whether it supplies workers, rather than leaving the tasks to this process. The rest are only
 * for one that does. */
bool executor_has_workers(const struct sheaf_ctx *executor);

bool executor_withholds(struct sheaf_ctx *executor, const char *variable);
/* Returns how many requests the scheduler took, or -1. */
int64_t executor_submit(struct sheaf_ctx *executor, const struct sheaf_campaign *campaign,
                        const struct sheaf_batch *batch);
bool executor_has_standbys(const struct sheaf_ctx *executor);
int64_t executor_submit_standbys(struct sheaf_ctx *executor, const struct sheaf_campaign *campaign,
                                 const struct sheaf_batch *batch);

/* Start from zeroes, and free `at`. */
struct worker_list {
    struct sheaf_worker *at; /* by ascending number */
    size_t count, capacity;
};
/* Replaces what is in `list`. */
int executor_list(struct sheaf_ctx *executor, const struct sheaf_campaign *campaign,
                  struct worker_list *list);
int executor_cancel(struct sheaf_ctx *executor, const struct sheaf_campaign *campaign,
                    const char *const *ids, size_t count);

int executor_identify(struct sheaf_ctx *executor, const struct sheaf_campaign *campaign,
                      struct sheaf_self *self);
bool executor_needs_successor(struct sheaf_ctx *executor);
bool executor_was_preempted(struct sheaf_ctx *executor);
/* Adds the nodes that a request may name. Returns 1, or 0 if requests name none. */
int executor_hosts(struct sheaf_ctx *executor, struct sheaf_names *hosts);

#endif

/* A campaign: one plan in the hands of a scheduler. It lives in RUN/dispatch/NAME/, whose files
 * doc/dispatch.md describes. A run has at most one. */
#ifndef ENGINE_DISPATCH_CAMPAIGN_H
#define ENGINE_DISPATCH_CAMPAIGN_H

#include "core/host/host.h"
#include <sheaf/executor.h>

struct campaign {
    struct sheaf_ctx *ctx;
    char *path; /* absolute */
    int fd;
    bool copied; /* its workers belong to the directory that this one was copied from */

    /* As they were when it began. The texts point into `about`. */
    struct sheaf_text about;
    const char *executor_name, *directory, *program, *settings;

    /* From campaign_join() or campaign_visit(). */
    struct sheaf_ctx *executor;
    const struct sheaf_executor *ops;
    char *executor_path;
    struct sheaf_campaign view;

    /* From campaign_join(). */
    struct sheaf_text environment_text;
    char **environment;
};

/* Replaces the run's campaign, which must be over, by one that keeps this process's directory,
 * environment and settings for its workers. It comes joined. */
struct campaign *campaign_create(struct sheaf_ctx *ctx, const char *run_path, const char *executor,
                                 const char *allocation);
/* Returns 1, or 0 if the run has none. */
int campaign_find(struct sheaf_ctx *ctx, const char *run_path, struct campaign **campaign);
struct campaign *campaign_open(struct sheaf_ctx *ctx, const char *path);
/* Accepts NULL. */
void campaign_free(struct campaign *campaign);
/* Removes the run's campaign, if it has one. */
int campaign_erase(struct sheaf_ctx *ctx, const char *run_path);

/* Opens its executor to list and cancel, trusting nothing stored but that plugin's name. */
int campaign_visit(struct campaign *campaign);
/* Takes on its settings and opens its executor, so as to run tasks or submit workers. */
int campaign_join(struct campaign *campaign);
/* As the executor's `cancel`. */
int campaign_cancel(struct campaign *campaign, const char *const *ids, size_t count);

/* Why a campaign was stopped before its end. The values are stored. */
enum stop_cause { STOP_NONE, STOP_CANCELLED, STOP_TASK_FAILED, STOP_FAULT };
/* No worker starts after this. The first cause is kept. */
int campaign_stop(struct campaign *campaign, enum stop_cause cause, const char *reason);
/* Returns a stop_cause or -1, and adds the reason to `reason` unless that is NULL. */
int campaign_stopped(struct campaign *campaign, struct sheaf_text *reason);
/* Once it is closed no task can run, so nobody need ask the scheduler again. */
int campaign_close(struct campaign *campaign);
bool campaign_closed(const struct campaign *campaign);

#endif

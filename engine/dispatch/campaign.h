/* A campaign: one plan in the hands of a scheduler. It lives in RUN/dispatch/NAME/, whose files
 * doc/internals/dispatch.md describes. A run has at most one. */
#ifndef ENGINE_DISPATCH_CAMPAIGN_H
#define ENGINE_DISPATCH_CAMPAIGN_H

#include "engine/kinds/executor.h"
#include "engine/resources/sites.h"
#include "engine/settings/settings.h"

struct campaign {
    struct sheaf_ctx *ctx; /* once joined, a host of its own with only the stored settings */
    char *path;            /* absolute */
    int fd;                /* -1 if it has no files of its own */
    bool copied;           /* its workers belong to the directory that this one was copied from */

    /* As they were when it began. The texts point into `about`. */
    struct sheaf_text about;
    const char *executor_name, *allocation, *directory, *program, *stored_settings;

    /* From campaign_join() or campaign_visit(). */
    struct sheaf_ctx *executor;
    char *executor_path;

    /* From campaign_join(). */
    bool joined;
    struct dispatch_settings settings;
    struct sites sites;
    bool in_worker; /* from campaign_identify() */
    struct sheaf_text environment_text;
    char **environment;
};

/* Replaces the run's campaign, which must be over, by one that keeps this process's directory,
 * environment and settings for its workers. It comes joined. */
struct campaign *campaign_create(struct sheaf_ctx *ctx, const char *run_path, const char *executor,
                                 const char *allocation);
/* The same without any files, for a preview of what would be submitted. */
struct campaign *campaign_imagine(struct sheaf_ctx *ctx, const char *run_path, const char *executor,
                                  const char *allocation);
/* Adds the `about` of one that this process would begin. */
int campaign_describe(struct sheaf_ctx *ctx, const char *executor, const char *allocation,
                      struct sheaf_text *about);
/* One whose files are kept elsewhere, and whose executor may have no workers. Takes `path`, even on
 * failure. */
struct campaign *campaign_from(struct sheaf_ctx *ctx, char *path, const struct sheaf_text *about,
                               const struct sheaf_text *environment);
/* Returns 1, or 0 if the run has none. */
int campaign_find(struct sheaf_ctx *ctx, const char *run_path, struct campaign **campaign);
struct campaign *campaign_open(struct sheaf_ctx *ctx, const char *path);
/* Accepts NULL. */
void campaign_free(struct campaign *campaign);
/* The directory of its run. The caller frees it. */
char *campaign_run_path(const struct campaign *campaign);
/* Whether its path no longer leads to it. */
bool campaign_is_displaced(const struct campaign *campaign);
/* Removes the run's campaign, if it has one. */
int campaign_erase(struct sheaf_ctx *ctx, const char *run_path);

/* Opens its executor to list and cancel, trusting nothing stored but that plugin's name. */
int campaign_visit(struct campaign *campaign);
/* Opens its executor under its own settings, so as to run tasks or submit workers. */
int campaign_join(struct campaign *campaign);

/* In a worker. A scheduler may drop variables on the way. What it or the site's setup has done,
 * stays. */
int campaign_restore_environment(const struct campaign *campaign);

/* Whether a caller can wait for a scheduler that does not answer at once. */
enum patience { PATIENT, HURRIED };
/* What its executor is told of it. */
struct sheaf_campaign campaign_view(const struct campaign *campaign, enum patience patience);
/* Asks the executor which worker this process is. */
int campaign_identify(struct campaign *campaign, struct sheaf_self *self);
/* The executor that submits to a site. */
struct sheaf_ctx *campaign_executor_at(struct campaign *campaign, uint32_t site);
/* Removes all of its workers, without waiting for them to go. */
int campaign_cancel(struct campaign *campaign, enum patience patience);

/* Why a campaign was stopped before its end. The values are stored. */
enum stop_cause { STOP_NONE, STOP_CANCELLED, STOP_TASK_FAILED, STOP_FAULT };
/* No worker starts after this. The first cause is kept. */
int campaign_stop(struct campaign *campaign, enum stop_cause cause, const char *reason);
/* Returns a stop_cause or -1, and adds the reason to `reason` unless that is NULL. */
int campaign_stopped(struct campaign *campaign, struct sheaf_text *reason);
/* Once it is closed no task can run, so nobody need ask the scheduler again. */
int campaign_close(struct campaign *campaign);
bool campaign_closed(const struct campaign *campaign);

/* Stops the campaign, removes its workers, waits until they have gone, and closes it. Returns how
 * many there were. */
int campaign_retire(struct campaign *campaign, enum stop_cause cause, const char *reason,
                    enum patience patience);
/* Closes a campaign whose jobs are all done. Its workers get a few seconds to go by themselves. */
int campaign_wind_up(struct campaign *campaign);

#endif

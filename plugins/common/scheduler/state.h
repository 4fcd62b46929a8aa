/* What the parts behind <sheaf/scheduler.h> share.
 *
 * A scheduler may forget a job as it ends, and need not count its restarts. So each job's script
 * keeps a record, job.NUMBER.ID in the campaign's directory: its attempt, its exit status or -1,
 * and its host. */
#ifndef PLUGINS_COMMON_SCHEDULER_STATE_H
#define PLUGINS_COMMON_SCHEDULER_STATE_H

#include "../job.h"
#include "../patience.h"
#include "../roll.h"
#include "../words.h"
#include <sheaf/scheduler.h>

#define RECORD_PREFIX "job."

struct scheduler_state {
    struct sheaf_text extra; /* words, each followed by a NUL */
    char user[256];
    bool no_room_noted;

    /* In a worker. */
    struct job_identity identity;
    char *name, *directory, *working_directory; /* of its campaign */
    bool in_allocation;
    char **task_environment;
};

static inline struct scheduler_state *scheduler_state(const struct sheaf_ctx *ctx)
{
    return *(struct scheduler_state **)sheaf_state(ctx);
}

/* ask.c */

/* Runs it once, within the `timeout` option. */
int scheduler_run(struct sheaf_ctx *ctx, struct sheaf_command *command);
/* Whether it failed, and either output holds one of `parts`. */
bool scheduler_complained(const struct sheaf_command *command, const char *const *parts);
bool scheduler_was_unreachable(const struct sheaf_command *command);
/* After that: returns true once it is time to try again, or false to give up. */
bool scheduler_await(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                     const struct sheaf_command *command, struct backoff *backoff);

/* queue.c and submit.c. All but the first are as an executor's operations. */

/* What the scheduler lists, joined with the records. */
int scheduler_survey(const struct sheaf_campaign *campaign, struct roll *roll);
int scheduler_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                   struct sheaf_listing *listing);
int scheduler_cancel(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                     const char *const *ids, size_t count);
int64_t scheduler_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                         const struct sheaf_batch *batch);

#endif

/* An executor for a batch scheduler, from a table of its commands and a reader for its queue.
 *
 * All the rest is done for it: the script, the environment, time limits and retries, finding a job
 * whose submission gave no answer, a full queue, exit statuses and restarts. Dispatch is `pull`.
 *
 * Unlike the other headers' functions, these are not the host's. They are linked into the plugin:
 *
 *     cc -shared -fPIC NAME.c $(pkg-config --variable=schedulerlib sheaf) ...
 */
#ifndef SHEAF_SCHEDULER_H
#define SHEAF_SCHEDULER_H

#include <sheaf/command.h>
#include <sheaf/executor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One job, or one array of jobs. */
struct sheaf_submission {
    const char *name;      /* the campaign's, by which `list` must find it */
    uint32_t first, count; /* its workers' numbers */
    uint32_t cores, gpus;  /* for each, on one node */
    int64_t mebibytes;     /* for each; 0 for the site's default */
    int64_t seconds;       /* at least a minute; 0 for the site's default */
};

/* Each list of texts ends with NULL, or is NULL for none. */
struct sheaf_scheduler {
    /* Adds the words of the command that submits the script on its standard input. The `extra`
     * option follows them. */
    void (*submit)(struct sheaf_ctx *ctx, const struct sheaf_submission *submission,
                   struct sheaf_command *command);
    /* Words for bash that give, in the job, its worker's number and its id. An id has no slash. */
    const char *number, *id;
    /* Adds each of the campaign's jobs that has not ended, with its `number`, `id` and `state`. Set
     * `fate` if it is known to be on its way out because a person removed it. Fail rather than pass
     * over what you cannot read: the tasks of a missing worker are run again. */
    int (*list)(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                struct sheaf_listing *listing);
    /* The words of the command that removes the jobs whose ids follow. */
    const char *const *cancel;

    /* The rest is optional. */
    uint32_t largest_array, ids_at_once; /* in a submission and in a removal; 0 for 1 */
    /* Parts of its commands' complaints: that it cannot be reached just now; that it has no room
     * for so many jobs; and that a job has ended already, or is ending. */
    const char *const *unreachable, *const *full, *const *gone;
    const char *const *reserved;       /* words that `extra` may not hold, such as "-N*" */
    const char *const *core_variables; /* that it sets to a job's cores; tasks get their own */
    int restart_status;                /* a script that exits with it is queued again */
    /* Changes the defaults in `site`, and refuses bad options. */
    int (*describe)(struct sheaf_ctx *ctx, struct sheaf_site *site);
    /* If `describe` can name an allocation: what submits, lists and cancels in one. */
    const struct sheaf_executor *in_allocation;
};

/* Runs a command that is safe to repeat, within the `timeout` option, and tries again while the
 * scheduler is unreachable. It fails unless the command succeeds, or complains only of jobs that
 * have gone. Without a campaign it tries once. */
int sheaf_scheduler_ask(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                        struct sheaf_command *command);
/* The name of the user whose campaign it is, valid until the next call; or NULL. */
const char *sheaf_scheduler_user(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign);

/* These must be in the plugin's table of options. */
#define SHEAF_SCHEDULER_OPTIONS                                                                    \
    {"setup", SHEAF_TEXT, NULL, "A bash command to run before each worker, such as module load"},  \
        {"extra", SHEAF_TEXT, NULL, "More options for submitting, quoted as in a shell"},          \
        {"timeout", SHEAF_DURATION, "1m", "How long one of the scheduler's commands may take"},    \
    {                                                                                              \
        "patience", SHEAF_DURATION, "3m", "How long to keep trying a scheduler that is down"       \
    }

/* In place of SHEAF_EXECUTOR(). Give `name`, `summary` and `options`; the state is taken. */
#define SHEAF_SCHEDULER(table, ...)                                                                \
    const struct sheaf_scheduler *const sheaf_scheduler_table = &(table);                          \
    SHEAF_EXECUTOR(sheaf_scheduler_operations, __VA_ARGS__, .state_size = sizeof(void *),          \
                   .open = sheaf_scheduler_open, .close = sheaf_scheduler_close)

/* Only for that macro. */
extern const struct sheaf_scheduler *const sheaf_scheduler_table
    __attribute__((visibility("hidden")));
extern const struct sheaf_executor sheaf_scheduler_operations;
int sheaf_scheduler_open(struct sheaf_ctx *ctx);
void sheaf_scheduler_close(struct sheaf_ctx *ctx);

#ifdef __cplusplus
}
#endif
#endif

/* The bash around a worker, for where no scheduler can be asked how it ended. It gives the worker
 * the environment of `sheaf run`, passes signals on, and ends whatever the worker leaves behind. */
#ifndef PLUGINS_COMMON_JOB_H
#define PLUGINS_COMMON_JOB_H

#include <sheaf/executor.h>

/* Call before the first job is started. */
int job_store_environment(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                          const struct sheaf_batch *batch);

/* A script is these three parts. The first sets $sheaf_worker to `number`, which is text for bash,
 * and $sheaf_dir to the campaign's directory; or it exits with SHEAF_EXIT_NO_DIRECTORY. */
void job_add_arrival(struct sheaf_text *script, const struct sheaf_campaign *campaign,
                     const struct sheaf_batch *batch, const char *number);
/* Starts the worker as process $sheaf_pid. `identity` is text for bash, between double quotes, that
 * gives its id, attempt, host, cores, count of GPUs, bytes of memory and seconds left. Each of the
 * last four may be 0, as in sheaf_self. */
void job_add_start(struct sheaf_ctx *ctx, struct sheaf_text *script,
                   const struct sheaf_campaign *campaign, const struct sheaf_batch *batch,
                   const char *identity);
/* Waits for its end, and leaves its exit status in $sheaf_status. */
void job_add_wait(struct sheaf_text *script);

/* Room for the texts of a sheaf_self. */
struct job_identity {
    char id[48], host[64], gpus[256];
};
/* Called in the worker, to read that identity back. */
int job_identify(struct sheaf_ctx *ctx, struct job_identity *room, struct sheaf_self *self);

/* Reads the start of a small file that such a script writes in the campaign's directory. Returns 1,
 * or 0 if it is missing or still empty. */
enum { RECORD_SIZE = 128 };
int job_read_record(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, const char *name,
                    char record[RECORD_SIZE]);

#endif

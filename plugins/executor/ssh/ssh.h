/* What the parts of the ssh executor share. */
#ifndef PLUGINS_EXECUTOR_SSH_SSH_H
#define PLUGINS_EXECUTOR_SSH_SSH_H

#include "../../common/job.h"
#include "../../common/lease.h"
#include "../../common/words.h"
#include <sheaf/command.h>
#include <time.h>

struct host {
    struct berth berth;    /* its size, once it has been probed */
    uint32_t stated_cores; /* 0 unless the file of hosts gives them */
    bool is_ready;         /* its last probe went well */
    time_t failed_at;      /* when one last did not; 0 for never */

    /* For call_hosts(). */
    bool is_called;
    struct sheaf_text script;
    struct sheaf_command call;
};

struct ssh {
    struct host *hosts;
    size_t count, capacity;
    struct sheaf_text extra; /* words, each followed by a NUL */
    struct sheaf_node *nodes;
    struct job_identity identity; /* in a worker */
};

/* hosts.c */

/* Reads the `hosts` option, unless this instance already has. Listing and cancelling need none. A
 * file is looked for in `directory`, or here if that is NULL. */
int read_hosts(struct sheaf_ctx *ctx, const char *directory);
/* NULL if it is not one of them. */
struct host *find_host(const struct ssh *ssh, const char *name);

/* call.c */

/* Adds the words of a command that runs bash on the host. */
void add_call(struct sheaf_ctx *ctx, const struct host *host, struct sheaf_command *command);
/* Runs the script of each host that `is_called`, many at once. */
int call_hosts(struct sheaf_ctx *ctx, char *const *environment);
/* Finds the size of each host that `is_called`, and whether it is ready. `check` is bash that must
 * not exit with SHEAF_EXIT_NO_DIRECTORY there. */
int probe_hosts(struct sheaf_ctx *ctx, const char *check, char *const *environment);
/* Adds why a host's last call did not go well. */
void explain_host(const struct host *host, struct sheaf_text *text);
/* After a probe: warns of each host that is not ready; or, if `is_fatal`, fails with them all. */
int report_hosts(struct sheaf_ctx *ctx, bool is_fatal);

/* submit.c */

int64_t ssh_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                   const struct sheaf_batch *batch);

#endif

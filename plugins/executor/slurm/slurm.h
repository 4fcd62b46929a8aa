/* What the parts of the Slurm executor share. */
#ifndef PLUGINS_EXECUTOR_SLURM_SLURM_H
#define PLUGINS_EXECUTOR_SLURM_SLURM_H

#include "../../common/tool.h"

struct slurm {
    struct sheaf_text extra; /* that option's words, each followed by a NUL */
    char id[48];             /* in a worker, its own */
    bool cluster_checked;    /* it is the campaign's */
    pid_t srun;              /* the step that this process last started, or 0 */
};

/* call.c */

/* Whether the command failed for a reason that may pass. */
bool slurm_failed_for_now(const struct tool *tool);
/* Runs a command that is safe to repeat, and requires it to succeed. */
int slurm_ask(struct sheaf_ctx *ctx, struct tool *tool);
/* Begins a query of the jobs or steps of the user who owns the campaign. */
int slurm_begin_squeue(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                       struct tool *tool);
/* Reads [D-][[H:]M:]S at the start of `text`; 0 for anything else, such as "infinite". */
double slurm_seconds(const char *text);

/* site.c */

struct slurm_limits {
    uint32_t array_size; /* at least 1 */
    uint32_t room;       /* for more jobs in the queue */
};
int slurm_limits(struct sheaf_ctx *ctx, uint32_t wanted, struct slurm_limits *limits);
int slurm_describe(struct sheaf_ctx *ctx, struct sheaf_site *site);
int slurm_hosts(struct sheaf_ctx *ctx, struct sheaf_names *hosts);
/* Also gives each node's idle CPUs, by its code. The caller frees them. */
int slurm_nodes(struct sheaf_ctx *ctx, struct sheaf_names *hosts, uint32_t **idle);

/* queue.c */

int slurm_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
               struct sheaf_listing *listing);
int slurm_cancel(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                 const char *const *ids, size_t count);
int slurm_identify(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                   struct sheaf_self *self);
bool slurm_needs_successor(struct sheaf_ctx *ctx);

/* submit.c */

int64_t slurm_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                     const struct sheaf_batch *batch);

/* step.c: workers inside an allocation. */

int step_describe(struct sheaf_ctx *ctx, struct sheaf_site *site);
int64_t step_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                    const struct sheaf_batch *batch);
int step_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
              struct sheaf_listing *listing);
/* The seconds that the job around this process has left; 0 if unlimited or unknown. */
double slurm_time_left(struct sheaf_ctx *ctx);

#endif

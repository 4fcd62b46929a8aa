/* Plugins of kind "executor" supply workers.
 *
 * The run directory holds the truth. A scheduler only starts copies of one script, says which of
 * them still exist, and removes them. What a worker runs is the host's business.
 *
 * The host owns every struct here but sheaf_executor, and later releases may add fields. */
#ifndef SHEAF_EXECUTOR_H
#define SHEAF_EXECUTOR_H

#include <sheaf/plan.h>
#include <sheaf/plugin.h>

/* A worker exits with this status if work remains and it could submit no successor. An executor
 * may have the scheduler start it again. */
#define SHEAF_EXIT_AGAIN 75
/* Since ABI 2. That of a script whose node cannot write to the campaign's directory. */
#define SHEAF_EXIT_NO_DIRECTORY 97

SHEAF_BEGIN_DECLS

/* Since ABI 2. A worker puts back each of the batch's variables that it lacks. A script may list in
 * this one, separated by blanks, the names that it was given; those were unset on purpose. */
#define SHEAF_BEFORE_SETUP "SHEAF_BEFORE_SETUP"

/* Since ABI 2. A kind of node, as one partition has it. Plugins allocate these, so it never grows.
 */
struct sheaf_node {
    char partition[64]; /* "" where the scheduler has none */
    bool chosen;        /* with the options as they are, a job may get it */
    bool exclusive;     /* and then gets all of it */
    uint32_t cores, gpus;
    int64_t memory; /* the most bytes that one job may have */
};

/* What an executor has to offer. Its texts are valid until the plugin is closed. */
struct sheaf_site {
    /* Defaults for the settings of these names. */
    uint32_t slots;
    double overhead, job_time;
    /* What tasks on this machine may share. */
    int64_t memory;   /* bytes; 0 for no limit */
    const char *gpus; /* device names separated by commas; NULL for none */

    uint32_t job_cores; /* the default for that setting; 0 for 1 */
    double time_limit;  /* the most seconds that a job may ask for; 0 for no limit */
    /* One word that names nodes which this process already holds, or NULL. In an allocation the
     * host asks for `slots` workers together, and each fills a node. */
    const char *allocation;

    /* Since ABI 2. Further limits that the defaults keep to; 0 for none. */
    uint32_t job_limit;     /* jobs at once, whatever their size */
    double core_time_limit; /* a job's cores times its seconds */
    uint32_t core_multiple; /* a job is given, and charged, a multiple of this many cores */

    /* Since ABI 2. The bytes that a job gets if it asks for none; 0 if unknown. It gets as many
     * times `job_memory` as give each core `core_memory`; or, if it has GPUs and this is not 0,
     * `gpu_memory` for each. The host asks for what it has learned only where that is more. */
    int64_t job_memory, core_memory, gpu_memory;
    /* Since ABI 2. If any is chosen, the host asks for nothing that the chosen ones cannot hold. */
    const struct sheaf_node *nodes;
    size_t node_count;

    /* Since ABI 2. It can neither throttle a batch nor heed `after`, so all dispatch is `pull`. */
    bool pull_only;
    /* Since ABI 2. No more workers than this can run at once, whatever the user says; or 0. */
    uint32_t most_slots;
    /* Since ABI 2. Tasks on this machine are in a scheduler's job, so may get its signals too. */
    bool shares_signals;
    /* Since ABI 2. A worker gets all of one of the `nodes`, whatever it asked for, and `identify`
     * says how much that is. So the host asks for no more than each node that could serve has. */
    bool fills_nodes;
};

/* The workers of one plan. They are numbered from 0 in the order submitted. Any process may submit,
 * list or cancel them, so an executor remembers nothing between calls, except in `directory`. */
struct sheaf_campaign {
    const char *name;       /* unique; lower-case letters, digits and hyphens */
    const char *directory;  /* absolute; it exists, and nodes share it */
    const char *allocation; /* from sheaf_site, when the campaign began */
    bool hurried;           /* the caller would rather have a failure than wait for a retry */
    /* Since ABI 2. Absolute; a relative path in an option starts here, wherever the caller is. */
    const char *working_directory;
};

/* What one worker needs, all on one node. */
struct sheaf_request {
    uint32_t cores, gpus;
    int64_t memory;   /* bytes; 0 for the site's default */
    double time;      /* seconds; 0 for the site's default */
    double runtime;   /* seconds that it should really take; `time` if unknown */
    const char *host; /* one that `hosts` gave, or NULL */
    /* Earlier requests of the batch, by index. Starting before they have ended, however they end,
     * wastes the worker but does no harm. */
    struct sheaf_span after;
};

struct sheaf_batch {
    /* Request i is for worker first + i. Alike requests are next to each other. */
    const struct sheaf_request *const *requests;
    uint32_t first, count;
    uint32_t slots; /* how many may run at once */
    enum sheaf_dispatch dispatch;
    bool demand_hosts; /* otherwise a host is a preference */

    /* A worker is a bash script: a line that sets $sheaf_worker to its number, `prologue`, a
     * command that prepares the node if the site has one, and `epilogue`. It takes care of its own
     * output. */
    const char *prologue, *epilogue;
    char *const *environment; /* for the script */

    /* If set, add to it what would be submitted, and neither submit nor write anything. Return
     * how many the scheduler would take. */
    struct sheaf_text *preview;

    /* Since ABI 2. Hosts on which workers have lately failed, separated by commas; or NULL. Keep
     * away from them, if any other will do. */
    const char *avoid;
    /* Since ABI 2. Workers that are listed as running, but have ended their last task. The caller
     * may be one, so what they hold can be given to this batch. */
    struct sheaf_span leaving;
};

enum sheaf_worker_state {
    SHEAF_WORKER_QUEUED = 1,
    SHEAF_WORKER_HELD,    /* it will not start unless a person acts */
    SHEAF_WORKER_RUNNING, /* any state in which its processes may exist */
    SHEAF_WORKER_ENDED,
};

/* Why a worker ended, where that was the scheduler's doing or a person's. */
enum sheaf_fate {
    SHEAF_FATE_OTHER,
    SHEAF_FATE_REMOVED,
    SHEAF_FATE_PREEMPTED,
    SHEAF_FATE_NODE_LOST, /* so its processes may still exist */
    SHEAF_FATE_OUT_OF_MEMORY,
};

struct sheaf_worker {
    uint32_t number;
    uint32_t attempt; /* how often the scheduler has restarted it under this id */
    enum sheaf_worker_state state;
    int exit_status;  /* of the script, once it has ended; 0 if unknown */
    char id[48];      /* the scheduler's; no blanks; "" if it has none yet */
    char reason[256]; /* why it waits or how it ended, in the scheduler's words */

    /* Since ABI 2. It is queued, but waits for more than its turn, so `reason` is worth showing. */
    bool hindered;
    enum sheaf_fate fate; /* since ABI 2 */
    char host[64];        /* since ABI 2; where it ran, as `avoid` would name it; "" if unknown */
};

struct sheaf_listing {
    /* Gives a zeroed entry, valid until the next call, or NULL with a failure recorded. */
    struct sheaf_worker *(*add)(struct sheaf_listing *listing);
};

/* What a worker learns about itself. Its texts are valid until the plugin is closed. */
struct sheaf_self {
    const char *id; /* exactly as `list` gives it, like `attempt` */
    uint32_t attempt;
    const char *host; /* the scheduler's name for the node */
    /* What it was given. Zero for what was requested. */
    uint32_t cores;
    int64_t memory;
    double time_left;
    const char *gpus; /* device names separated by commas */

    /* Since ABI 2. The scheduler's signals, or 0. A worker always stops on SIGTERM. */
    int stop_signal; /* another that tells it to stop */
    /* One that is harmless, and that every process of a job gets before any is told to stop. A task
     * that ends just after it may have been cut short, so is not believed until no stop follows. */
    int warning_signal;
    /* Since ABI 2. The names of variables, then NULL; or NULL for none. Each that tasks would lack
     * is set to the task's cores. */
    const char *const *core_variables;
    /* Since ABI 2. It costs nothing while it is idle, so it stays for as long as others have work
     * in hand, to take that over if they are lost. */
    bool keeps_watch;
};

struct sheaf_executor {
    /* Required. Fills in the zeroed `site`. */
    int (*describe)(struct sheaf_ctx *ctx, struct sheaf_site *site);

    /* Without `submit`, tasks run in the calling process. With it, `list`, `cancel` and `identify`
     * are required too. It returns how many requests, from the first, the scheduler has taken, or
     * -1. If the queue is full that is fewer than all, and the host offers the rest later. */
    int64_t (*submit)(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                      const struct sheaf_batch *batch);
    /* Adds every worker that has not ended, and any that have. Others take over the tasks of an
     * attempt that is missing, ended or restarted, so fail rather than give part of the list. */
    int (*list)(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                struct sheaf_listing *listing);
    /* Removes the workers with these ids unless they have started. If `ids` is NULL it removes all
     * of the campaign's, started or not. It need not wait for them to go. */
    int (*cancel)(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                  const char *const *ids, size_t count);
    /* Called in a worker. Fills in the zeroed `self`. */
    int (*identify)(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                    struct sheaf_self *self);

    /* Optional. Called in a worker that was told to end early: whether it should see to a
     * successor. It should not if a person removed it, which is the default. */
    bool (*needs_successor)(struct sheaf_ctx *ctx);
    /* Optional. Adds the nodes that a request may name. Without it, requests name none. */
    int (*hosts)(struct sheaf_ctx *ctx, struct sheaf_names *hosts);

    /* Since ABI 2, and optional. Whether this NAME=VALUE of the calling process describes a job
     * that it is in. If so, workers and their tasks do not inherit it. In an allocation they are
     * part of that job, and this is not asked. */
    bool (*withholds)(struct sheaf_ctx *ctx, const char *variable);
    /* Since ABI 2, and optional. Called before tasks run, and in a worker after
     * `identify`. Gives the environment that they start from, in place of the calling process's. It
     * ends with NULL, and is valid until the next call or until the plugin is closed. Returns NULL
     * on failure. */
    char *const *(*prepare)(struct sheaf_ctx *ctx);
    /* Since ABI 2, and optional. Called after `needs_successor` has said yes: whether the worker
     * was ended only to make room for another job, so that its tasks are not to blame. */
    bool (*was_preempted)(struct sheaf_ctx *ctx);
    /* Since ABI 2, and optional. As `submit`, for workers that should start one at a time, once all
     * others of the campaign have ended, however they end. With it, `list` must give each `fate`.
     */
    int64_t (*submit_standbys)(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                               const struct sheaf_batch *batch);
};

#define SHEAF_EXECUTOR(operations, ...) SHEAF_PLUGIN(SHEAF_KIND_EXECUTOR, operations, __VA_ARGS__)

SHEAF_END_DECLS
#endif

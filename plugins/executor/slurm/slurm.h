/* What the parts of the Slurm executor share. */
#ifndef PLUGINS_EXECUTOR_SLURM_SLURM_H
#define PLUGINS_EXECUTOR_SLURM_SLURM_H

#include "../../common/patience.h"
#include "../../common/words.h"
#include <sheaf/executor.h>

enum { NAME_SIZE = 128 };

/* What a user may have. Each is INFINITY if there is no limit. */
struct allowance {
    double time, core_time; /* seconds, for one job */
    double memory;          /* bytes, for one job */
    double cpus, jobs;      /* running at once */
    double queued;          /* jobs, running or not */
};

/* What is known of the partitions that jobs will name. */
struct survey {
    struct allowance allowance; /* the best that any of them gives */
    double enforced_time;       /* a job that asks for more is refused all the same */
    uint32_t total_cpus;
    /* For a job in the first of them. Each is "" if unknown. */
    char partition[NAME_SIZE], account[NAME_SIZE], qos[NAME_SIZE];
};

struct slurm {
    struct sheaf_text extra;    /* that option's words, each followed by a NUL */
    struct sheaf_text settings; /* the cluster's, once read */
    struct survey survey;
    bool surveyed;
    char id[48];          /* in a worker, its own */
    bool cluster_checked; /* it is the campaign's */
    bool no_room_noted, script_shown;
    bool mem_was_refused;     /* in favour of --mem-per-cpu */
    struct sheaf_node *nodes; /* as last described */
    size_t node_capacity;
    char **task_environment;
    bool preempted; /* this worker, as far as needs_successor found */
    pid_t srun;     /* the step that this process last started, or 0 */
};

/* options.c */

int slurm_read_extra(struct sheaf_ctx *ctx);
enum choice {
    CHOICE_PARTITION,
    CHOICE_ACCOUNT,
    CHOICE_QOS,
    CHOICE_TIME,
    CHOICE_MEM,
    CHOICE_MEM_PER_CPU,
    CHOICE_MEM_PER_GPU,
    CHOICE_EXCLUDE,
    CHOICE_HINT,
    CHOICE_THREADS,
    CHOICES
};
/* NULL if it is left to Slurm. */
const char *slurm_choice(struct sheaf_ctx *ctx, enum choice choice);
/* In seconds; 0 if there is none, or it is unlimited. */
double slurm_chosen_time(struct sheaf_ctx *ctx);
/* Reads a size, which without a unit is in MiB. 0 for NULL or anything else. */
int64_t slurm_bytes(const char *text);
/* In bytes, for one of the three choices of memory; 0 if there is none. */
int64_t slurm_chosen_memory(struct sheaf_ctx *ctx, enum choice choice);
/* How many of a core's threads a job may use; 0 for all. */
uint32_t slurm_chosen_threads(struct sheaf_ctx *ctx);
bool slurm_chose_exclusive(struct sheaf_ctx *ctx);

/* call.c */

bool slurm_in_worker(const struct sheaf_ctx *ctx);
/* Whether the command failed for a reason that may pass. */
bool slurm_failed_for_now(const struct sheaf_command *tool);
/* Runs a command that is safe to repeat. Returns 0 whatever its status in the end. */
int slurm_try(struct sheaf_ctx *ctx, struct sheaf_command *tool);
/* The same, but requires it to succeed. In a hurry it is run only once. */
enum { PATIENT, HURRIED };
int slurm_ask(struct sheaf_ctx *ctx, struct sheaf_command *tool, bool hurried);
/* Reads `scontrol show config`, unless this instance already has. */
int slurm_read_settings(struct sheaf_ctx *ctx, bool hurried);
struct slurm_setting {
    char text[2048];
};
/* Empty if there is none of this name, or they have not been read. */
struct slurm_setting slurm_setting(const struct sheaf_ctx *ctx, const char *name);
/* Begins a query of the jobs or steps of the user who owns the campaign. */
int slurm_begin_squeue(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                       struct sheaf_command *tool);
/* Reads [D-][[H:]M:]S at the start of `text`; 0 for anything else, such as "infinite". */
double slurm_seconds(const char *text);

/* site.c */

/* Made once for each instance. What cannot be read counts as no limit. */
const struct survey *slurm_survey(struct sheaf_ctx *ctx);
int slurm_describe(struct sheaf_ctx *ctx, struct sheaf_site *site);
int slurm_hosts(struct sheaf_ctx *ctx, struct sheaf_names *hosts);
/* Also gives each node's idle CPUs, by its code. The caller frees them. */
int slurm_nodes(struct sheaf_ctx *ctx, struct sheaf_names *hosts, uint32_t **idle);

/* nodes.c */

/* Adds the nodes and the default memory, as far as they can be read. Survey first. */
int slurm_describe_nodes(struct sheaf_ctx *ctx, struct sheaf_site *site);
/* Of this many CPUs in the job that this process is in, those that its tasks may use. */
uint32_t slurm_usable_cpus(struct sheaf_ctx *ctx, uint32_t cpus);

/* memory.c */

/* Adds the options for a request's cores, time and memory. */
void slurm_add_size(struct sheaf_ctx *ctx, const struct sheaf_request *shape,
                    struct sheaf_command *sbatch);
/* Whether sbatch has refused how memory was asked for, and another way is now to be used. */
bool slurm_respell_memory(struct sheaf_ctx *ctx, const struct sheaf_command *sbatch);
/* Where Slurm polls jobs' memory, it says why it killed one only in the job's stderr. */
void slurm_add_error_file(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                          uint32_t first, bool is_array, struct sheaf_command *sbatch);
/* Looks in that file. `index` is NULL for a job that is not in an array. */
bool slurm_killed_for_memory(const struct sheaf_campaign *campaign, uint32_t first,
                             const char *index);

/* tasks.c */

extern const char *const slurm_core_variables[];
char *const *slurm_prepare(struct sheaf_ctx *ctx);

/* room.c */

struct room {
    uint32_t array_size; /* at least 1 */
    uint32_t jobs;       /* of the batch */
};
/* After a failure it is what the options and Slurm's defaults allow. `others` are jobs that go with
 * the batch, and were submitted or previewed before it. */
int slurm_room(struct sheaf_ctx *ctx, const struct sheaf_batch *batch, uint32_t others,
               struct room *room);
/* sbatch has refused a single job, as one too many. Returns 1 if another's end could make room. */
int slurm_room_will_come(struct sheaf_ctx *ctx, const struct sheaf_command *sbatch);

/* states.c */

/* Sets its state, its reason, its fate and whether it is hindered. */
void slurm_classify(const char *state, const char *reason, struct sheaf_worker *worker);
/* From squeue's exit_code, which was a wait status before 23.02. */
int slurm_exit_status(const char *exit_code);

/* queue.c */

int slurm_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
               struct sheaf_listing *listing);
int slurm_cancel(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                 const char *const *ids, size_t count);
int slurm_identify(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                   struct sheaf_self *self);
bool slurm_needs_successor(struct sheaf_ctx *ctx);
bool slurm_was_preempted(struct sheaf_ctx *ctx);
/* Adds ":ID" for the campaign's latest arrays that have not ended. Returns how many jobs it has. */
int64_t slurm_add_dependencies(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                               struct sheaf_text *dependency);

/* submit.c */

int64_t slurm_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                     const struct sheaf_batch *batch);
int64_t slurm_submit_standbys(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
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

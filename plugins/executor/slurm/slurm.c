/* Workers as Slurm jobs, or as steps of the allocation that sheaf was started in. */
#include "slurm.h"
#include "../../common/enclosing.h"

static void close_slurm(struct sheaf_ctx *ctx)
{
    struct slurm *slurm = sheaf_state(ctx);
    sheaf_text_free(&slurm->extra);
    sheaf_text_free(&slurm->settings);
    free(slurm->nodes);
    free(slurm->task_environment);
}

static const struct sheaf_option options[] = {
    {"partition", SHEAF_TEXT, NULL, "The partition, or several separated by commas"},
    {"account", SHEAF_TEXT, NULL, "The account to charge"},
    {"qos", SHEAF_TEXT, NULL, "The quality of service"},
    {"setup", SHEAF_TEXT, NULL, "A bash command to run before each worker, such as module load"},
    {"extra", SHEAF_TEXT, NULL, "More options for sbatch, quoted as in a shell"},
    {"max_queued", SHEAF_COUNT, NULL, "The most jobs to submit at a time"},
    {"memory_flag", SHEAF_CHOICE, "auto|mem|mem-per-cpu|none",
     "How memory is asked for; auto is --mem, unless the site's refusal names --mem-per-cpu"},
    {"check_nodes", SHEAF_BOOL, "yes",
     "Fail a task that no node of the partition could hold; say no if the site reroutes jobs"},
    {"host_feature", SHEAF_TEXT, NULL,
     "If each node has a feature that is this prefix and its name, hosts are preferred by that"},
    {"allocation", SHEAF_CHOICE, "use|ignore",
     "Inside a Slurm job: run on its nodes, or submit new jobs"},
    {"patience", SHEAF_DURATION, "3m", "How long to keep trying a controller that does not answer"},
    {0},
};

static const struct sheaf_executor operations = {
    .describe = slurm_describe,
    .submit = slurm_submit,
    .list = slurm_list,
    .cancel = slurm_cancel,
    .identify = slurm_identify,
    .needs_successor = slurm_needs_successor,
    .hosts = slurm_hosts,
    .withholds = describes_enclosing_job,
    .prepare = slurm_prepare,
    .was_preempted = slurm_was_preempted,
    .submit_standbys = slurm_submit_standbys,
};

SHEAF_EXECUTOR(operations, .name = "slurm", .summary = "Run on Slurm, as job arrays or job steps",
               .options = options, .state_size = sizeof(struct slurm), .open = slurm_read_extra,
               .close = close_slurm);

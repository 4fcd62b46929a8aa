#include "enclosing.h"
#include "words.h"
#include <string.h>

/* Each list is of prefixes, so a whole name ends in "=". */
static const char *const devices[] = {"CUDA_VISIBLE_DEVICES=",
                                      "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=",
                                      "NVIDIA_VISIBLE_DEVICES=",
                                      "ROCR_VISIBLE_DEVICES=",
                                      "GPU_DEVICE_ORDINAL=",
                                      "ZE_AFFINITY_MASK=",
                                      NULL};
static const char *const scratch[] = {"TMPDIR=", "TMP=", "TEMP=", NULL};

static const char *const set_by_gridengine[] = {
    "JOB_ID=",      "JOB_NAME=",          "JOB_SCRIPT=",
    "NHOSTS=",      "NQUEUES=",           "NSLOTS=",
    "PE=",          "PE_HOSTFILE=",       "QUEUE=",
    "REQNAME=",     "REQUEST=",           "RESTARTED=",
    "SGE_ACCOUNT=", "SGE_BINDING=",       "SGE_CWD_PATH=",
    "SGE_HGR_",     "SGE_JOB_SPOOL_DIR=", "SGE_O_",
    "SGE_STD",      "SGE_TASK_",          NULL};
static const char *const set_by_pbs[] = {
    "NCPUS=",   "PBS_ARRAY", "PBS_ENVIRONMENT=", "PBS_JOB",      "PBS_MOMPORT=",
    "PBS_NODE", "PBS_O_",    "PBS_QUEUE=",       "PBS_TASKNUM=", NULL};

const char *const thread_variables[] = {"CUBACORES",
                                        "GOMAXPROCS",
                                        "JULIA_NUM_THREADS",
                                        "MKL_NUM_THREADS",
                                        "NUMEXPR_NUM_THREADS",
                                        "OMP_NUM_THREADS",
                                        "OMP_THREAD_LIMIT",
                                        "OPENBLAS_NUM_THREADS",
                                        "PYTHON_CPU_COUNT",
                                        "ROOT_MAX_THREADS",
                                        "TF_LOOP_PARALLEL_ITERATIONS",
                                        "TF_NUM_THREADS",
                                        NULL};

bool counts_threads(const char *variable)
{
    return has_any_name(variable, thread_variables);
}

static bool describes_slurm_job(const char *variable)
{
    static const char *const set_by_slurm[] = {
        "SLURM_",          "SLURMD_", "SRUN_DEBUG=", "SRUN_CPUS_PER_TASK=",
        "SBATCH_MEM_BIND", "PMI_",    "PMIX_",       NULL};
    /* These are only ever the user's or the site's word to Slurm's commands. */
    static const char *const read_by_slurm[] = {"SLURM_CONF",
                                                "SLURM_CLUSTERS=",
                                                "SLURM_JWT=",
                                                "SLURM_TIME_FORMAT=",
                                                "SLURM_BITSTR_LEN",
                                                "SLURM_DEBUG_FLAGS=",
                                                "SLURM_ACCOUNT=",
                                                "SLURM_PARTITION=",
                                                "SLURM_QOS=",
                                                "SLURM_EXIT_",
                                                NULL};
    const char *id = getenv("SLURM_JOB_ID");
    if (!id || starts_with_any(variable, read_by_slurm))
        return false;
    if (starts_with_any(variable, scratch)) /* many sites make a directory for each job */
        return strstr(variable, id);
    return starts_with_any(variable, set_by_slurm) || starts_with_any(variable, devices);
}

/* Other variables that start with _CONDOR_ are the user's configuration. */
static bool describes_htcondor_job(const char *variable)
{
    static const char *const set_by_htcondor[] = {"_CONDOR_ANCESTOR_",
                                                  "_CONDOR_Assigned",
                                                  "_CONDOR_BIN=",
                                                  "_CONDOR_CHIRP_CONFIG=",
                                                  "_CONDOR_CREDS=",
                                                  "_CONDOR_JOB_AD=",
                                                  "_CONDOR_JOB_IWD=",
                                                  "_CONDOR_JOB_PIDS=",
                                                  "_CONDOR_MACHINE_AD=",
                                                  "_CONDOR_SCRATCH_DIR=",
                                                  "_CONDOR_SLOT=",
                                                  "_CONDOR_SLOT_NAME=",
                                                  "_CONDOR_WRAPPER_ERROR_FILE=",
                                                  "_CHIRP_DELAYED_UPDATE_PREFIX=",
                                                  "BATCH_SYSTEM=",
                                                  NULL};
    if (!getenv("_CONDOR_JOB_AD"))
        return false;
    const char *directory = getenv("_CONDOR_SCRATCH_DIR"), *value = strchrnul(variable, '=');
    bool in_scratch = directory && *directory && *value &&
                      strncmp(value + 1, directory, strlen(directory)) == 0 && !strchr(value, ':');
    return in_scratch || starts_with_any(variable, set_by_htcondor) ||
           starts_with_any(variable, devices) || counts_threads(variable);
}

/* Other programs use the name JOB_ID too. */
bool in_gridengine_job(void)
{
    return getenv("JOB_ID") && getenv("SGE_JOB_SPOOL_DIR");
}

static bool describes_job(const char *variable, const char *id, const char *const *set_by_scheduler)
{
    if (starts_with_any(variable, scratch))
        return strstr(variable, id);
    return starts_with_any(variable, set_by_scheduler) || starts_with_any(variable, devices);
}

bool counts_threads_of_pbs_job(const char *variable)
{
    static const char threads[] = "OMP_NUM_THREADS=";
    const char *cores = getenv("NCPUS");
    return getenv("PBS_JOBID") && cores && strncmp(variable, threads, strlen(threads)) == 0 &&
           strcmp(variable + strlen(threads), cores) == 0;
}

static bool describes_pbs_job(const char *variable)
{
    const char *id = getenv("PBS_JOBID");
    return id && (counts_threads_of_pbs_job(variable) || describes_job(variable, id, set_by_pbs));
}

static bool describes_gridengine_job(const char *variable)
{
    const char *id = getenv("JOB_ID");
    return id && in_gridengine_job() && describes_job(variable, id, set_by_gridengine);
}

bool belongs_to_node(const char *variable)
{
    static const char *const of_session[] = {"HOSTNAME=",        "KRB5CCNAME=",      "SSH_",
                                             "XDG_RUNTIME_DIR=", (JOB_VARIABLE "="), NULL};
    return starts_with_any(variable, of_session) || starts_with_any(variable, scratch) ||
           starts_with_any(variable, devices) || starts_with_any(variable, set_by_gridengine) ||
           starts_with_any(variable, set_by_pbs);
}

bool describes_enclosing_job(struct sheaf_ctx *ctx, const char *variable)
{
    (void)ctx;
    return describes_slurm_job(variable) || describes_htcondor_job(variable) ||
           describes_gridengine_job(variable) || describes_pbs_job(variable) ||
           strncmp(variable, JOB_VARIABLE "=", strlen(JOB_VARIABLE "=")) == 0;
}

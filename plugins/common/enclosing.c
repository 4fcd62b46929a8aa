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
    for (const char *const *name = thread_variables; *name; name++)
        if (strncmp(variable, *name, strlen(*name)) == 0 && variable[strlen(*name)] == '=')
            return true;
    return false;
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

bool describes_enclosing_job(struct sheaf_ctx *ctx, const char *variable)
{
    (void)ctx;
    return describes_slurm_job(variable) || describes_htcondor_job(variable);
}

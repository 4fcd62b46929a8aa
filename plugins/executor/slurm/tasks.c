/* What a task finds in its environment, so that srun and mpirun take it for a job of its own size.
 */
#include "slurm.h"
#include <unistd.h>

/* mpirun counts its slots in the second. */
const char *const slurm_core_variables[] = {"SLURM_CPUS_PER_TASK", "SLURM_TASKS_PER_NODE", NULL};

/* These describe the whole job. */
static const char *const dropped[] = {
    "SLURM_CPUS_PER_TASK=", "SLURM_TASKS_PER_NODE=", "SLURM_TRES_PER_TASK=", "SRUN_CPUS_PER_TASK=",
    "SLURM_CPU_BIND",       "SLURM_OVERLAP=",        "SLURM_OVERCOMMIT=",    NULL};

/* The worker shares out the cores, so steps neither wait for each other nor are bound to the same
 * few. Overcommitting lets N ranks start, though srun reads SLURM_CPUS_PER_TASK as each one's. */
static char *const added[] = {"SLURM_OVERLAP=1", "SLURM_OVERCOMMIT=1", "SLURM_CPU_BIND=none"};

char *const *slurm_prepare(struct sheaf_ctx *ctx)
{
    struct slurm *slurm = sheaf_state(ctx);
    size_t count = 0;
    while (environ[count])
        count++;
    free(slurm->task_environment);
    char **next = slurm->task_environment =
        sheaf_alloc(ctx, count + SHEAF_COUNT_OF(added) + 1, sizeof *next);
    for (size_t i = 0; next && i < count; i++)
        if (!starts_with_any(environ[i], dropped))
            *next++ = environ[i];
    for (size_t i = 0; next && i < SHEAF_COUNT_OF(added); i++)
        *next++ = added[i];
    return slurm->task_environment;
}

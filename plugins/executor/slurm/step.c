/* Inside an allocation: one srun starts a worker on each node. Its step is named
 * CAMPAIGN-FIRST-COUNT. */
#include "../../common/setup.h"
#include "slurm.h"
#include <errno.h>
#include <fcntl.h>
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STEP_OVERHEAD = 1 }; /* seconds */

double slurm_time_left(struct sheaf_ctx *ctx)
{
    /* Slurm 23.02 and later spare us the question. */
    uint32_t end = leading_number(getenv("SLURM_JOB_END_TIME"));
    if (end > time(NULL))
        return (double)(end - time(NULL));
    SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
    SHEAF_COMMAND_ADD(&squeue, "squeue", "--noheader", "--format=%A %L");
    sheaf_command_addf(&squeue, "--jobs=%s", getenv("SLURM_JOB_ID"));
    if (slurm_ask(ctx, &squeue, PATIENT) < 0) {
        sheaf_recover(ctx);
        return 0;
    }
    /* The last element of an array has the array's id, which brings the others with it. */
    for (char *lines = squeue.output.data, *line; (line = strsep(&lines, "\n"));)
        if (leading_number(strsep(&line, " ")) == leading_number(getenv("SLURM_JOB_ID")) && line)
            return slurm_seconds(line);
    return 0;
}

int step_describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    uint32_t nodes = leading_number(getenv("SLURM_JOB_NUM_NODES"));
    site->allocation = getenv("SLURM_JOB_ID");
    site->slots = nodes ? nodes : 1;
    site->job_cores = slurm_usable_cpus(ctx, leading_number(getenv("SLURM_JOB_CPUS_PER_NODE")));
    site->overhead = STEP_OVERHEAD;
    site->time_limit = slurm_time_left(ctx);
    return 0;
}

static int ask_steps(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                     struct sheaf_command *squeue)
{
    if (slurm_begin_squeue(ctx, campaign, squeue) < 0)
        return -1;
    SHEAF_COMMAND_ADD(squeue, "--steps", "--format=%j|%i");
    return slurm_ask(ctx, squeue, campaign->hurried);
}

/* Whether the last srun has ended. If so its wait status is in `status`. */
static bool reap(struct slurm *slurm, int *status)
{
    if (slurm->srun > 0 && waitpid(slurm->srun, status, WNOHANG) != 0)
        slurm->srun = 0;
    return slurm->srun <= 0;
}

int step_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
              struct sheaf_listing *listing)
{
    reap(sheaf_state(ctx), NULL);
    SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
    if (ask_steps(ctx, campaign, &squeue) < 0)
        return -1;
    size_t length = strlen(campaign->name);
    for (char *lines = squeue.output.data, *line; (line = strsep(&lines, "\n"));) {
        if (strncmp(line, campaign->name, length) != 0 || line[length] != '-')
            continue;
        char *rest = line + length + 1;
        uint32_t first = leading_number(strsep(&rest, "-"));
        uint32_t count = leading_number(strsep(&rest, "."));
        for (uint32_t i = 0; rest && i < count; i++) {
            struct sheaf_worker *worker = listing->add(listing);
            if (!worker)
                return -1;
            worker->number = first + i;
            worker->state = SHEAF_WORKER_RUNNING;
            snprintf(worker->id, sizeof worker->id, "%s.%s", campaign->allocation, rest);
        }
    }
    return 0;
}

/* Until the step is listed its workers would be taken for dead. */
static int await_step(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                      const char *name, const char *log)
{
    int status = 0;
    for (useconds_t pause = 50000; !reap(sheaf_state(ctx), &status);
         pause += pause < 900000 ? pause / 2 : 0) {
        usleep(pause);
        SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
        if (ask_steps(ctx, campaign, &squeue) < 0)
            return -1;
        if (strstr(squeue.output.data, name))
            return 0;
    }
    if (status == 0)
        return 0;
    struct sheaf_input *in = sheaf_input_open(ctx, log);
    char *line;
    sheaf_fail_system(ctx, 0, "srun could not start the workers: %s; see %s/logs",
                      in && sheaf_input_line(in, &line) > 0 ? line : "it gave no reason",
                      campaign->directory);
    sheaf_input_close(in);
    return -1;
}

/* A step would inherit --gpus-per-task, and its one task on each node would get no more. Returns
 * how many the job has by that option; 0 if it was not given. */
static uint32_t gpus_by_task(void)
{
    const char *each = getenv("SLURM_GPUS_PER_TASK"), *all = getenv("SLURM_TRES_PER_TASK");
    if (!each && !(each = all ? strstr(all, "gpu") : NULL))
        return 0;
    /* The count is the last of such as "a100:2" and "gpu:a100=2". */
    const char *count = each + strcspn(each, ",");
    while (count > each && !strchr(":=", count[-1]))
        count--;
    return leading_number(count) * leading_number(getenv("SLURM_NTASKS"));
}

int64_t step_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                    const struct sheaf_batch *batch)
{
    /* These describe the job's own tasks, and would narrow the step. */
    static const char *const hide[] = {"SLURM_NTASKS",         "SLURM_NPROCS=",
                                       "SLURM_CPUS_PER_TASK=", "SRUN_CPUS_PER_TASK=",
                                       "SLURM_TRES_PER_TASK=", "SLURM_GPUS_PER_TASK=",
                                       "SLURM_TRES_BIND=",     "SLURM_GPU_BIND=",
                                       "SLURM_CPU_BIND",       NULL};
    uint32_t nodes = leading_number(getenv("SLURM_JOB_NUM_NODES"));
    uint32_t count = nodes && nodes < batch->count ? nodes : batch->count;
    char name[128], number[64];
    snprintf(name, sizeof name, "%s-%u-%u", campaign->name, batch->first, count);
    snprintf(number, sizeof number, "$((%u + SLURM_PROCID))", batch->first);
    SHEAF_AUTOTEXT struct sheaf_text script = {0};
    worker_script(ctx, batch, number, "", &script);
    if (!sheaf_text_get(ctx, &script))
        return -1;

    /* Slurm lists a step, not its tasks, so one worker's death must end them all to be seen. */
    SHEAF_AUTOCOMMAND struct sheaf_command srun = {.environment = batch->environment, .hide = hide};
    SHEAF_COMMAND_ADD(&srun, "srun", "--overlap", "--whole", "--ntasks-per-node=1",
                      "--cpu-bind=none", "--mpi=none", "--kill-on-bad-exit=1", "--wait=0",
                      "--export=ALL", "--job-name", name);
    sheaf_command_addf(&srun, "--jobid=%s", campaign->allocation);
    sheaf_command_addf(&srun, "--nodes=%u", count);
    sheaf_command_addf(&srun, "--ntasks=%u", count);
    if (count == nodes && gpus_by_task() > 0)
        sheaf_command_addf(&srun, "--gpus=%u", gpus_by_task());
    SHEAF_COMMAND_ADD(&srun, "/bin/bash", "-c", script.data);
    if (batch->preview) {
        sheaf_command_show(&srun, batch->preview);
        return count;
    }

    SHEAF_AUTOFREE char *log = sheaf_asprintf(ctx, "%s/%u.srun", campaign->directory, batch->first);
    int fd = log ? open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
    if (fd < 0)
        return log ? sheaf_fail_system(ctx, errno, "%s", log) : -1;
    struct slurm *slurm = sheaf_state(ctx);
    slurm->srun = sheaf_command_detach(ctx, &srun, fd);
    close(fd);
    return slurm->srun < 0 || await_step(ctx, campaign, name, log) < 0 ? -1 : (int64_t)count;
}

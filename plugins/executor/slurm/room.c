/* How many more jobs the queue will take. */
#include "slurm.h"
#include <math.h>
#include <string.h>
#include <unistd.h>

/* A batch this small is not worth counting the whole queue for. */
enum { SMALL_SHARE_OF_QUEUE = 100 };

static double number_or_infinity(const char *text)
{
    return text && *text ? (double)leading_number(text) : INFINITY;
}

/* Of those that pass the filters already in `squeue`. Every element of an array counts. */
static int64_t count_jobs(struct sheaf_ctx *ctx, struct sheaf_command *squeue)
{
    SHEAF_COMMAND_ADD(squeue, "--noheader", "--all", "--array", "--format=%t");
    if (slurm_ask(ctx, squeue, PATIENT) < 0)
        return -1;
    int64_t count = 0;
    for (size_t i = 0; i < squeue->output.length; i++)
        count += squeue->output.data[i] == '\n';
    return count;
}

/* MaxJobCount includes everyone's jobs, and jobs that lately ended. */
static int keep_to_cluster(struct sheaf_ctx *ctx, uint32_t wanted, double *room)
{
    double most = number_or_infinity(slurm_setting(ctx, "MaxJobCount").text);
    if (isinf(most))
        return 0;
    SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
    SHEAF_COMMAND_ADD(&squeue, "squeue", "--states=all");
    int64_t present = wanted > most / SMALL_SHARE_OF_QUEUE ? count_jobs(ctx, &squeue) : 0;
    *room = fmin(*room, most - floor(most / 10) - (double)present); /* leaves some for others */
    return present < 0 ? -1 : 0;
}

/* Only jobs that surely count against the limit are counted, so this never finds too little. */
static int keep_to_user(struct sheaf_ctx *ctx, uint32_t previewed, double *room)
{
    const struct survey *survey = slurm_survey(ctx);
    if (!survey || isinf(survey->allowance.queued))
        return survey ? 0 : -1;
    SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
    SHEAF_COMMAND_ADD(&squeue, "squeue", "--partition", survey->partition);
    sheaf_command_addf(&squeue, "--user=%u", getuid());
    if (*survey->account)
        SHEAF_COMMAND_ADD(&squeue, "--account", survey->account);
    if (*survey->qos)
        SHEAF_COMMAND_ADD(&squeue, "--qos", survey->qos);
    int64_t present = count_jobs(ctx, &squeue);
    /* One job is offered in any case: the limit may have changed, and a refusal gives a reason. */
    *room = fmin(*room, fmax(1, survey->allowance.queued - (double)present) - previewed);
    return present < 0 ? -1 : 0;
}

int slurm_room(struct sheaf_ctx *ctx, const struct sheaf_batch *batch, uint32_t others,
               struct room *room)
{
    double jobs = batch->count;
    if (sheaf_option_given(ctx, "max_queued"))
        jobs = fmin(jobs, fmax(0, sheaf_option_real(ctx, "max_queued") - others));
    *room = (struct room){.array_size = 1001, .jobs = (uint32_t)jobs}; /* Slurm's default */
    if (slurm_read_settings(ctx, false) < 0 || keep_to_cluster(ctx, batch->count, &jobs) < 0)
        return -1;
    /* A node may not reach the accounting database, so a worker feels for the limit instead. */
    if (!slurm_in_worker(ctx) && keep_to_user(ctx, batch->preview ? others : 0, &jobs) < 0)
        return -1;

    struct slurm_setting parameters = slurm_setting(ctx, "SchedulerParameters");
    const char *tasks = strstr(parameters.text, "max_array_tasks=");
    double size = fmin(number_or_infinity(slurm_setting(ctx, "MaxArraySize").text),
                       number_or_infinity(tasks ? strchr(tasks, '=') + 1 : NULL));
    room->array_size = (uint32_t)fmax(1, fmin(size, UINT32_MAX));
    room->jobs = (uint32_t)fmax(0, jobs);
    return 0;
}

int slurm_room_will_come(struct sheaf_ctx *ctx, const struct sheaf_command *sbatch)
{
    static const char *const per_user[] = {"AssocMaxSubmitJobLimit", "QOSMaxSubmitJobPerUserLimit",
                                           NULL};
    if (slurm_in_worker(ctx))
        return 1;
    const struct survey *survey = slurm_survey(ctx);
    if (!survey || survey->allowance.queued == 0)
        return survey ? 0 : -1;
    if (!sheaf_command_said(sbatch, per_user))
        return 1;
    SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
    SHEAF_COMMAND_ADD(&squeue, "squeue");
    sheaf_command_addf(&squeue, "--user=%u", getuid());
    int64_t present = count_jobs(ctx, &squeue);
    return present < 0 ? -1 : present > 0;
}

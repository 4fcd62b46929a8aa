/* Finding and removing a campaign's jobs. A job is named CAMPAIGN-FIRST-ANYTHING, where FIRST is
 * the number of the worker at index 0 of its array. Only squeue is asked: sacct may not be there.
 */
#include "slurm.h"
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { IDS_PER_CALL = 2000, MOST_DEPENDENCIES = 500 };

enum field { NAME, ID, STATE, RESTARTS, EXIT_CODE, NODE, REASON, FIELDS };
#define LIST_FORMAT                                                                                \
    "--Format=Name:|,JobArrayID:|,State:|,RestartCnt:|,exit_code:|,NodeList:|,Reason:"

static int add_attempt(const struct sheaf_campaign *campaign, char **field, uint32_t attempt,
                       struct sheaf_listing *listing)
{
    struct sheaf_worker *worker = listing->add(listing);
    if (!worker)
        return -1;
    const char *index = strchr(field[ID], '_');
    uint32_t first = leading_number(field[NAME] + strlen(campaign->name) + 1);
    worker->number = first + (index ? leading_number(index + 1) : 0);
    worker->attempt = attempt;
    slurm_classify(field[STATE], field[REASON], worker);
    bool was_ended = worker->fate == SHEAF_FATE_REMOVED || strcmp(field[STATE], "FAILED") == 0;
    if (was_ended && slurm_killed_for_memory(campaign, first, index))
        worker->fate = SHEAF_FATE_OUT_OF_MEMORY;
    worker->exit_status = slurm_exit_status(field[EXIT_CODE]);
    snprintf(worker->host, sizeof worker->host, "%s", field[NODE]);
    snprintf(worker->id, sizeof worker->id, "%s", field[ID]);
    return 0;
}

static int add_job(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, char *line,
                   struct sheaf_listing *listing)
{
    char *field[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        field[i] = i == REASON ? line : strsep(&line, "|");
    if (!field[REASON] || strchr(field[ID], '['))
        return sheaf_fail_system(ctx, 0, "cannot understand what squeue says of %s", field[NAME]);
    uint32_t attempt = leading_number(field[RESTARTS]);
    /* A requeued job counts as restarted while its last attempt is still being ended. */
    if (attempt > 0 && strcmp(field[STATE], "COMPLETING") == 0 &&
        add_attempt(campaign, field, attempt - 1, listing) < 0)
        return -1;
    return add_attempt(campaign, field, attempt, listing);
}

int slurm_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
               struct sheaf_listing *listing)
{
    if (campaign->allocation)
        return step_list(ctx, campaign, listing);
    SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
    if (slurm_begin_squeue(ctx, campaign, &squeue) < 0)
        return -1;
    SHEAF_COMMAND_ADD(&squeue, "--array", "--states=all", LIST_FORMAT);
    if (slurm_ask(ctx, &squeue, campaign->hurried) < 0)
        return -1;
    size_t length = strlen(campaign->name);
    for (char *lines = squeue.output.data, *line; (line = strsep(&lines, "\n"));)
        if (strncmp(line, campaign->name, length) == 0 && line[length] == '-' &&
            add_job(ctx, campaign, line, listing) < 0)
            return -1;
    return 0;
}

static int scancel(struct sheaf_ctx *ctx, const char *const *ids, size_t count, bool only_pending)
{
    for (size_t done = 0; done < count;) {
        SHEAF_AUTOCOMMAND struct sheaf_command tool = {0};
        SHEAF_COMMAND_ADD(&tool, "scancel", "--quiet");
        if (only_pending)
            SHEAF_COMMAND_ADD(&tool, "--state=PENDING");
        for (size_t end = done + IDS_PER_CALL; done < count && done < end; done++)
            SHEAF_COMMAND_ADD(&tool, ids[done]);
        if (slurm_try(ctx, &tool) < 0)
            return -1;
        /* For a job that has ended meanwhile it may exit with 1, and --quiet leaves out why. */
        bool too_late = tool.status == 1 && !strcasestr(tool.errors.data, "error") &&
                        !strstr(tool.errors.data, "fatal") && !slurm_failed_for_now(&tool);
        if (tool.status != 0 && !too_late)
            return sheaf_command_fail(ctx, &tool, SHEAF_FAULT_SYSTEM);
    }
    return 0;
}

/* The ids of a campaign's arrays or steps that have not ended, which point into the output. */
struct ids {
    const char **at;
    size_t count, capacity;
    int64_t lines; /* that named them */
};

static int list_ids(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                    struct sheaf_command *squeue, struct ids *ids)
{
    if (campaign->allocation)
        SHEAF_COMMAND_ADD(squeue, "--steps", "--format=%j %i");
    else
        SHEAF_COMMAND_ADD(squeue, "--format=%j %F", "--sort=-i");
    if (slurm_ask(ctx, squeue, campaign->hurried) < 0)
        return -1;
    for (char *lines = squeue->output.data, *line; (line = strsep(&lines, "\n"));) {
        const char *id = strrchr(line, ' ');
        if (!id++ || strncmp(line, campaign->name, strlen(campaign->name)) != 0)
            continue;
        ids->lines++;
        if (ids->count > 0 && strcmp(ids->at[ids->count - 1], id) == 0)
            continue;
        if (SHEAF_RESERVE(ctx, ids->at, ids->capacity, ids->count + 1) < 0)
            return -1;
        ids->at[ids->count++] = id;
    }
    return 0;
}

/* Whole arrays at once, or else one element would start as soon as another had been removed. */
static int cancel_all(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign)
{
    SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
    struct ids ids = {0};
    int result = slurm_begin_squeue(ctx, campaign, &squeue);
    if (result == 0)
        result = list_ids(ctx, campaign, &squeue, &ids);
    if (result == 0)
        result = scancel(ctx, ids.at, ids.count, false);
    free(ids.at);
    return result;
}

int64_t slurm_add_dependencies(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                               struct sheaf_text *dependency)
{
    SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
    if (slurm_begin_squeue(ctx, campaign, &squeue) < 0)
        return -1;
    SHEAF_COMMAND_ADD(&squeue, "--array");
    struct ids ids = {0};
    int result = list_ids(ctx, campaign, &squeue, &ids);
    for (size_t i = 0; i < ids.count && i < MOST_DEPENDENCIES; i++)
        sheaf_text_printf(dependency, ":%s", ids.at[i]);
    free(ids.at);
    return result < 0 ? -1 : ids.lines;
}

int slurm_cancel(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                 const char *const *ids, size_t count)
{
    return ids ? scancel(ctx, ids, count, true) : cancel_all(ctx, campaign);
}

int slurm_identify(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                   struct sheaf_self *self)
{
    struct slurm *slurm = sheaf_state(ctx);
    const char *job = getenv("SLURM_JOB_ID"), *step = getenv("SLURM_STEP_ID");
    const char *array = getenv("SLURM_ARRAY_JOB_ID"), *index = getenv("SLURM_ARRAY_TASK_ID");
    if (!job || (campaign->allocation && !step))
        return sheaf_fail(ctx, "this is not a Slurm job; workers are started by sheaf run");
    if (campaign->allocation)
        snprintf(slurm->id, sizeof slurm->id, "%s.%s", job, step);
    else if (array && index)
        snprintf(slurm->id, sizeof slurm->id, "%s_%s", array, index);
    else
        snprintf(slurm->id, sizeof slurm->id, "%s", job);

    self->id = slurm->id;
    self->attempt = campaign->allocation ? 0 : leading_number(getenv("SLURM_RESTART_COUNT"));
    self->host = getenv("SLURMD_NODENAME");
    self->cores = slurm_usable_cpus(ctx, leading_number(getenv("SLURM_CPUS_ON_NODE")));
    self->core_variables = slurm_core_variables;
    int64_t per_node = leading_number(getenv("SLURM_MEM_PER_NODE"));
    int64_t per_cpu = leading_number(getenv("SLURM_MEM_PER_CPU"));
    self->memory = (per_node ? per_node : per_cpu * self->cores) << 20;
    self->gpus = getenv("CUDA_VISIBLE_DEVICES");
    self->time_left = slurm_time_left(ctx);
    self->warning_signal = SIGCONT; /* Slurm wakes every process before it ends any */
    return 0;
}

bool slurm_needs_successor(struct sheaf_ctx *ctx)
{
    struct slurm *slurm = sheaf_state(ctx);
    SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
    SHEAF_COMMAND_ADD(&squeue, "squeue", "--noheader", "--states=all",
                      "--Format=State:|,PreemptTime:|,Reason:");
    sheaf_command_addf(&squeue, "--jobs=%s", slurm->id);
    /* Not knowing is no sign that a person wants the run to end, nor that a task is to blame. */
    if (slurm_ask(ctx, &squeue, PATIENT) < 0) {
        sheaf_recover(ctx);
        return slurm->preempted = true;
    }
    /* A job that is being ended shows no cause but preemption and its time limit. */
    const char *line = squeue.output.data;
    slurm->preempted = strchr(line, '|') && !strstr(line, "|N/A|") && !strstr(line, "|TimeLimit");
    return strncmp(line, "COMPLETING|N/A|", strlen("COMPLETING|N/A|")) != 0 ||
           strstr(line, "|TimeLimit");
}

bool slurm_was_preempted(struct sheaf_ctx *ctx)
{
    return ((struct slurm *)sheaf_state(ctx))->preempted;
}

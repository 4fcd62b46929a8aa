/* Submitting a batch with sbatch, once and only once. */
#include "../../common/setup.h"
#include "arrays.h"
#include "slurm.h"
#include <stdio.h>
#include <string.h>
#include <time.h>

struct submission {
    struct sheaf_ctx *ctx;
    const struct sheaf_campaign *campaign;
    const struct sheaf_batch *batch;
    const char *standing_by_for; /* ":ID" for each job that standbys wait for; else NULL */
    struct sheaf_names *hosts;   /* once a preference has needed them */
    uint32_t *idle_cpus;
    const char *avoid; /* as in the batch, until that has been refused */
    bool tried_again;
};

enum outcome { FAILED = -1, ACCEPTED, QUEUE_FULL, TRY_AGAIN };

/* Variables that would change the submission, or tell a worker about some other job. */
static const char *const hidden[] = {
    "SBATCH_ARRAY_INX=",    "SBATCH_WAIT=", "SBATCH_CLUSTERS=",    "SLURM_ARRAY_", "SLURM_MEM_PER_",
    "SLURM_RESTART_COUNT=", "SLURM_STEP",   "SLURM_JOB_END_TIME=", "SLURM_CPU",    NULL};

/* A node on which jobs fail at once is always idle, and would get every standby in turn. So if the
 * first never gets as far as sheaf, it keeps the others away. */
static const char shun_node[] =
    "sheaf_shun() {\n"
    "    test \"$(sinfo -h -s -p \"$SLURM_JOB_PARTITION\" -o %D)\" -gt 1 || return\n"
    "    local known=$(squeue -h -j \"${SLURM_ARRAY_JOB_ID}_0\" -o %x)\n"
    "    scontrol update JobId=$SLURM_ARRAY_JOB_ID ExcNodeList=$SLURMD_NODENAME${known:+,$known}\n"
    "} >/dev/null 2>&1\n"
    "test \"$SLURM_ARRAY_TASK_ID\" != 0 || trap sheaf_shun EXIT\n";

/* Whether the array could start on its host now. Returns -1 on failure. */
static int reserve_idle_cpus(struct submission *s, const struct array *array)
{
    if (!s->hosts &&
        (!(s->hosts = sheaf_names_new(s->ctx)) || slurm_nodes(s->ctx, s->hosts, &s->idle_cpus) < 0))
        return -1;
    uint32_t code = sheaf_names_find(s->hosts, array->shape.host, strlen(array->shape.host));
    uint64_t needed = (uint64_t)array->shape.cores * array->throttle;
    if (code == SHEAF_NONE || s->idle_cpus[code] < array->shape.cores)
        return 0;
    s->idle_cpus[code] -= needed < s->idle_cpus[code] ? (uint32_t)needed : s->idle_cpus[code];
    return 1;
}

/* --nodelist is a demand, and --prefer takes only features. So without features, a preference is a
 * demand for a node that has room. */
static int add_host(struct submission *s, const struct array *array, struct sheaf_command *sbatch)
{
    const char *host = array->shape.host, *feature = sheaf_option_text(s->ctx, "host_feature");
    if (!host)
        return 0;
    int demand = s->batch->demand_hosts ? 1 : feature ? 0 : reserve_idle_cpus(s, array);
    if (demand > 0)
        sheaf_command_addf(sbatch, "--nodelist=%s", host);
    else if (feature)
        sheaf_command_addf(sbatch, "--prefer=%s%s", feature, host);
    return demand;
}

static int build_command(struct submission *s, const struct array *array, const char *name,
                         const char *dependency, struct sheaf_command *sbatch)
{
    /* The script opens its own output, so that a node which cannot see it can say so. */
    SHEAF_COMMAND_ADD(sbatch, "sbatch", "--parsable", "--export=ALL", "--chdir=/",
                      "--output=/dev/null", "--nodes=1", "--ntasks=1");
    const struct sheaf_request *shape = &array->shape;
    slurm_add_error_file(s->ctx, s->campaign, s->batch->first + array->first, array->count > 1,
                         sbatch);
    slurm_add_size(s->ctx, shape, sbatch);
    if (shape->gpus > 0)
        sheaf_command_addf(sbatch, "--gres=gpu:%u", shape->gpus);
    if (add_host(s, array, sbatch) < 0)
        return -1;
    for (const char *const *key = (const char *const[]){"partition", "account", "qos", NULL}; *key;
         key++)
        if (sheaf_option_text(s->ctx, *key))
            sheaf_command_addf(sbatch, "--%s=%s", *key, sheaf_option_text(s->ctx, *key));
    const struct sheaf_text *extra = &((struct slurm *)sheaf_state(s->ctx))->extra;
    if (extra->length > 0)
        sheaf_text_add_bytes(&sbatch->words, extra->data, extra->length);

    const char *excluded = slurm_choice(s->ctx, CHOICE_EXCLUDE);
    if (s->avoid)
        sheaf_command_addf(sbatch, "--exclude=%s%s%s", s->avoid, excluded ? "," : "",
                           excluded ? excluded : "");
    sheaf_command_addf(sbatch, "--job-name=%s", name);
    if (array->throttle < array->count)
        sheaf_command_addf(sbatch, "--array=0-%u%%%u", array->count - 1, array->throttle);
    else if (array->count > 1)
        sheaf_command_addf(sbatch, "--array=0-%u", array->count - 1);
    if (*dependency)
        sheaf_command_addf(sbatch, "--dependency=afterany%s", dependency);
    return 0;
}

/* Sites' wrappers print other things too, dates among them, and some drop --parsable. So an id is
 * a line of ID, ID;CLUSTER or sbatch's usual sentence, and only if no other line could be one. */
static bool take_id(char *output, struct array *array)
{
    bool found = false;
    for (char *line, id[sizeof array->id], next; (line = strsep(&output, "\n"));) {
        int fields = sscanf(sheaf_trim(line), "%23[0-9]%c", id, &next);
        bool is_id = fields == 1 || (fields == 2 && next == ';') ||
                     sscanf(line, "Submitted batch job %23[0-9]", id) == 1;
        if (is_id && found && strcmp(id, array->id) != 0)
            return false;
        if (is_id)
            memcpy(array->id, id, sizeof id);
        found |= is_id;
    }
    return found;
}

/* Returns 1 if the job is there. */
static int find_by_name(struct submission *s, const char *name, struct array *array)
{
    SHEAF_AUTOCOMMAND struct sheaf_command squeue = {0};
    if (slurm_begin_squeue(s->ctx, s->campaign, &squeue) < 0)
        return -1;
    SHEAF_COMMAND_ADD(&squeue, "--states=all", "--format=%F", "--name", name);
    return slurm_ask(s->ctx, &squeue, PATIENT) < 0 ? -1 : take_id(squeue.output.data, array);
}

static enum outcome learn_id(struct submission *s, struct sheaf_command *sbatch, const char *name,
                             struct array *array)
{
    int found = take_id(sbatch->output.data, array) ? 1 : find_by_name(s, name, array);
    if (found == 0)
        return sheaf_fail_system(s->ctx, 0, "sbatch printed no job id");
    return found < 0 ? FAILED : ACCEPTED;
}

/* A limit of 0 is no full queue: it is how many sites refuse a wrong partition or account. */
static enum outcome judge_no_room(struct submission *s, const struct sheaf_command *sbatch)
{
    int will_come = slurm_room_will_come(s->ctx, sbatch);
    if (will_come < 0)
        return FAILED;
    if (will_come) {
        note_no_room(s->ctx, sbatch, &((struct slurm *)sheaf_state(s->ctx))->no_room_noted);
        return QUEUE_FULL;
    }
    /* The job that was in the way may have ended since. */
    if (!s->tried_again) {
        s->tried_again = true;
        return TRY_AGAIN;
    }
    sheaf_command_fail(s->ctx, sbatch, SHEAF_FAULT_INPUT);
    return sheaf_fail_within(s->ctx, "this account, partition and QOS allow you no jobs");
}

static enum outcome call_sbatch(struct submission *s, struct sheaf_command *sbatch,
                                const char *name, struct array *array)
{
    static const char *const full[] = {"MaxSubmit", "GrpSubmit", NULL};
    for (struct backoff backoff = {0};;) {
        if (sheaf_command_run(s->ctx, sbatch) < 0)
            return FAILED;
        if (sbatch->status == 0)
            return learn_id(s, sbatch, name, array);
        if (sheaf_command_said(sbatch, full))
            return array->count > 1 || s->standing_by_for ? QUEUE_FULL : judge_no_room(s, sbatch);
        if (slurm_respell_memory(s->ctx, sbatch))
            return TRY_AGAIN;
        if (!slurm_failed_for_now(sbatch) && s->avoid) { /* no other node may do */
            s->avoid = NULL;
            return TRY_AGAIN;
        }
        if (!slurm_failed_for_now(sbatch))
            return sheaf_command_fail(s->ctx, sbatch, SHEAF_FAULT_INPUT);
        if (!backoff_wait(s->ctx, &backoff))
            return sheaf_command_fail(s->ctx, sbatch, SHEAF_FAULT_SYSTEM);
        /* After a time-out the job may be there or not. */
        int found = find_by_name(s, name, array);
        if (found != 0)
            return found < 0 ? FAILED : ACCEPTED;
    }
}

static enum outcome submit_array(struct submission *s, struct arrays *arrays, uint32_t most)
{
    SHEAF_AUTOTEXT struct sheaf_text dependency = {0};
    SHEAF_AUTOTEXT struct sheaf_text script = {0};
    struct array *array = arrays_propose(arrays, most, &dependency);
    uint32_t first = s->batch->first + array->first;
    if (s->standing_by_for)
        sheaf_text_add(&dependency, s->standing_by_for);

    /* Slurm lists even some jobs that it refused, so no two calls share a name. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char name[128], number[64];
    snprintf(name, sizeof name, "%s-%u-%05lx%s", s->campaign->name, first, now.tv_nsec >> 10,
             s->standing_by_for ? "-standby" : "");
    snprintf(number, sizeof number, "$((%u + SLURM_ARRAY_TASK_ID))", first);
    worker_script(s->ctx, s->batch, number, s->standing_by_for ? shun_node : "", &script);

    SHEAF_AUTOCOMMAND struct sheaf_command sbatch = {.environment = s->batch->environment,
                                                     .hide = hidden};
    const char *awaited = sheaf_text_get(s->ctx, &dependency);
    sbatch.input = sheaf_text_get(s->ctx, &script);
    if (!awaited || !sbatch.input || build_command(s, array, name, awaited, &sbatch) < 0)
        return FAILED;
    if (!s->batch->preview)
        return call_sbatch(s, &sbatch, name, array);

    struct slurm *slurm = sheaf_state(s->ctx);
    if (!slurm->script_shown)
        sheaf_text_printf(s->batch->preview, "%s%s\n", first ? "\n" : "", sbatch.input);
    slurm->script_shown = true;
    snprintf(array->id, sizeof array->id, "JOB%u", arrays->count + 1);
    sheaf_command_show(&sbatch, s->batch->preview);
    return ACCEPTED;
}

static int submit_arrays(struct submission *s, struct arrays *arrays, uint32_t room)
{
    while (room > 0 && arrays->taken < s->batch->count) {
        enum outcome outcome = submit_array(s, arrays, room);
        if (outcome == FAILED)
            return -1;
        uint32_t size = arrays->at[arrays->count].count;
        if (outcome == QUEUE_FULL) /* not every limit can be read, so feel for it */
            room = size / 2;
        if (outcome == ACCEPTED) {
            room -= size;
            arrays_accept(arrays);
        }
    }
    return 0;
}

static int64_t submit_batch(struct submission *s, uint32_t others)
{
    struct room room;
    s->avoid = s->batch->avoid;
    if (slurm_room(s->ctx, s->batch, others, &room) < 0) {
        if (!s->batch->preview)
            return -1;
        sheaf_recover(s->ctx);
    }
    struct arrays arrays;
    bool failed = arrays_begin(s->ctx, &arrays, s->batch, room.array_size) < 0 ||
                  submit_arrays(s, &arrays, room.jobs) < 0;
    int64_t taken = failed ? -1 : (int64_t)arrays.taken;
    arrays_free(&arrays);
    sheaf_names_free(s->hosts);
    free(s->idle_cpus);
    return taken;
}

int64_t slurm_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                     const struct sheaf_batch *batch)
{
    if (campaign->allocation)
        return step_submit(ctx, campaign, batch);
    return submit_batch(&(struct submission){.ctx = ctx, .campaign = campaign, .batch = batch}, 0);
}

int64_t slurm_submit_standbys(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                              const struct sheaf_batch *batch)
{
    SHEAF_AUTOTEXT struct sheaf_text awaited = {0};
    int64_t others = batch->first;
    if (batch->preview)
        sheaf_text_add(&awaited, ":THOSE");
    else
        others = slurm_add_dependencies(ctx, campaign, &awaited);
    struct submission s = {ctx, campaign, batch, .standing_by_for = sheaf_text_get(ctx, &awaited)};
    return others < 0 || !s.standing_by_for ? -1 : submit_batch(&s, (uint32_t)others);
}

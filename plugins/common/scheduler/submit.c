/* Handing a batch to the scheduler. */
#include "state.h"

enum { SHORTEST_JOB = 60 }; /* seconds; in less, a worker might not even start */
enum outcome { FAILED = -1, NO_ROOM, ACCEPTED };

/* The worker's own status goes only to the record, for a scheduler may read much into some: Grid
 * Engine restarts a job on 99, and holds it on 100. */
static void write_script(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                         const struct sheaf_batch *batch, struct sheaf_text *script)
{
    const struct sheaf_scheduler *table = sheaf_scheduler_table;
    job_add_arrival(script, campaign, batch, table->number);
    sheaf_text_printf(script,
                      "sheaf_id=%s sheaf_attempt=0\n"
                      "sheaf_record=$sheaf_dir/" RECORD_PREFIX "$sheaf_worker.$sheaf_id\n"
                      "test -e \"$sheaf_record\" && read -r sheaf_last _ <\"$sheaf_record\" &&\n"
                      "    sheaf_attempt=$((sheaf_last + 1))\n"
                      "echo \"$sheaf_attempt -1 $HOSTNAME\" >\"$sheaf_record\"\n",
                      table->id);
    for (const char *const *name = table->core_variables; name && *name; name++)
        sheaf_text_printf(script, "unset %s\n", *name);
    job_add_start(ctx, script, campaign, batch, "$sheaf_id $sheaf_attempt $HOSTNAME 0 0 0 0");
    job_add_wait(script);
    sheaf_text_add(script, "echo \"$sheaf_attempt $sheaf_status $HOSTNAME\" >\"$sheaf_record\"\n");
    if (table->restart_status)
        sheaf_text_printf(script, "test $sheaf_status != %d || exit %d\n", SHEAF_EXIT_AGAIN,
                          table->restart_status);
    sheaf_text_add(script, "test $sheaf_status = 0\n");
}

static bool are_alike(const struct sheaf_request *a, const struct sheaf_request *b)
{
    return a->cores == b->cores && a->gpus == b->gpus && a->memory == b->memory &&
           a->time == b->time;
}

static struct sheaf_submission propose(const struct sheaf_campaign *campaign,
                                       const struct sheaf_batch *batch, uint32_t taken,
                                       uint32_t most)
{
    const struct sheaf_request *request = batch->requests[taken];
    uint32_t count = 1;
    while (count < most && taken + count < batch->count &&
           are_alike(request, batch->requests[taken + count]))
        count++;
    int64_t seconds = (int64_t)(request->time + 0.999);
    return (struct sheaf_submission){
        .name = campaign->name,
        .first = batch->first + taken,
        .count = count,
        .cores = request->cores,
        .gpus = request->gpus,
        .mebibytes = mebibytes(request->memory),
        .seconds = seconds > 0 && seconds < SHORTEST_JOB ? SHORTEST_JOB : seconds,
    };
}

/* Returns 1 if the scheduler has, or has had, a job for this worker. */
static int has_worker(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, uint32_t number)
{
    AUTOROLL struct roll roll = roll_new(ctx);
    if (scheduler_survey(campaign, &roll) < 0)
        return -1;
    for (size_t i = 0; i < roll.count; i++)
        if (roll.at[i].number == number)
            return 1;
    return 0;
}

static enum outcome call(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                         uint32_t first, struct sheaf_command *command)
{
    for (struct backoff backoff = {0};;) {
        if (scheduler_run(ctx, command) < 0)
            return FAILED;
        if (command->status == 0)
            return ACCEPTED;
        if (scheduler_complained(command, sheaf_scheduler_table->full))
            return NO_ROOM;
        if (!scheduler_was_unreachable(command))
            return sheaf_command_fail(ctx, command, SHEAF_FAULT_INPUT);
        if (!scheduler_await(ctx, campaign, command, &backoff))
            return sheaf_command_fail(ctx, command, SHEAF_FAULT_SYSTEM);
        /* Without an answer the job may be there or not. */
        int found = has_worker(ctx, campaign, first);
        if (found != 0)
            return found < 0 ? FAILED : ACCEPTED;
    }
}

/* An array is taken whole or not at all, so where there is no room a smaller one is tried. */
int64_t scheduler_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                         const struct sheaf_batch *batch)
{
    struct scheduler_state *state = scheduler_state(ctx);
    SHEAF_AUTOTEXT struct sheaf_text script = {0};
    write_script(ctx, campaign, batch, &script);
    if (!sheaf_text_get(ctx, &script) ||
        (!batch->preview && job_store_environment(ctx, campaign, batch) < 0))
        return -1;
    if (batch->preview)
        sheaf_text_printf(batch->preview, "%s%s\n", batch->first ? "\n" : "", script.data);

    uint32_t taken = 0;
    for (uint32_t most = sheaf_scheduler_table->largest_array; taken < batch->count;) {
        struct sheaf_submission submission = propose(campaign, batch, taken, most);
        SHEAF_AUTOCOMMAND struct sheaf_command command = {.environment = batch->environment,
                                                          .input = script.data};
        sheaf_scheduler_table->submit(ctx, &submission, &command);
        if (state->extra.length > 0)
            sheaf_text_add_bytes(&command.words, state->extra.data, state->extra.length);
        if (batch->preview)
            sheaf_command_show(&command, batch->preview);
        enum outcome outcome =
            batch->preview ? ACCEPTED : call(ctx, campaign, submission.first, &command);
        if (outcome == FAILED)
            return -1;
        if (outcome == ACCEPTED) {
            taken += submission.count;
        } else if ((most = submission.count / 2) == 0) {
            note_no_room(ctx, &command, &state->no_room_noted);
            break;
        }
    }
    return taken;
}

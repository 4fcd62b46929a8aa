/* A scheduler's table, as an executor. */
#include "../enclosing.h"
#include "state.h"
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_CORES = 64, USUAL_OVERHEAD = 30, USUAL_JOB_TIME = 4 * 3600 };

static int check_table(struct sheaf_ctx *ctx, const struct sheaf_scheduler *table)
{
    if (table->submit && table->number && table->id && table->list && table->cancel)
        return 0;
    return sheaf_fail(ctx, "the table of %s needs submit, number, id, list and cancel",
                      sheaf_name(ctx));
}

int sheaf_scheduler_open(struct sheaf_ctx *ctx)
{
    struct scheduler_state *state = sheaf_alloc(ctx, 1, sizeof *state);
    *(struct scheduler_state **)sheaf_state(ctx) = state;
    if (!state || check_table(ctx, sheaf_scheduler_table) < 0 || read_extra(ctx, &state->extra) < 0)
        return -1;
    const struct sheaf_text *extra = &state->extra;
    for (size_t at = 0; at < extra->length; at += strlen(extra->data + at) + 1)
        for (const char *const *word = sheaf_scheduler_table->reserved; word && *word; word++)
            if (fnmatch(*word, extra->data + at, 0) == 0)
                return sheaf_option_fail(ctx, "extra", "cannot hold %s, which sheaf relies on",
                                         extra->data + at);
    return 0;
}

void sheaf_scheduler_close(struct sheaf_ctx *ctx)
{
    struct scheduler_state *state = scheduler_state(ctx);
    if (!state)
        return;
    sheaf_text_free(&state->extra);
    free(state->name);
    free(state->directory);
    free(state->working_directory);
    free(state->task_environment);
    free(state);
}

static int describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    site->slots = USUAL_CORES;
    site->overhead = USUAL_OVERHEAD;
    site->job_time = USUAL_JOB_TIME;
    site->pull_only = true;
    return sheaf_scheduler_table->describe ? sheaf_scheduler_table->describe(ctx, site) : 0;
}

static const struct sheaf_executor *operations_for(const struct sheaf_campaign *campaign)
{
    static const struct sheaf_executor in_queue = {
        .submit = scheduler_submit, .list = scheduler_list, .cancel = scheduler_cancel};
    const struct sheaf_executor *in_allocation = sheaf_scheduler_table->in_allocation;
    return campaign->allocation && in_allocation ? in_allocation : &in_queue;
}

static int64_t submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                      const struct sheaf_batch *batch)
{
    return operations_for(campaign)->submit(ctx, campaign, batch);
}

static int list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                struct sheaf_listing *listing)
{
    return operations_for(campaign)->list(ctx, campaign, listing);
}

static int cancel(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                  const char *const *ids, size_t count)
{
    return operations_for(campaign)->cancel(ctx, campaign, ids, count);
}

static int identify(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                    struct sheaf_self *self)
{
    struct scheduler_state *state = scheduler_state(ctx);
    if (!campaign->allocation && !state->directory &&
        (!(state->name = sheaf_strdup(ctx, campaign->name)) ||
         !(state->working_directory = sheaf_strdup(ctx, campaign->working_directory)) ||
         !(state->directory = sheaf_strdup(ctx, campaign->directory))))
        return -1;
    state->in_allocation = campaign->allocation;
    self->core_variables = sheaf_scheduler_table->core_variables;
    return job_identify(ctx, &state->identity, self);
}

static bool counts_cores(const char *variable)
{
    return has_any_name(variable, sheaf_scheduler_table->core_variables);
}

/* A job's script has unset those before `setup`. In an allocation they came with the submitter's
 * environment, and count the cores of all hosts. */
static char *const *prepare(struct sheaf_ctx *ctx)
{
    struct scheduler_state *state = scheduler_state(ctx);
    if (!state->in_allocation)
        return environ;
    free(state->task_environment);
    return state->task_environment = environment_without(ctx, counts_cores);
}

/* The signal does not say who sent it, but the scheduler may. */
static bool needs_successor(struct sheaf_ctx *ctx)
{
    const struct scheduler_state *state = scheduler_state(ctx);
    struct sheaf_campaign campaign = {state->name, state->directory, .hurried = true,
                                      .working_directory = state->working_directory};
    AUTOROLL struct roll roll = roll_new(ctx);
    if (!state->directory || sheaf_scheduler_table->list(ctx, &campaign, &roll.listing) < 0) {
        sheaf_recover(ctx);
        return false;
    }
    for (size_t i = 0; i < roll.count; i++)
        if (strcmp(roll.at[i].id, state->identity.id) == 0)
            return roll.at[i].fate != SHEAF_FATE_REMOVED;
    return false;
}

const struct sheaf_executor sheaf_scheduler_operations = {
    .describe = describe,
    .submit = submit,
    .list = list,
    .cancel = cancel,
    .identify = identify,
    .needs_successor = needs_successor,
    .withholds = describes_enclosing_job,
    .prepare = prepare,
};

/* Submitting a batch: a DAG under fixed dispatch, and plain jobs under pull. */
#include "../../common/setup.h"
#include "htcondor.h"
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>

struct submission {
    struct sheaf_ctx *ctx;
    const struct sheaf_campaign *campaign;
    struct sheaf_batch batch;  /* cut down until the queue has room for it */
    struct sheaf_command tool; /* the last that was run */
};

enum outcome { FAILED = -1, ACCEPTED, QUEUE_FULL };

static int save(const struct submission *s, const char *name, const struct sheaf_text *text)
{
    if (!sheaf_text_get(s->ctx, text))
        return -1;
    if (s->batch.preview) {
        sheaf_text_printf(s->batch.preview, "# %s\n%s\n", name, text->data);
        return 0;
    }
    SHEAF_AUTOFREE char *path = sheaf_asprintf(s->ctx, "%s/%s", s->campaign->directory, name);
    struct sheaf_output *out = path ? sheaf_output_open(s->ctx, path) : NULL;
    if (!out)
        return -1;
    sheaf_output_text(out, text->data);
    return sheaf_output_close(out);
}

static int save_scripts(const struct submission *s)
{
    SHEAF_AUTOTEXT struct sheaf_text script = {0};
    worker_script(s->ctx, &s->batch, "$1", "", &script);
    if (!s->batch.preview && store_environment(s->ctx, s->campaign, s->batch.environment) < 0)
        return -1;
    char name[32];
    snprintf(name, sizeof name, SCRIPT_FORMAT, s->batch.first);
    struct htcondor *state = sheaf_state(s->ctx);
    if (s->batch.preview && state->script_shown)
        return 0;
    state->script_shown = s->batch.preview;
    if (s->batch.preview)
        sheaf_text_printf(s->batch.preview,
                          "# " ENTRY_SCRIPT " restores this environment, and runs %s\n", name);
    return save(s, name, &script);
}

static struct sheaf_command *new_tool(struct submission *s)
{
    sheaf_command_free(&s->tool);
    s->tool = (struct sheaf_command){.environment = s->batch.environment,
                                     .directory = s->campaign->directory};
    return &s->tool;
}

static enum outcome call(struct submission *s)
{
    /* Without a connection nothing was submitted, so trying again is safe. */
    static const char *const unreachable[] = {"Failed to connect", "Can't find address", NULL};
    static const char *const full[] = {"MAX_JOBS_PER_OWNER", "MAX_JOBS_SUBMITTED",
                                       "MAX_JOBS_PER_SUBMISSION", NULL};
    struct sheaf_command *tool = &s->tool;
    if (s->batch.preview) {
        sheaf_command_show(tool, s->batch.preview);
        return ACCEPTED;
    }
    struct backoff backoff = {0};
    do {
        if (sheaf_command_run(s->ctx, tool) < 0)
            return FAILED;
        if (tool->status == 0 || sheaf_command_said(tool, full))
            return tool->status == 0 ? ACCEPTED : QUEUE_FULL;
    } while (!s->campaign->hurried && sheaf_command_said(tool, unreachable) &&
             backoff_wait(s->ctx, &backoff));
    return sheaf_command_fail(s->ctx, tool,
                              sheaf_command_said(tool, unreachable) ? SHEAF_FAULT_SYSTEM
                                                                    : SHEAF_FAULT_INPUT);
}

typedef void table_fn(const struct sheaf_batch *batch, struct sheaf_text *text);

static enum outcome submit_table(struct submission *s, const char *name, table_fn *add_table)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    describe_job(s->ctx, s->campaign, &s->batch, &text);
    add_table(&s->batch, &text);
    SHEAF_COMMAND_ADD(new_tool(s), "condor_submit", "-terse", name);
    return save(s, name, &text) < 0 ? FAILED : call(s);
}

static enum outcome submit_plain(struct submission *s)
{
    char name[32];
    snprintf(name, sizeof name, "%u.sub", s->batch.first);
    enum outcome outcome;
    while ((outcome = submit_table(s, name, add_queue_table)) == QUEUE_FULL && s->batch.count > 1)
        s->batch.count /= 2;
    return outcome;
}

/* If the removal fails, they remove themselves. */
static int try_description(struct submission *s)
{
    struct htcondor *state = sheaf_state(s->ctx);
    if (state->has_tried || htcondor_in_worker(s->ctx))
        return 0;
    state->has_tried = true;
    if (submit_table(s, "trial.sub", add_trial_table) == FAILED)
        return -1;
    struct sheaf_command *rm = new_tool(s);
    SHEAF_COMMAND_ADD(rm, "condor_rm", "-constraint");
    sheaf_command_addf(rm, TRIAL_ATTRIBUTE " && " CAMPAIGN_ATTRIBUTE " == \"%s\"",
                       s->campaign->name);
    return s->batch.preview ? call(s) : sheaf_command_run(s->ctx, rm);
}

static int save_dag(const struct submission *s, const char *dag)
{
    char description[32];
    snprintf(description, sizeof description, "%u.sub", s->batch.first);
    SHEAF_AUTOTEXT struct sheaf_text job = {0};
    SHEAF_AUTOTEXT struct sheaf_text nodes = {0};
    describe_job(s->ctx, s->campaign, &s->batch, &job);
    sheaf_text_add(&job, "queue\n");
    describe_dag(&s->batch, description, &nodes);
    if (save(s, description, &job) < 0)
        return -1;
    return save(s, dag, &nodes);
}

/* Or a mere warning, such as that its log is under /tmp, would end the DAG at once. A CONFIG line
 * will not do, since its path is expanded as a macro. The caller frees the array. */
static char **make_lenient(struct sheaf_ctx *ctx, char *const *environment)
{
    size_t count = 0;
    while (environment[count])
        count++;
    char **longer = sheaf_alloc(ctx, count + 2, sizeof *longer);
    if (longer) {
        memcpy(longer, environment, count * sizeof *longer);
        longer[count] = "_CONDOR_DAGMAN_USE_STRICT=0";
    }
    return longer;
}

static enum outcome submit_dag(struct submission *s)
{
    char dag[48];
    snprintf(dag, sizeof dag, "%u-%u" DAG_SUFFIX, s->batch.first, s->batch.count);
    if (try_description(s) < 0 || save_dag(s, dag) < 0)
        return FAILED;
    SHEAF_AUTOFREE char **environment = make_lenient(s->ctx, s->batch.environment);
    if (!environment)
        return FAILED;
    /* -import_env spells the variables out, so DAGMan needs no getenv, which a pool may forbid. */
    struct sheaf_command *tool = new_tool(s);
    tool->environment = environment;
    SHEAF_COMMAND_ADD(tool, "condor_submit_dag", "-force", "-import_env", "-batch-name",
                      s->campaign->name, "-maxjobs", sheaf_show_integer(s->batch.slots).text,
                      "-append", "getenv = false", "-append");
    sheaf_command_addf(tool, "+" CAMPAIGN_ATTRIBUTE " = \"%s\"", s->campaign->name);
    SHEAF_COMMAND_ADD(tool, dag);
    enum outcome outcome = call(s);

    /* Its nodes have no ids yet, so this is the only one that there is to show. */
    static const char label[] = "submitted to cluster ";
    const char *cluster = tool->output.data ? strstr(tool->output.data, label) : NULL;
    if (outcome == ACCEPTED && cluster)
        sheaf_note(s->ctx, "DAGMan is job %u.0", leading_number(cluster + strlen(label)));
    return outcome;
}

static enum outcome submit_batch(struct submission *s)
{
    return s->batch.dispatch == SHEAF_DISPATCH_PULL ? submit_plain(s) : submit_dag(s);
}

/* Even one job was too many. Returns 1 if another's end could make room. */
static int room_will_come(struct submission *s)
{
    static const char *const of_the_schedd[] = {"MAX_JOBS_SUBMITTED", NULL};
    if (htcondor_in_worker(s->ctx))
        return 1;
    SHEAF_AUTOCOMMAND struct sheaf_command queue = {0};
    SHEAF_COMMAND_ADD(&queue, "condor_q", "-limit", "1", "-af", "ClusterId");
    if (sheaf_command_said(&s->tool, of_the_schedd))
        SHEAF_COMMAND_ADD(&queue, "-allusers");
    if (sheaf_command_run(s->ctx, &queue) < 0)
        return -1;
    return queue.status != 0 || queue.output.length > 0;
}

static enum outcome judge_no_room(struct submission *s)
{
    int will_come = room_will_come(s);
    if (will_come < 0)
        return FAILED;
    if (will_come) {
        struct htcondor *state = sheaf_state(s->ctx);
        note_no_room(s->ctx, &s->tool, &state->no_room_noted);
        return QUEUE_FULL;
    }
    /* The job that was in the way may have ended since. */
    enum outcome outcome = submit_batch(s);
    return outcome == QUEUE_FULL ? sheaf_command_fail(s->ctx, &s->tool, SHEAF_FAULT_INPUT)
                                 : outcome;
}

int64_t htcondor_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                        const struct sheaf_batch *batch)
{
    struct submission s = {.ctx = ctx, .campaign = campaign, .batch = *batch};
    enum outcome outcome = save_scripts(&s) < 0 ? FAILED : submit_batch(&s);
    if (outcome == QUEUE_FULL)
        outcome = judge_no_room(&s);
    sheaf_command_free(&s.tool);
    if (outcome == FAILED)
        return -1;
    return outcome == ACCEPTED ? s.batch.count : 0;
}

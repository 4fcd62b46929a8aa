/* Workers as HTCondor jobs, in a pool that shares a file system. */
#include "htcondor.h"
#include "../../common/enclosing.h"
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>

enum { IDS_PER_CALL = 200 };

bool htcondor_in_worker(const struct sheaf_ctx *ctx)
{
    return ((const struct htcondor *)sheaf_state(ctx))->id[0];
}

static int remove_jobs(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                       const char *const *ids, size_t count)
{
    static const char *const none_left[] = {"Couldn't find/remove all jobs matching", NULL};
    SHEAF_AUTOTEXT struct sheaf_text which = {0};
    sheaf_text_printf(&which, CAMPAIGN_ATTRIBUTE " == \"%s\"", campaign->name);
    for (size_t i = 0; i < count; i++)
        sheaf_text_printf(&which, "%s\"%s\"%s",
                          i ? ","
                            : " && JobStatus != 2 && member(strcat(ClusterId, \".\", ProcId), {",
                          ids[i], i + 1 < count ? "" : "})");
    if (!sheaf_text_get(ctx, &which))
        return -1;
    SHEAF_AUTOCOMMAND struct sheaf_command rm = {0};
    SHEAF_COMMAND_ADD(&rm, "condor_rm", "-constraint", which.data);
    if (sheaf_command_run(ctx, &rm) < 0)
        return -1;
    return rm.status == 0 || sheaf_command_said(&rm, none_left)
               ? 0
               : sheaf_command_fail(ctx, &rm, SHEAF_FAULT_SYSTEM);
}

static int cancel(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                  const char *const *ids, size_t count)
{
    if (!ids)
        return remove_jobs(ctx, campaign, NULL, 0);
    for (size_t done = 0; done < count; done += IDS_PER_CALL)
        if (remove_jobs(ctx, campaign, ids + done,
                        count - done < IDS_PER_CALL ? count - done : IDS_PER_CALL) < 0)
            return -1;
    return 0;
}

static int read_job_ad(struct sheaf_ctx *ctx, const char *path, struct sheaf_self *self)
{
    struct htcondor *state = sheaf_state(ctx);
    struct sheaf_input *in = sheaf_input_open(ctx, path);
    uint32_t cluster = 0, proc = 0;
    int result = in ? 1 : -1;
    for (char *line; result > 0 && (result = sheaf_input_line(in, &line)) > 0;) {
        const char *key = sheaf_trim(strsep(&line, "="));
        if (!line)
            continue;
        if (strcmp(key, "ClusterId") == 0)
            cluster = leading_number(line);
        else if (strcmp(key, "ProcId") == 0)
            proc = leading_number(line);
        else if (strcmp(key, "CpusProvisioned") == 0)
            self->cores = leading_number(line);
        else if (strcmp(key, "MemoryProvisioned") == 0)
            self->memory = (int64_t)leading_number(line) << 20;
        else if (strcmp(key, "RemoteHost") == 0 && strchr(line, '@'))
            sscanf(strrchr(line, '@'), "@%255[^\"]", state->host);
    }
    sheaf_input_close(in);
    snprintf(state->id, sizeof state->id, "%u.%u", cluster, proc);
    self->id = state->id;
    self->host = state->host[0] ? state->host : NULL;
    return result;
}

static int identify(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                    struct sheaf_self *self)
{
    const char *ad = getenv("_CONDOR_JOB_AD");
    if (!ad)
        return sheaf_fail(ctx, "this is not an HTCondor job; workers are started by sheaf run");
    self->core_variables = thread_variables;
    self->gpus = getenv("CUDA_VISIBLE_DEVICES");
    /* Attempts are counted from the log, as `list` counts them. */
    struct jobs jobs = {0};
    int result = read_job_ad(ctx, ad, self) < 0 ? -1 : userlog_read(ctx, campaign, USER_LOG, &jobs);
    for (size_t i = 0; result == 0 && i < jobs.count; i++)
        if (strcmp(jobs.at[i].id, self->id) == 0)
            self->attempt = jobs.at[i].attempt;
    free(jobs.at);
    return result;
}

static void close_htcondor(struct sheaf_ctx *ctx)
{
    free(((struct htcondor *)sheaf_state(ctx))->nodes);
}

static const struct sheaf_option options[] = {
    {"account", SHEAF_TEXT, NULL, "The accounting group to charge"},
    {"requirements", SHEAF_TEXT, NULL, "A ClassAd expression that machines must satisfy"},
    {"setup", SHEAF_TEXT, NULL, "A bash command to run before each worker, such as module load"},
    {"extra", SHEAF_TEXT, NULL, "More lines for the submit file, separated by semicolons"},
    {"check_nodes", SHEAF_BOOL, "yes",
     "Fail a task that no machine now in the pool could hold; say no if machines come and go"},
    {"patience", SHEAF_DURATION, "3m", "How long to keep trying a schedd that does not answer"},
    {0},
};

/* No needs_successor: HTCondor starts an evicted job again by itself. */
static const struct sheaf_executor operations = {
    .describe = htcondor_describe,
    .submit = htcondor_submit,
    .list = htcondor_list,
    .cancel = cancel,
    .identify = identify,
    .hosts = htcondor_hosts,
    .withholds = describes_enclosing_job,
};

SHEAF_EXECUTOR(operations, .name = "htcondor", .summary = "Run on HTCondor, as a DAG or plain jobs",
               .options = options, .state_size = sizeof(struct htcondor), .close = close_htcondor);

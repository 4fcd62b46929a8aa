/* Grid Engine lists no process that qrsh has started, so these workers hold leases. */
#include "allocation.h"
#include "../../common/enclosing.h"
#include "../../common/job.h"
#include "../../common/lease.h"
#include "../../common/share.h"
#include <sheaf/scheduler.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { QRSH_OVERHEAD = 2 }; /* seconds */

bool read_time(const char *text, double *seconds)
{
    /* Days come as a fourth field. */
    char copy[32];
    snprintf(copy, sizeof copy, "%s", text);
    char *first = strchr(copy, ':'), *second = first ? strchr(first + 1, ':') : NULL;
    if (second && strchr(second + 1, ':'))
        *first = '-';
    return sheaf_parse_duration(copy, seconds);
}

static bool is_within(const char *job)
{
    const char *own = getenv("JOB_ID");
    return own && in_gridengine_job() && getenv("PE_HOSTFILE") && (!job || strcmp(job, own) == 0);
}

/* The job's environment holds neither its limit nor its start. But this host wrote the file of
 * hosts at the start. Returns 0 if there is no limit, or it cannot be learned. */
static double time_left(struct sheaf_ctx *ctx)
{
    SHEAF_AUTOCOMMAND struct sheaf_command qstat = {0};
    SHEAF_COMMAND_ADD(&qstat, "qstat", "-j", getenv("JOB_ID"));
    char *line = sheaf_scheduler_ask(ctx, NULL, &qstat) == 0
                     ? strstr(qstat.output.data, "\nhard resource_list:")
                     : NULL;
    sheaf_recover(ctx);
    if (line)
        line[1 + strcspn(line + 1, "\n")] = '\0';
    char *value = line ? strstr(line, "h_rt=") : NULL;
    const char *hosts = getenv("PE_HOSTFILE");
    struct stat status;
    double limit;
    if (!value || !read_time(strsep(&value, ",") + strlen("h_rt="), &limit) || !hosts ||
        stat(hosts, &status) < 0)
        return 0;
    double left = limit - difftime(time(NULL), status.st_mtime) - QRSH_OVERHEAD;
    return left > 1 ? left : 1;
}

int allocation_describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    if (!is_within(NULL) || strcmp(sheaf_option_text(ctx, "allocation"), "use") != 0)
        return 0;
    size_t count;
    SHEAF_AUTOFREE struct share *shares = gridengine_shares(ctx, &count);
    if (!shares)
        return -1;
    site->allocation = getenv("JOB_ID");
    site->slots = (uint32_t)count;
    site->job_cores = shares->cores;
    for (size_t i = 1; i < count; i++)
        site->job_cores = shares[i].cores < site->job_cores ? shares[i].cores : site->job_cores;
    site->overhead = QRSH_OVERHEAD;
    site->job_time = 0;
    site->time_limit = time_left(ctx);
    return 1;
}

/* qrsh lasts as long as the worker, so it runs in the background, and says in the worker's log why
 * it failed. This host needs none, and a parallel environment for one host may not allow it. */
static int start_worker(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                        const struct sheaf_batch *batch, uint32_t number, const struct berth *berth)
{
    SHEAF_AUTOTEXT struct sheaf_text worker = {0};
    SHEAF_AUTOTEXT struct sheaf_text script = {0};
    lease_add_script(ctx, &worker, campaign, batch, number, berth);
    if (!sheaf_text_get(ctx, &worker))
        return -1;
    const char *qrsh = is_this_host(berth->host) ? "" : "qrsh -inherit ";
    const char *host = *qrsh ? berth->host : "";
    if (batch->preview) {
        sheaf_text_printf(batch->preview, "%s\n%s%s /bin/bash\n",
                          number == batch->first ? worker.data : "", qrsh, host);
        return 0;
    }
    job_add_arrival(&script, campaign, batch, sheaf_show_integer(number).text);
    sheaf_text_printf(&script, "{\n%s%s%s /bin/bash <<<", batch->prologue, qrsh, host);
    sheaf_text_add_word(&script, worker.data);
    sheaf_text_add(&script, "\n");
    lease_add_revoking(&script);
    sheaf_text_add(&script, "} </dev/null >/dev/null 2>&1 &\n");

    SHEAF_AUTOCOMMAND struct sheaf_command bash = {.environment = batch->environment,
                                                   .input = sheaf_text_get(ctx, &script)};
    SHEAF_COMMAND_ADD(&bash, "/bin/bash");
    if (!bash.input || lease_grant(ctx, campaign, number, berth) < 0)
        return -1;
    /* With no time limit it stays in the job's process group, and so ends with the job. */
    int result = sheaf_command_run(ctx, &bash);
    if (result == 0 && bash.status == 0)
        return 0;
    lease_revoke(ctx, campaign, number);
    return result < 0 ? -1 : sheaf_command_fail(ctx, &bash, SHEAF_FAULT_SYSTEM);
}

static int64_t submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                      const struct sheaf_batch *batch)
{
    if (!is_within(campaign->allocation))
        return sheaf_fail_system(ctx, 0, "only a process within job %s can start workers there",
                                 campaign->allocation);
    size_t count;
    SHEAF_AUTOFREE struct share *shares = gridengine_shares(ctx, &count);
    if (!shares || (!batch->preview && job_store_environment(ctx, campaign, batch) < 0))
        return -1;
    struct berth berth = {.time_left = time_left(ctx)};
    uint32_t taken = 0;
    for (; taken < batch->count && taken < count; taken++) {
        snprintf(berth.host, sizeof berth.host, "%s", shares[taken].host);
        berth.cores = shares[taken].cores;
        if (start_worker(ctx, campaign, batch, batch->first + taken, &berth) < 0)
            return -1;
    }
    return taken;
}

/* Once the job has gone, nobody need wait for its workers' leases. */
static int list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                struct sheaf_listing *listing)
{
    if (!is_within(campaign->allocation)) {
        SHEAF_AUTOCOMMAND struct sheaf_command qstat = {0};
        SHEAF_COMMAND_ADD(&qstat, "qstat", "-j", campaign->allocation);
        sheaf_scheduler_ask(ctx, NULL, &qstat);
        sheaf_recover(ctx);
        if (qstat.status == 1 && strstr(qstat.errors.data, "jobs do not exist"))
            return 0;
    }
    return lease_list(ctx, campaign, listing);
}

const struct sheaf_executor allocation_operations = {
    .submit = submit, .list = list, .cancel = lease_cancel};

/* Submitting a batch: a DAG under fixed dispatch, and plain jobs under pull. Both fill in the same
 * description, whose macros are the columns below. */
#include "htcondor.h"
#include <errno.h>
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define SCRIPT "worker.sh"
/* A worker leaves by itself when its time is up. It is removed only if it is this much later. */
enum { GRACE_SECONDS = 60, NO_LIMIT = 1000000000 };

enum column { WORKER, CORES, GPUS, MEMORY, SECONDS, HOST, COLUMNS };
static const char *const columns[COLUMNS] = {"sheaf_worker", "sheaf_cores",   "sheaf_gpus",
                                             "sheaf_memory", "sheaf_seconds", "sheaf_host"};
#define NO_HOST "-"

static void add_value(struct sheaf_text *text, const struct sheaf_batch *batch, uint32_t index,
                      enum column column)
{
    const struct sheaf_request *request = batch->requests[index];
    const int64_t numbers[] = {
        [WORKER] = batch->first + index,
        [CORES] = request->cores,
        [GPUS] = request->gpus,
        [MEMORY] = mebibytes(request->memory),
        [SECONDS] = request->time > 0 ? (int64_t)request->time + GRACE_SECONDS : NO_LIMIT,
    };
    if (column == HOST)
        sheaf_text_add(text, request->host ? request->host : NO_HOST);
    else
        sheaf_text_add(text, sheaf_show_integer(numbers[column]).text);
}

static void add_requirements(struct sheaf_ctx *ctx, const struct sheaf_batch *batch,
                             struct sheaf_text *text)
{
    static const char on_host[] =
        "(\"$(sheaf_host)\" == \"" NO_HOST "\" || TARGET.Machine == \"$(sheaf_host)\")";
    const char *own = sheaf_option_text(ctx, "requirements");
    bool hosts = false, memory = false;
    for (uint32_t i = 0; i < batch->count; i++) {
        hosts |= batch->requests[i]->host != NULL;
        memory |= batch->requests[i]->memory > 0;
    }
    if (memory)
        sheaf_text_add(text, "request_memory = max({$(sheaf_memory), 128})\n");
    if (hosts && !batch->demand_hosts)
        sheaf_text_printf(text, "rank = %s\n", on_host);
    if (hosts && batch->demand_hosts)
        sheaf_text_printf(text, "requirements = %s && (%s)\n", on_host, own ? own : "true");
    else if (own)
        sheaf_text_printf(text, "requirements = %s\n", own);
}

/* Lines are separated by a semicolon outside double quotes. */
static void add_extra(const char *extra, struct sheaf_text *text)
{
    for (bool quoted = false; *extra; extra++) {
        quoted ^= *extra == '"';
        sheaf_text_add_bytes(text, *extra == ';' && !quoted ? "\n" : extra, 1);
    }
    sheaf_text_add(text, "\n");
}

static void describe_job(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                         const struct sheaf_batch *batch, struct sheaf_text *text)
{
    sheaf_text_printf(text,
                      "getenv = true\n"
                      "request_cpus = $(sheaf_cores)\n"
                      "request_gpus = $(sheaf_gpus)\n"
                      "periodic_remove = JobStatus == 2 && "
                      "time() - EnteredCurrentStatus > $(sheaf_seconds)\n"
                      "on_exit_remove = ExitCode =!= %d\n"
                      "batch_name = %s\n",
                      SHEAF_EXIT_AGAIN, campaign->name);
    add_requirements(ctx, batch, text);
    if (sheaf_option_text(ctx, "account"))
        sheaf_text_printf(text, "accounting_group = %s\n", sheaf_option_text(ctx, "account"));
    if (sheaf_option_text(ctx, "extra"))
        add_extra(sheaf_option_text(ctx, "extra"), text);
    /* Last, so that nothing overrides what workers are run and found by. */
    sheaf_text_printf(text,
                      "executable = " SCRIPT "\n"
                      "arguments = $(sheaf_worker)\n"
                      "transfer_executable = false\n"
                      "should_transfer_files = NO\n"
                      "log = " USER_LOG "\n"
                      "submit_event_notes = w$(sheaf_worker)\n"
                      "+" CAMPAIGN_ATTRIBUTE " = \"%s\"\n",
                      campaign->name);
}

static void add_queue_table(const struct sheaf_batch *batch, struct sheaf_text *text)
{
    for (enum column c = 0; c < COLUMNS; c++)
        sheaf_text_printf(text, "%s%s", c ? "," : "queue ", columns[c]);
    sheaf_text_add(text, " from (\n");
    for (uint32_t i = 0; i < batch->count; i++)
        for (enum column c = 0; c < COLUMNS; c++) {
            add_value(text, batch, i, c);
            sheaf_text_add(text, c + 1 < COLUMNS ? " " : "\n");
        }
    sheaf_text_add(text, ")\n");
}

static void describe_dag(const struct sheaf_batch *batch, const char *description,
                         struct sheaf_text *text)
{
    for (uint32_t i = 0; i < batch->count; i++) {
        uint32_t node = batch->first + i;
        sheaf_text_printf(text, "JOB w%u %s\nVARS w%u", node, description, node);
        for (enum column c = 0; c < COLUMNS; c++) {
            sheaf_text_printf(text, " %s=\"", columns[c]);
            add_value(text, batch, i, c);
            sheaf_text_add(text, "\"");
        }
        sheaf_text_add(text, "\n");
        struct sheaf_span after = batch->requests[i]->after;
        for (uint32_t a = 0; a < after.count; a++)
            sheaf_text_printf(text, "%s w%u", a ? "" : "PARENT", batch->first + after.at[a]);
        if (after.count > 0)
            sheaf_text_printf(text, " CHILD w%u\n", node);
    }
    sheaf_text_add(text, "# Children start however their parents end.\n"
                         "SCRIPT POST ALL_NODES /bin/true\n");
}

static int save(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                const struct sheaf_batch *batch, const char *name, const struct sheaf_text *text)
{
    if (!sheaf_text_get(ctx, text))
        return -1;
    if (batch->preview) {
        sheaf_text_printf(batch->preview, "# %s\n%s\n", name, text->data);
        return 0;
    }
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/%s", campaign->directory, name);
    struct sheaf_output *out = path ? sheaf_output_open(ctx, path) : NULL;
    if (!out)
        return -1;
    sheaf_output_text(out, text->data);
    if (sheaf_output_close(out) < 0)
        return -1;
    struct stat status;
    if (strcmp(name, SCRIPT) == 0 && /* whoever may read it may run it */
        (stat(path, &status) < 0 || chmod(path, status.st_mode | (status.st_mode & 0444) >> 2) < 0))
        return sheaf_fail_system(ctx, errno, "%s", path);
    return 0;
}

static int write_files(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                       const struct sheaf_batch *batch, struct tool *tool)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    worker_script(ctx, batch, "$1", &text);
    if (batch->first == 0 && save(ctx, campaign, batch, SCRIPT, &text) < 0)
        return -1;

    char description[32], dag[48];
    snprintf(description, sizeof description, "%u.sub", batch->first);
    sheaf_text_clear(&text);
    describe_job(ctx, campaign, batch, &text);
    if (batch->dispatch == SHEAF_DISPATCH_PULL) {
        add_queue_table(batch, &text);
        TOOL_ADD(tool, "condor_submit", "-terse", description);
        return save(ctx, campaign, batch, description, &text);
    }
    sheaf_text_add(&text, "queue\n");
    if (save(ctx, campaign, batch, description, &text) < 0)
        return -1;

    snprintf(dag, sizeof dag, "%u-%u" DAG_SUFFIX, batch->first, batch->count);
    sheaf_text_clear(&text);
    describe_dag(batch, description, &text);
    TOOL_ADD(tool, "condor_submit_dag", "-force", "-import_env", "-batch-name", campaign->name,
             "-maxjobs", sheaf_show_integer(batch->slots).text, "-append");
    tool_addf(tool, "+" CAMPAIGN_ATTRIBUTE " = \"%s\"", campaign->name);
    /* Or a mere warning, such as that its log is under /tmp, would end the DAG at once. */
    TOOL_ADD(tool, "-insert_env", "_CONDOR_DAGMAN_USE_STRICT=0", dag);
    return save(ctx, campaign, batch, dag, &text);
}

int64_t htcondor_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                        const struct sheaf_batch *batch)
{
    /* Without a connection nothing was submitted, so trying again is safe. */
    static const char *const unreachable[] = {"Failed to connect", "Can't find address", NULL};
    static const char *const full[] = {"MAX_JOBS_PER_OWNER", "MAX_JOBS_SUBMITTED", NULL};
    AUTOTOOL struct tool tool = {.environment = batch->environment,
                                 .directory = campaign->directory};
    if (write_files(ctx, campaign, batch, &tool) < 0)
        return -1;
    if (batch->preview) {
        tool_show(&tool, batch->preview);
        return batch->count;
    }
    struct backoff backoff = {0};
    do {
        if (tool_run(ctx, &tool) < 0)
            return -1;
        if (tool.status == 0 || tool_said(&tool, full))
            return tool.status == 0 ? batch->count : 0;
    } while (!campaign->hurried && tool_said(&tool, unreachable) && backoff_wait(ctx, &backoff));
    return tool_fail(ctx, &tool,
                     tool_said(&tool, unreachable) ? SHEAF_FAULT_SYSTEM : SHEAF_FAULT_INPUT);
}

/* The texts that HTCondor is given. A DAG and a table of plain jobs fill in the same description,
 * whose macros are the columns below. */
#include "htcondor.h"

/* A worker leaves by itself when its time is up. It is removed only if it is this much later. */
enum { GRACE_SECONDS = 60, NO_LIMIT = 1000000000 };
/* One that is killed outright can see to no successor, so HTCondor starts it again. */
enum { STARTS_IF_KILLED = 5 };

enum column { WORKER, CORES, GPUS, MEMORY, SECONDS, HOST, COLUMNS };
static const char *const columns[COLUMNS] = {"sheaf_worker", "sheaf_cores",   "sheaf_gpus",
                                             "sheaf_memory", "sheaf_seconds", "sheaf_host"};
#define NO_HOST "-"

static int64_t number_of(const struct sheaf_batch *batch, uint32_t index, enum column column)
{
    const struct sheaf_request *request = batch->requests[index];
    const int64_t numbers[] = {
        [WORKER] = batch->first + index,
        [CORES] = request->cores,
        [GPUS] = request->gpus,
        [MEMORY] = mebibytes(request->memory),
        [SECONDS] = request->time > 0 ? (int64_t)request->time + GRACE_SECONDS : NO_LIMIT,
    };
    return numbers[column];
}

static void add_value(struct sheaf_text *text, const struct sheaf_batch *batch, uint32_t index,
                      enum column column)
{
    const char *host = batch->requests[index]->host;
    if (column == HOST)
        sheaf_text_add(text, host ? host : NO_HOST);
    else
        sheaf_text_add(text, sheaf_show_integer(number_of(batch, index, column)).text);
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
    /* One description serves the whole batch, so those that ask for none are given the default. */
    if (memory)
        sheaf_text_printf(
            text, "request_memory = $(sheaf_memory) > 0 ? max({$(sheaf_memory), 128}) : %u\n",
            htcondor_default_memory(ctx));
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

void describe_job(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                  const struct sheaf_batch *batch, struct sheaf_text *text)
{
    sheaf_text_printf(
        text,
        "request_cpus = $(sheaf_cores)\n"
        "request_gpus = $(sheaf_gpus)\n"
        "periodic_remove = (JobStatus == 2 && "
        "time() - EnteredCurrentStatus > $(sheaf_seconds)) || (JobStatus == 5 && "
        "(HoldReasonCode =?= %d || (HoldReasonCode =?= %d && HoldReasonSubCode =?= %d)))\n"
        "on_exit_remove = ExitCode =!= %d && "
        "(ExitBySignal =!= true || NumJobStarts > %d)\n"
        "batch_name = %s\n",
        HOLD_OUT_OF_MEMORY, HOLD_BY_STARTD, SUBCODE_MEMORY, SHEAF_EXIT_AGAIN, STARTS_IF_KILLED,
        campaign->name);
    add_requirements(ctx, batch, text);
    if (sheaf_option_text(ctx, "account"))
        sheaf_text_printf(text, "accounting_group = %s\n", sheaf_option_text(ctx, "account"));
    if (sheaf_option_text(ctx, "extra"))
        add_extra(sheaf_option_text(ctx, "extra"), text);
    /* Last, so that nothing overrides what workers are run and found by. */
    sheaf_text_printf(text,
                      "executable = " ENTRY_SCRIPT "\n"
                      "arguments = $(sheaf_worker) " SCRIPT_FORMAT "\n"
                      "transfer_executable = false\n"
                      "should_transfer_files = NO\n"
                      "log = " USER_LOG "\n"
                      "submit_event_notes = w$(sheaf_worker)\n"
                      "submit_event_user_notes = w$(sheaf_worker)\n"
                      "+" CAMPAIGN_ATTRIBUTE " = \"%s\"\n",
                      batch->first, campaign->name);
}

static void begin_table(struct sheaf_text *text)
{
    for (enum column c = 0; c < COLUMNS; c++)
        sheaf_text_printf(text, "%s%s", c ? "," : "queue ", columns[c]);
    sheaf_text_add(text, " from (\n");
}

static void add_row(struct sheaf_text *text, const struct sheaf_batch *batch, uint32_t index)
{
    for (enum column c = 0; c < COLUMNS; c++) {
        add_value(text, batch, index, c);
        sheaf_text_add(text, c + 1 < COLUMNS ? " " : "\n");
    }
}

void add_queue_table(const struct sheaf_batch *batch, struct sheaf_text *text)
{
    begin_table(text);
    for (uint32_t i = 0; i < batch->count; i++)
        add_row(text, batch, i);
    sheaf_text_add(text, ")\n");
}

void add_trial_table(const struct sheaf_batch *batch, struct sheaf_text *text)
{
    sheaf_text_add(text, "# A trial, since DAGMan would keep a refusal to itself.\n"
                         "log =\n"
                         "hold = true\n"
                         "periodic_remove = true\n"
                         "+" TRIAL_ATTRIBUTE " = true\n");
    uint32_t greediest[HOST] = {0};
    begin_table(text);
    for (enum column c = CORES; c < HOST; c++) {
        for (uint32_t i = 0; i < batch->count; i++)
            if (number_of(batch, i, c) > number_of(batch, greediest[c], c))
                greediest[c] = i;
        if (c == CORES || greediest[c] != greediest[c - 1])
            add_row(text, batch, greediest[c]);
    }
    sheaf_text_add(text, ")\n");
}

void describe_dag(const struct sheaf_batch *batch, const char *description, struct sheaf_text *text)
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

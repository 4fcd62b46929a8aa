/* Workers as jobs of OpenPBS or PBS Professional. */
#include <inttypes.h>
#include <sheaf/scheduler.h>
#include <stdio.h>
#include <string.h>

#define NUMBER "SHEAF_WORKER"

/* Arrays would be no gain: each element counts against the limits, and none can be kept from being
 * rerun. Without -f, qsub leaves a process behind. */
static void submit(struct sheaf_ctx *ctx, const struct sheaf_submission *job,
                   struct sheaf_command *qsub)
{
    const char *chunk = sheaf_option_text(ctx, "chunk");
    char memory[32] = "", gpus[32] = "";
    if (job->mebibytes)
        snprintf(memory, sizeof memory, ":mem=%" PRId64 "mb", job->mebibytes);
    if (job->gpus)
        snprintf(gpus, sizeof gpus, ":ngpus=%u", job->gpus);
    SHEAF_COMMAND_ADD(qsub, "qsub", "-f", "-N", job->name, "-S", "/bin/bash", "-r", "n", "-j", "oe",
                      "-o", "/dev/null", "-v");
    sheaf_command_addf(qsub, NUMBER "=%u", job->first);
    SHEAF_COMMAND_ADD(qsub, "-l");
    sheaf_command_addf(qsub, "select=1:ncpus=%u%s%s%s%s", job->cores, memory, gpus,
                       chunk ? ":" : "", chunk ? chunk : "");
    if (job->seconds) {
        SHEAF_COMMAND_ADD(qsub, "-l");
        sheaf_command_addf(qsub, "walltime=%" PRId64, job->seconds);
    }
    if (sheaf_option_text(ctx, "queue"))
        SHEAF_COMMAND_ADD(qsub, "-q", sheaf_option_text(ctx, "queue"));
    if (sheaf_option_text(ctx, "account"))
        SHEAF_COMMAND_ADD(qsub, "-A", sheaf_option_text(ctx, "account"));
}

/* What follows `label` in `text`, or "". */
static const char *after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? at + strlen(label) : "";
}

/* `record` is what qstat says of one job, from its id on. The id loses its server, which may be too
 * long. A state that is not known here may well have processes. */
static int add_job(struct sheaf_ctx *ctx, const char *record, struct sheaf_listing *listing)
{
    const char *state = after(record, "\n    job_state = ");
    const char *number = after(after(record, "\n    Variable_List = "), NUMBER "=");
    const char *comment = after(record, "\n    comment = ");
    if (!*state || *number < '0' || *number > '9')
        return sheaf_fail_system(ctx, 0, "qstat does not give the state and " NUMBER " of job %.*s",
                                 (int)strcspn(record, "\n"), record);
    if (*state == 'F')
        return 0;
    struct sheaf_worker *worker = listing->add(listing);
    if (!worker)
        return -1;
    worker->number = (uint32_t)strtoul(number, NULL, 10);
    worker->state = strchr("QWT", *state) ? SHEAF_WORKER_QUEUED
                    : *state == 'H'       ? SHEAF_WORKER_HELD
                                          : SHEAF_WORKER_RUNNING;
    snprintf(worker->id, sizeof worker->id, "%.*s", (int)strcspn(record, ".\n"), record);
    snprintf(worker->reason, sizeof worker->reason, "%.*s", (int)strcspn(comment, "\n"), comment);
    worker->hindered = strstr(worker->reason, "Can Never Run");
    if (strstr(worker->reason, "terminated by"))
        worker->fate = SHEAF_FATE_REMOVED;
    if (*state == 'H' && !*comment)
        snprintf(worker->reason, sizeof worker->reason, "qrls releases it");
    return 0;
}

/* qstat's JSON can be invalid, or leave jobs out in silence. Its wide text has a line for each
 * attribute, and it names each job that has gone since qselect ran. */
static int list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                struct sheaf_listing *listing)
{
    static const char head[] = "Job Id: ";
    SHEAF_AUTOCOMMAND struct sheaf_command qselect = {0};
    SHEAF_AUTOCOMMAND struct sheaf_command qstat = {0};
    const char *user = sheaf_scheduler_user(ctx, campaign);
    SHEAF_COMMAND_ADD(&qselect, "qselect", "-u", user, "-N", campaign->name);
    if (!user || sheaf_scheduler_ask(ctx, campaign, &qselect) < 0)
        return -1;
    size_t missing = 0;
    SHEAF_COMMAND_ADD(&qstat, "qstat", "-f", "-w");
    for (char *ids = qselect.output.data, *id; (id = strsep(&ids, "\n")) && *id; missing++)
        SHEAF_COMMAND_ADD(&qstat, id);
    if (missing == 0)
        return 0;
    if (sheaf_scheduler_ask(ctx, campaign, &qstat) < 0)
        return -1;
    for (char *record = strstr(qstat.output.data, head), *next; record; record = next, missing--) {
        if ((next = strstr(record, "\nJob Id: ")))
            *next++ = '\0';
        if (add_job(ctx, record + strlen(head), listing) < 0)
            return -1;
    }
    for (const char *at = qstat.errors.data; qstat.status && (at = strstr(at, "qstat: ")); at++)
        missing--;
    return missing ? sheaf_fail_system(ctx, 0, "qstat does not account for every job") : 0;
}

/* Copies the JSON string that follows `key`. */
static void json_string(const char *text, const char *key, char value[static 256])
{
    const char *at = after(after(text, key), "\"");
    snprintf(value, 256, "%.*s", (int)strcspn(at, "\""), at);
}

/* In the JSON of a queue or a server; 0 for none. */
static double longest_walltime(const char *json)
{
    const char *limits = after(json, "\"resources_max\":");
    const char *entry = strstr(limits, "\"walltime\":");
    char value[256];
    double seconds;
    if (!entry || entry > limits + strcspn(limits, "}"))
        return 0;
    json_string(entry, ":", value);
    return sheaf_parse_duration(value, &seconds) ? seconds : 0;
}

/* The server's limit holds for a queue that has none. A plan can do without either, and qsub will
 * say what is wrong. */
static int describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    SHEAF_AUTOCOMMAND struct sheaf_command server = {0};
    SHEAF_AUTOCOMMAND struct sheaf_command queue = {0};
    const char *name = sheaf_option_text(ctx, "queue");
    /* Its jobs would be submitted, but never listed. */
    if (name && strchr(name, '@'))
        return sheaf_option_fail(ctx, "queue", "cannot name a server; set PBS_SERVER instead");
    char usual[256] = "";
    SHEAF_COMMAND_ADD(&server, "qstat", "-B", "-f", "-F", "json");
    if (sheaf_scheduler_ask(ctx, NULL, &server) == 0) {
        json_string(server.output.data, "\"default_queue\":", usual);
        site->time_limit = longest_walltime(server.output.data);
    }
    SHEAF_COMMAND_ADD(&queue, "qstat", "-Q", "-f", "-F", "json", name ? name : usual);
    if ((name || *usual) && sheaf_scheduler_ask(ctx, NULL, &queue) == 0) {
        double own = longest_walltime(queue.output.data);
        site->time_limit = own > 0 ? own : site->time_limit;
    }
    sheaf_recover(ctx);
    return 0;
}

static const struct sheaf_scheduler pbs = {
    .submit = submit,
    .number = "$" NUMBER,
    .id = "${PBS_JOBID%%.*}",
    .list = list,
    /* One at a time: a list that ends in an unknown id can crash the server. */
    .cancel = (const char *const[]){"qdel", NULL},
    .unreachable = (const char *const[]){"cannot connect to server", "Couldn't connect",
                                         "Premature end of message", "Invalid credential", NULL},
    .full = (const char *const[]){"would exceed", "Maximum number of jobs already in", NULL},
    .gone = (const char *const[]){"Unknown Job Id", "Job has finished", "invalid for state", NULL},
    .reserved = (const char *const[]){"-[IJNSv]*", "--", NULL},
    .core_variables = (const char *const[]){"NCPUS", "OMP_NUM_THREADS", NULL},
    .describe = describe,
};

static const struct sheaf_option options[] = {
    {"queue", SHEAF_TEXT, NULL, "The queue"},
    {"account", SHEAF_TEXT, NULL, "The account to charge"},
    {"chunk", SHEAF_TEXT, NULL, "More resources for each job's select, such as model=bro"},
    SHEAF_SCHEDULER_OPTIONS,
    {0},
};

SHEAF_SCHEDULER(pbs, .name = "pbs", .summary = "Run on OpenPBS or PBS Professional",
                .options = options);

/* Workers as Grid Engine jobs. All of a campaign's share its name, and are elements of arrays whose
 * index is the worker's number plus one. */
#include "../../common/lease.h"
#include "allocation.h"
#include <inttypes.h>
#include <sheaf/scheduler.h>
#include <stdio.h>
#include <string.h>

/* The usual resource bounds address space, of which the worker needs some for its libraries. */
enum { LEAST_MEBIBYTES = 256 };

static void add_resource(struct sheaf_command *qsub, const char *name, int64_t amount,
                         const char *unit)
{
    if (amount == 0)
        return;
    SHEAF_COMMAND_ADD(qsub, "-l");
    sheaf_command_addf(qsub, "%s=%" PRId64 "%s", name, amount, unit);
}

/* -C '' keeps the user's text from being read for directives; -w e refuses what could never run;
 * and with -notify a signal comes before the kill. */
static void submit(struct sheaf_ctx *ctx, const struct sheaf_submission *job,
                   struct sheaf_command *qsub)
{
    SHEAF_COMMAND_ADD(qsub, "qsub", "-N", job->name, "-b", "n", "-S", "/bin/bash", "-C", "", "-wd",
                      "/", "-j", "y", "-o", "/dev/null", "-notify", "-r", "n", "-w", "e", "-t");
    sheaf_command_addf(qsub, "%u-%u", job->first + 1, job->first + job->count);
    if (job->cores > 1)
        SHEAF_COMMAND_ADD(qsub, "-pe", sheaf_option_text(ctx, "pe"),
                          sheaf_show_integer(job->cores).text);
    int64_t memory =
        job->mebibytes && job->mebibytes < LEAST_MEBIBYTES ? LEAST_MEBIBYTES : job->mebibytes;
    if (strcmp(sheaf_option_text(ctx, "memory_per"), "slot") == 0)
        memory = (memory + job->cores - 1) / job->cores;
    add_resource(qsub, "h_rt", job->seconds, "");
    add_resource(qsub, sheaf_option_text(ctx, "memory_resource"), memory, "M");
    add_resource(qsub, sheaf_option_text(ctx, "gpu_resource"), job->gpus, "");
    if (sheaf_option_text(ctx, "queue"))
        SHEAF_COMMAND_ADD(qsub, "-q", sheaf_option_text(ctx, "queue"));
    if (sheaf_option_text(ctx, "project"))
        SHEAF_COMMAND_ADD(qsub, "-P", sheaf_option_text(ctx, "project"));
}

/* Where the text after this tag begins, or "<". */
static const char *element(const char *job, const char *tag)
{
    const char *at = strstr(job, tag);
    return at ? at + strlen(tag) : "<";
}

/* Only a job whose state has a q is waiting. */
static void read_state(const char *state, struct sheaf_worker *worker)
{
    size_t length = strcspn(state, "<");
    bool waits = memchr(state, 'q', length), in_error = memchr(state, 'E', length);
    worker->state = waits ? SHEAF_WORKER_QUEUED : SHEAF_WORKER_RUNNING;
    if (waits && (in_error || memchr(state, 'h', length))) {
        worker->state = SHEAF_WORKER_HELD;
        snprintf(worker->reason, sizeof worker->reason, "its state is %.*s; %s", (int)length, state,
                 in_error ? "qstat -j says why, and qmod -cj clears it" : "qrls releases it");
    }
    if (memchr(state, 'd', length))
        worker->fate = SHEAF_FATE_REMOVED;
}

/* Its elements come as 7, as 3-10:1, or as a list of both. */
static int add_elements(struct sheaf_ctx *ctx, const char *job, struct sheaf_listing *listing)
{
    unsigned long id = strtoul(element(job, "<JB_job_number>"), NULL, 10);
    const char *state = element(job, "<state>"), *tasks = element(job, "<tasks>");
    for (char *end = NULL; !end || *end == ','; tasks = end + 1) {
        unsigned long first = strtoul(tasks, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        unsigned long step = *end == ':' ? strtoul(end + 1, &end, 10) : 1;
        if (!id || !first || !step || last > UINT32_MAX || *state == '<' || !strchr(",<", *end))
            return sheaf_fail_system(ctx, 0, "cannot read what qstat says of job %lu", id);
        for (unsigned long index = first; index <= last; index += step) {
            struct sheaf_worker *worker = listing->add(listing);
            if (!worker)
                return -1;
            worker->number = (uint32_t)index - 1;
            snprintf(worker->id, sizeof worker->id, "%lu.%lu", id, index);
            read_state(state, worker);
        }
    }
    return 0;
}

/* Only the XML has whole names. -s overrules a filter in the user's defaults. */
static int list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                struct sheaf_listing *listing)
{
    SHEAF_AUTOCOMMAND struct sheaf_command qstat = {0};
    SHEAF_AUTOFREE char *name = sheaf_asprintf(ctx, "<JB_name>%s<", campaign->name);
    const char *user = sheaf_scheduler_user(ctx, campaign);
    SHEAF_COMMAND_ADD(&qstat, "qstat", "-xml", "-s", "prs", "-u", user);
    if (!name || !user || sheaf_scheduler_ask(ctx, campaign, &qstat) < 0)
        return -1;
    char *job = qstat.output.data;
    for (char *end; (end = strstr(job, "</job_list>")); job = end + 1) {
        *end = '\0';
        if (strstr(job, name) && add_elements(ctx, job, listing) < 0)
            return -1;
    }
    if (!strstr(job, "\n</job_info>") || strstr(job, "<job_list"))
        return sheaf_fail_system(ctx, 0, "qstat -xml gave no whole list of Grid Engine's jobs");
    return 0;
}

/* The limit is that of the most generous queue. A plan can do without it. */
static int describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    int in_allocation = lease_check_option(ctx) < 0 ? -1 : allocation_describe(ctx, site);
    if (in_allocation != 0)
        return in_allocation < 0 ? -1 : 0;
    SHEAF_AUTOCOMMAND struct sheaf_command qstat = {0};
    SHEAF_COMMAND_ADD(&qstat, "qstat", "-F", "h_rt");
    if (sheaf_option_text(ctx, "queue"))
        SHEAF_COMMAND_ADD(&qstat, "-q", sheaf_option_text(ctx, "queue"));
    char *at = sheaf_scheduler_ask(ctx, NULL, &qstat) == 0 ? qstat.output.data : NULL;
    sheaf_recover(ctx);
    while (at && (at = strstr(at, ":h_rt="))) {
        double limit;
        at += strlen(":h_rt=");
        if (!read_time(strsep(&at, "\n"), &limit)) {
            site->time_limit = 0;
            break;
        }
        site->time_limit = limit > site->time_limit ? limit : site->time_limit;
    }
    return 0;
}

static const struct sheaf_scheduler gridengine = {
    .submit = submit,
    .number = "$((SGE_TASK_ID - 1))",
    .id = "$JOB_ID.$SGE_TASK_ID",
    .list = list,
    .cancel = (const char *const[]){"qdel", NULL},
    .largest_array = 10000,
    .ids_at_once = 200,
    .unreachable = (const char *const[]){"commlib error", "unable to contact qmaster",
                                         "unable to send message to qmaster",
                                         "failed receiving gdi request", NULL},
    .full = (const char *const[]){"jobs are allowed per", "a job with more than", NULL},
    .gone = (const char *const[]){"does not exist", "already in deletion", NULL},
    .reserved = (const char *const[]){"-N", "-S", "-b", "-clear", "-pe", "-sync", "-t", NULL},
    .core_variables = (const char *const[]){"NSLOTS", NULL},
    .restart_status = 99,
    .describe = describe,
    .in_allocation = &allocation_operations,
};

static const struct sheaf_option options[] = {
    {"queue", SHEAF_TEXT, NULL, "The queue, or several separated by commas"},
    {"project", SHEAF_TEXT, NULL, "The project to charge"},
    {"pe", SHEAF_TEXT, "smp", "The parallel environment that gives several slots on one host"},
    {"memory_resource", SHEAF_TEXT, "h_vmem", "The resource by which memory is asked for"},
    {"memory_per", SHEAF_CHOICE, "slot|job", "What the site counts that resource for"},
    {"gpu_resource", SHEAF_TEXT, "gpu", "The resource by which a job's GPUs are asked for"},
    {"allocation", SHEAF_CHOICE, "use|ignore",
     "Inside a parallel job: run on its hosts, or submit new jobs"},
    LEASE_OPTION("There, how long a worker goes on without reaching the run directory"),
    SHEAF_SCHEDULER_OPTIONS,
    {0},
};

SHEAF_SCHEDULER(gridengine, .name = "gridengine", .summary = "Run on Grid Engine, as job arrays",
                .options = options);

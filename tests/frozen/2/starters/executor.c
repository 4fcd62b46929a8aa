/* A batch scheduler, played by this machine: bash submits a job, ps lists the jobs, and kill
 * removes one. Put your scheduler's commands in their place. <sheaf/scheduler.h> does all the rest.
 *
 * Try it: SHEAF_PLUGIN_PATH=. sheaf run 1:9 --from range --command 'echo {}' --executor mine */
#include <sheaf/scheduler.h>
#include <stdio.h>
#include <string.h>

/* The job's script comes on standard input. A real scheduler is also told the job's cores, GPUs,
 * memory and time. Here the process is named for the campaign and the worker. */
static void submit(struct sheaf_ctx *ctx, const struct sheaf_submission *job,
                   struct sheaf_command *command)
{
    (void)ctx;
    /* It must be listed by the time that this returns, so cat waits for it to begin. */
    SHEAF_COMMAND_ADD(command, "bash", "-c",
                      "{ setsid bash -c 'exec &>/dev/null; . /dev/stdin' \"$@\" <&0 & } | cat",
                      "submit", job->name, sheaf_show_integer(job->first).text);
}

/* A line is "PID SESSION COMMAND", and ends in the marker and the number. Only the first process of
 * a session is a job. */
static int add_job(const char *line, const char *marker, struct sheaf_listing *listing)
{
    char *rest;
    long pid = strtol(line, &rest, 10), session = strtol(rest, &rest, 10);
    if (pid != session || !(rest = strstr(rest, marker)))
        return 0;
    struct sheaf_worker *worker = listing->add(listing);
    if (!worker)
        return -1;
    worker->number = (uint32_t)strtoul(rest + strlen(marker), NULL, 10);
    worker->state = SHEAF_WORKER_RUNNING;
    snprintf(worker->id, sizeof worker->id, "%ld", pid);
    return 0;
}

static int list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                struct sheaf_listing *listing)
{
    SHEAF_AUTOCOMMAND struct sheaf_command ps = {0};
    SHEAF_AUTOFREE char *marker = sheaf_asprintf(ctx, "/dev/stdin %s ", campaign->name);
    SHEAF_COMMAND_ADD(&ps, "ps", "-e", "-ww", "-o", "pid=,sid=,args=");
    if (!marker || sheaf_scheduler_ask(ctx, campaign, &ps) < 0)
        return -1;
    for (char *line = ps.output.data, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (add_job(line, marker, listing) < 0)
            return -1;
    }
    return 0;
}

/* The defaults suit a cluster. */
static int describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    (void)ctx;
    site->slots = 2;
    site->overhead = 1;
    return 0;
}

static const struct sheaf_scheduler scheduler = {
    .submit = submit,
    .number = "$1",
    .id = "$$",
    .list = list,
    .cancel = (const char *const[]){"kill", NULL},
    .gone = (const char *const[]){"No such process", NULL},
    .describe = describe,
};

static const struct sheaf_option options[] = {SHEAF_SCHEDULER_OPTIONS, {0}};
SHEAF_SCHEDULER(scheduler, .name = "mine", .summary = "Workers as background processes",
                .options = options);

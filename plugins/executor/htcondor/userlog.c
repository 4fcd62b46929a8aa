/* Following jobs through user logs, which a node can read without reaching the schedd. An event is
 * "NNN (cluster.proc.subproc) date time text", further lines, and then "...". */
#include "htcondor.h"
#include <dirent.h>
#include <errno.h>
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum event_code {
    SUBMITTED = 0,
    EXECUTING = 1,
    EVICTED = 4,
    TERMINATED = 5,
    SHADOW_EXCEPTION = 7,
    ABORTED = 9,
    HELD = 12,
    RELEASED = 13,
    RECONNECT_FAILED = 24,
};

enum { JOB_STATUS_HELD = 5 };

struct event {
    uint32_t code;
    char id[48];
    char detail[256]; /* its second line */
    unsigned lines;
    uint32_t worker; /* from a note on any line; else SHEAF_NONE */
    bool over_memory;
};

static const char *after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? at + strlen(label) : NULL;
}

static void apply(const struct event *event, struct sheaf_worker *job)
{
    enum sheaf_worker_state was = job->state;
    /* A job that is held for its memory will remove itself, and a larger one takes its place. */
    if (job->fate == SHEAF_FATE_OUT_OF_MEMORY)
        return;
    if (event->code == HELD && event->over_memory)
        job->fate = SHEAF_FATE_OUT_OF_MEMORY;
    switch (event->code) {
    case SUBMITTED:
        job->number = event->worker;
        return;
    case EXECUTING:
        job->state = SHEAF_WORKER_RUNNING;
        break;
    case EVICTED:
    case SHADOW_EXCEPTION:
    case RECONNECT_FAILED:
    case RELEASED:
        job->state = SHEAF_WORKER_QUEUED;
        break;
    case HELD:
        job->state = event->over_memory ? SHEAF_WORKER_ENDED : SHEAF_WORKER_HELD;
        break;
    case TERMINATED:
    case ABORTED:
        job->state = SHEAF_WORKER_ENDED;
        job->exit_status = (int)leading_number(after(event->detail, "return value "));
        break;
    default:
        return;
    }
    if (was == SHEAF_WORKER_RUNNING &&
        (job->state == SHEAF_WORKER_QUEUED || job->state == SHEAF_WORKER_HELD))
        job->attempt++;
    bool explained = job->state == SHEAF_WORKER_HELD || job->state == SHEAF_WORKER_ENDED;
    snprintf(job->reason, sizeof job->reason, "%s", explained ? event->detail : "");
}

static int record(struct sheaf_ctx *ctx, const struct event *event, struct sheaf_names *ids,
                  struct jobs *jobs)
{
    uint32_t code = sheaf_names_add(ids, event->id, strlen(event->id));
    if (code == SHEAF_NONE || SHEAF_RESERVE(ctx, jobs->at, jobs->capacity, (size_t)code + 1) < 0)
        return -1;
    if (code == jobs->count) {
        jobs->at[jobs->count++] = (struct sheaf_worker){.state = SHEAF_WORKER_QUEUED};
        memcpy(jobs->at[code].id, event->id, sizeof event->id);
    }
    apply(event, &jobs->at[code]);
    return 0;
}

/* Ours is "wNUMBER". Which lines have it depends on the version, and DAGMan writes its own. */
static void take_note(struct event *event, const char *line)
{
    static const char dagmans[] = "DAG Node: ";
    if (strncmp(line, dagmans, strlen(dagmans)) == 0)
        line += strlen(dagmans);
    if (line[0] == 'w' && line[1] && !line[1 + strspn(line + 1, "0123456789")])
        event->worker = leading_number(line + 1);
}

static void take_line(struct event *event, char *line)
{
    if (event->lines == 0) {
        const char *cluster = after(line, " ("), *proc = cluster ? after(cluster, ".") : NULL;
        if (!proc)
            return;
        event->code = leading_number(line);
        event->worker = SHEAF_NONE;
        snprintf(event->id, sizeof event->id, "%u.%u", leading_number(cluster),
                 leading_number(proc));
    } else if (event->lines == 1) {
        snprintf(event->detail, sizeof event->detail, "%s", sheaf_trim(line));
    }
    line = sheaf_trim(line);
    if (strncmp(line, "Code ", strlen("Code ")) == 0) {
        uint32_t code = leading_number(after(line, "Code "));
        event->over_memory =
            code == HOLD_OUT_OF_MEMORY ||
            (code == HOLD_BY_STARTD && leading_number(after(line, "Subcode ")) == SUBCODE_MEMORY);
    }
    take_note(event, line);
    event->lines++;
}

int userlog_read(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, const char *name,
                 struct jobs *jobs)
{
    bool of_workers = strcmp(name, USER_LOG) == 0;
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/%s", campaign->directory, name);
    if (!path)
        return -1;
    if (access(path, F_OK) < 0 && errno == ENOENT)
        return 0;
    struct sheaf_input *in = sheaf_input_open(ctx, path);
    struct sheaf_names *ids = sheaf_names_new(ctx);
    struct event event = {0};
    int result = in && ids ? 1 : -1;
    for (char *line; result > 0 && (result = sheaf_input_line(in, &line)) > 0;) {
        if (strcmp(line, "...") != 0) {
            take_line(&event, line);
            continue;
        }
        /* Taking it for another worker could have a task run twice. */
        if (of_workers && event.lines > 0 && event.code == SUBMITTED && event.worker == SHEAF_NONE)
            result =
                sheaf_fail_system(ctx, 0, "%s does not say which worker job %s is", path, event.id);
        else if (event.lines > 0 && record(ctx, &event, ids, jobs) < 0)
            result = -1;
        event = (struct event){0};
    }
    sheaf_names_free(ids);
    sheaf_input_close(in);
    return result;
}

static int add(struct sheaf_listing *listing, const struct sheaf_worker *job)
{
    struct sheaf_worker *entry = listing->add(listing);
    if (entry)
        *entry = *job;
    return entry ? 0 : -1;
}

/* Nodes that a live DAGMan has yet to submit are queued, though no log names them. */
static int add_future_nodes(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                            const char *log, const struct jobs *submitted,
                            struct sheaf_listing *listing)
{
    struct jobs managers = {0};
    int result = userlog_read(ctx, campaign, log, &managers);
    struct sheaf_worker node = {.state = SHEAF_WORKER_ENDED};
    if (result == 0 && managers.count > 0)
        node = managers.at[managers.count - 1];
    free(managers.at);
    if (node.state == SHEAF_WORKER_ENDED)
        return result;
    node.state = node.state == SHEAF_WORKER_HELD ? SHEAF_WORKER_HELD : SHEAF_WORKER_QUEUED;
    node.id[0] = '\0';
    node.attempt = 0;

    uint32_t first = leading_number(log), count = leading_number(after(log, "-"));
    SHEAF_AUTOFREE bool *seen = sheaf_alloc(ctx, count, sizeof *seen);
    if (!seen)
        return -1;
    for (size_t i = 0; i < submitted->count; i++)
        if (submitted->at[i].number - first < count)
            seen[submitted->at[i].number - first] = true;
    for (uint32_t i = 0; i < count; i++) {
        node.number = first + i;
        if (!seen[i] && add(listing, &node) < 0)
            return -1;
    }
    return 0;
}

static bool any_is(const struct jobs *jobs, enum sheaf_worker_state state)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->at[i].state == state)
            return true;
    return false;
}

/* While others run, a job without a match is most likely just waiting its turn. */
static void explain_wait(struct sheaf_worker *job, char *answer, bool others_run)
{
    bool held = leading_number(strsep(&answer, " ")) == JOB_STATUS_HELD;
    if (!answer || job->state != SHEAF_WORKER_QUEUED)
        return;
    if (held) {
        job->state = SHEAF_WORKER_HELD;
        snprintf(job->reason, sizeof job->reason, "%s", answer);
    } else if (!others_run) {
        job->hindered = true;
        snprintf(job->reason, sizeof job->reason, "%.200s; condor_q -better-analyze says more",
                 sheaf_trim(answer));
    }
}

/* The log says neither that a job was submitted on hold, nor that the negotiator passed it over. If
 * the schedd does not either, no harm. */
static int explain_waits(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                         struct jobs *jobs)
{
    if (!any_is(jobs, SHEAF_WORKER_QUEUED) || htcondor_in_worker(ctx))
        return 0;
    SHEAF_AUTOCOMMAND struct sheaf_command queue = {0};
    SHEAF_COMMAND_ADD(&queue, "condor_q", "-allusers", "-constraint");
    sheaf_command_addf(&queue,
                       CAMPAIGN_ATTRIBUTE " == \"%s\" && "
                                          "(JobStatus == %d || LastRejMatchReason =!= undefined)",
                       campaign->name, JOB_STATUS_HELD);
    SHEAF_COMMAND_ADD(&queue, "-af:j", "JobStatus");
    sheaf_command_addf(&queue, "JobStatus == %d ? HoldReason : LastRejMatchReason",
                       JOB_STATUS_HELD);
    if (sheaf_command_run(ctx, &queue) < 0)
        return -1;
    bool others_run = any_is(jobs, SHEAF_WORKER_RUNNING);
    size_t at = 0; /* both go by ascending id */
    for (char *lines = queue.output.data, *line; (line = strsep(&lines, "\n")) && *line;) {
        const char *id = strsep(&line, " ");
        while (at < jobs->count && strverscmp(jobs->at[at].id, id) < 0)
            at++;
        if (line && at < jobs->count && strcmp(jobs->at[at].id, id) == 0)
            explain_wait(&jobs->at[at], line, others_run);
    }
    return 0;
}

int htcondor_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                  struct sheaf_listing *listing)
{
    /* Opening the directory first also refreshes what an NFS client knows of its names. */
    DIR *directory = opendir(campaign->directory);
    if (!directory)
        return sheaf_fail_system(ctx, errno, "%s", campaign->directory);
    struct jobs jobs = {0};
    int result = userlog_read(ctx, campaign, USER_LOG, &jobs);
    if (result == 0)
        result = explain_waits(ctx, campaign, &jobs);
    for (size_t i = 0; result == 0 && i < jobs.count; i++)
        result = add(listing, &jobs.at[i]);
    for (struct dirent *entry; result == 0 && (entry = readdir(directory));)
        if (strstr(entry->d_name, DAG_SUFFIX ".dagman.log"))
            result = add_future_nodes(ctx, campaign, entry->d_name, &jobs, listing);
    closedir(directory);
    free(jobs.at);
    return result;
}

#include "engine/dispatch/workers.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define DEPARTED ".gone"

/* The file "roster" is numbers: these two, and then these for each worker. After them on its
 * line comes its site, unless that is the first. */
enum { HEADER_NUMBERS = 2 };
enum { JOB, HOST, CORES, GPUS, MEMORY, MILLISECONDS, QUEUED, WORKER_NUMBERS };
enum { STANDBY_JOB = -2 };

static bool take_numbers(char **text, int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *start = *text;
        numbers[i] = strtoll(start, text, 10);
        if (*text == start)
            return false;
    }
    return true;
}

int requested_read(struct campaign *campaign, struct requested *requested)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (file_get(campaign, "roster", &text) < 0)
        return -1;
    *requested = (struct requested){.at = requested->at, .capacity = requested->capacity};
    char *at = text.data;
    int64_t n[WORKER_NUMBERS];
    if (text.length == 0 || !take_numbers(&at, n, HEADER_NUMBERS))
        return 0;
    requested->progress = (uint32_t)n[0];
    requested->submissions = (uint32_t)n[1];
    while (take_numbers(&at, n, WORKER_NUMBERS)) {
        if (SHEAF_RESERVE(campaign->ctx, requested->at, requested->capacity, requested->count + 1) <
            0)
            return -1;
        requested->at[requested->count++] = (struct requested_worker){
            .job = n[JOB] == STANDBY_JOB ? SHEAF_NONE : (uint32_t)n[JOB],
            .is_standby = n[JOB] == STANDBY_JOB,
            .host = (uint32_t)n[HOST],
            .size = {(uint32_t)n[CORES], (uint32_t)n[GPUS], n[MEMORY],
                     (double)n[MILLISECONDS] / 1e3, 0},
            .queued = n[QUEUED],
        };
        if (*at == ' ')
            requested->at[requested->count - 1].size.site = (uint32_t)strtoul(at, &at, 10);
    }
    return 0;
}

int requested_write(struct campaign *campaign, const struct requested *requested)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    sheaf_text_printf(&text, "%u %u\n", requested->progress, requested->submissions);
    for (const struct requested_worker *w = requested->at; w < requested->at + requested->count;
         w++) {
        sheaf_text_printf(&text, "%d %d %u %u %" PRId64 " %.0f %" PRId64,
                          w->is_standby ? STANDBY_JOB : (int32_t)w->job, (int32_t)w->host,
                          w->size.cores, w->size.gpus, w->size.memory, ceil(w->size.time * 1e3),
                          w->queued);
        if (w->size.site > 0)
            sheaf_text_printf(&text, " %u", w->size.site);
        sheaf_text_add(&text, "\n");
    }
    return file_put(campaign, "roster", &text, 0666);
}

static void see_worker(void *data, const char *name)
{
    struct requested *requested = data;
    uint32_t number = take_number(&name), attempt = take_number(&name);
    bool departed = strstr(name, DEPARTED);
    requested->arrivals += !departed;
    requested->departures += departed;
    if (number >= requested->count || attempt < requested->at[number].attempt)
        return;
    struct requested_worker *worker = &requested->at[number];
    if (attempt > worker->attempt)
        worker->arrivals = worker->departures = 0;
    worker->attempt = attempt;
    worker->arrivals += !departed;
    worker->departures += departed;
}

int requested_count_arrivals(struct campaign *campaign, struct requested *requested)
{
    requested->arrivals = requested->departures = 0;
    for (size_t i = 0; i < requested->count; i++)
        requested->at[i].arrivals = requested->at[i].departures = 0;
    return file_list(campaign, "workers", see_worker, requested);
}

static struct file_name arrival_name(const struct ticket *ticket, const char *suffix)
{
    return file_name("workers/%u.%u.%s%s", ticket->worker, ticket->attempt, ticket->runner, suffix);
}

int ticket_arrive(struct campaign *campaign, const struct ticket *ticket)
{
    if (ticket_write(campaign, ticket) < 0)
        return -1;
    return file_mark(campaign, arrival_name(ticket, "").text, "") < 0 ? -1 : 0;
}

int ticket_depart(struct campaign *campaign, const struct ticket *ticket)
{
    return file_mark(campaign, arrival_name(ticket, DEPARTED).text, "") < 0 ? -1 : 0;
}

bool ticket_has_departed(const struct campaign *campaign, const struct ticket *ticket)
{
    return file_exists(campaign, arrival_name(ticket, DEPARTED).text);
}

bool worker_has_departed(const struct requested *requested, const struct sheaf_worker *worker)
{
    if (worker->number >= requested->count)
        return true; /* it will find that it was never asked for, and leave */
    const struct requested_worker *known = &requested->at[worker->number];
    return known->attempt > worker->attempt ||
           (known->attempt == worker->attempt && known->departures > 0 &&
            known->departures >= known->arrivals);
}

bool worker_is_standing_by(const struct workers *workers, const struct sheaf_worker *worker)
{
    if (worker->state == SHEAF_WORKER_ENDED || worker->number >= workers->requested.count)
        return false;
    const struct requested_worker *known = &workers->requested.at[worker->number];
    return known->is_standby && known->arrivals == 0;
}

bool worker_is_live(const struct workers *workers, const struct sheaf_worker *worker)
{
    return worker->state != SHEAF_WORKER_ENDED && !worker_is_standing_by(workers, worker) &&
           !worker_has_departed(&workers->requested, worker);
}

uint32_t workers_live(const struct workers *workers)
{
    return workers->queued + workers->held + workers->running;
}

int workers_list(struct campaign *campaign, struct workers *workers, enum patience patience)
{
    struct sheaf_campaign view = campaign_view(campaign, patience);
    workers->queued = workers->held = workers->running = 0;
    workers->standing_by = workers->remaining = 0;
    if (executor_list(campaign->executor, &view, &workers->listed) < 0 ||
        requested_read(campaign, &workers->requested) < 0 ||
        requested_count_arrivals(campaign, &workers->requested) < 0)
        return -1;
    for (size_t i = 0; i < workers->listed.count; i++) {
        const struct sheaf_worker *worker = &workers->listed.at[i];
        bool live = worker_is_live(workers, worker);
        workers->remaining += worker->state != SHEAF_WORKER_ENDED;
        workers->standing_by += worker_is_standing_by(workers, worker);
        workers->queued += live && worker->state == SHEAF_WORKER_QUEUED;
        workers->held += live && worker->state == SHEAF_WORKER_HELD;
        workers->running += live && worker->state == SHEAF_WORKER_RUNNING;
    }
    return 0;
}

void workers_free(struct workers *workers)
{
    free(workers->listed.at);
    free(workers->requested.at);
    *workers = (struct workers){0};
}

/* Where the entries with this number begin, if there are any. */
static size_t first_listed(const struct worker_list *listed, uint32_t number)
{
    size_t low = 0;
    for (size_t high = listed->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (listed->at[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct sheaf_worker *workers_latest(const struct workers *workers, uint32_t number,
                                          const char *id)
{
    const struct worker_list *listed = &workers->listed;
    const struct sheaf_worker *latest = NULL;
    for (size_t i = first_listed(listed, number);
         i < listed->count && listed->at[i].number == number; i++) {
        const struct sheaf_worker *worker = &listed->at[i];
        if ((!id || strcmp(worker->id, id) == 0) && (!latest || worker->attempt > latest->attempt))
            latest = worker;
    }
    return latest;
}

const struct sheaf_worker *workers_find(const struct workers *workers, const struct ticket *ticket)
{
    return workers_latest(workers, ticket->worker, ticket->id);
}

bool workers_include(const struct workers *workers, const struct ticket *ticket)
{
    const struct worker_list *listed = &workers->listed;
    /* Queued counts too: a scheduler may start a job before it says so. */
    for (size_t i = first_listed(listed, ticket->worker);
         i < listed->count && listed->at[i].number == ticket->worker; i++) {
        const struct sheaf_worker *worker = &listed->at[i];
        if (worker->state != SHEAF_WORKER_ENDED && worker->attempt <= ticket->attempt &&
            strcmp(worker->id, ticket->id) == 0)
            return true;
    }
    return false;
}

static int add_last_words(struct campaign *campaign, uint32_t number, struct sheaf_text *text)
{
    SHEAF_AUTOTEXT struct sheaf_text log = {0};
    if (file_get(campaign, file_name("logs/%u", number).text, &log) < 0)
        return -1;
    while (log.length > 0 && log.data[log.length - 1] == '\n')
        log.data[--log.length] = '\0';
    const char *last = log.length ? memrchr(log.data, '\n', log.length) : NULL;
    if (log.length > 0)
        sheaf_text_printf(text, ": %.500s", last ? last + 1 : log.data);
    return 0;
}

int workers_bad_hosts(struct sheaf_ctx *ctx, const struct workers *workers, struct sheaf_text *text)
{
    struct sheaf_names *hosts = sheaf_names_new(ctx);
    for (size_t i = 0; hosts && i < workers->listed.count; i++) {
        const struct sheaf_worker *worker = &workers->listed.at[i];
        int status = worker->exit_status;
        bool failed =
            status == EXIT_FAULT || (status >= EXIT_NO_DIRECTORY && status <= EXIT_SETUP_FAILED);
        uint32_t known = sheaf_names_count(hosts);
        if (worker->state == SHEAF_WORKER_ENDED && failed && *worker->host &&
            sheaf_names_add(hosts, worker->host, strlen(worker->host)) == known)
            sheaf_text_printf(text, "%s%s", known ? "," : "", worker->host);
    }
    int count = (int)sheaf_names_count(hosts);
    sheaf_names_free(hosts);
    return sheaf_text_get(ctx, text) && !sheaf_fault(ctx) ? count : -1;
}

int workers_explain(struct campaign *campaign, const struct workers *workers,
                    struct sheaf_text *text)
{
    const struct sheaf_worker *failed = NULL;
    for (size_t i = 0; i < workers->listed.count; i++) {
        const struct sheaf_worker *worker = &workers->listed.at[i];
        if (worker->state == SHEAF_WORKER_ENDED && worker->exit_status != 0 &&
            worker->number < workers->requested.count &&
            workers->requested.at[worker->number].arrivals == 0)
            failed = worker;
    }
    if (!failed)
        return 0;
    sheaf_text_printf(text, "job %s did not start%s%s: ", failed->id, *failed->host ? " on " : "",
                      failed->host);
    if (failed->exit_status == EXIT_NO_DIRECTORY)
        sheaf_text_printf(text,
                          "its node cannot see or write to the run directory %s; choose one "
                          "on a shared file system with -d",
                          campaign->path);
    else if (failed->exit_status == EXIT_NO_PROGRAM)
        sheaf_text_printf(text,
                          "its node cannot see the program %s; install sheaf on a shared file "
                          "system",
                          campaign->program);
    else if (failed->exit_status == EXIT_SETUP_FAILED)
        sheaf_text_add(text, "it could not enter the working directory, or its setup line failed");
    else
        sheaf_text_printf(text, "it exited with status %d", failed->exit_status);
    return add_last_words(campaign, failed->number, text) < 0 ? -1 : 1;
}

#include "engine/dispatch/roster.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define DEPARTED ".gone"

/* The file is numbers: these two, and then these for each worker. */
enum { HEADER_NUMBERS = 2 };
enum { JOB, HOST, CORES, GPUS, MEMORY, MILLISECONDS, QUEUED, WORKER_NUMBERS };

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

int roster_read(struct campaign *campaign, struct roster *roster)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (file_list(campaign, ".", NULL, NULL) < 0 || file_get(campaign, "roster", &text) < 0)
        return -1;
    *roster = (struct roster){.workers = roster->workers, .capacity = roster->capacity};
    char *at = text.data;
    int64_t n[WORKER_NUMBERS];
    if (text.length == 0 || !take_numbers(&at, n, HEADER_NUMBERS))
        return 0;
    roster->progress = (uint32_t)n[0];
    roster->submissions = (uint32_t)n[1];
    while (take_numbers(&at, n, WORKER_NUMBERS)) {
        if (SHEAF_RESERVE(campaign->ctx, roster->workers, roster->capacity, roster->count + 1) < 0)
            return -1;
        roster->workers[roster->count++] = (struct recruit){
            .job = (uint32_t)n[JOB],
            .host = (uint32_t)n[HOST],
            .shape = {(uint32_t)n[CORES], (uint32_t)n[GPUS], n[MEMORY],
                      (double)n[MILLISECONDS] / 1e3},
            .queued = n[QUEUED],
        };
    }
    return 0;
}

int roster_write(struct campaign *campaign, const struct roster *roster)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    sheaf_text_printf(&text, "%u %u\n", roster->progress, roster->submissions);
    for (const struct recruit *w = roster->workers; w < roster->workers + roster->count; w++)
        sheaf_text_printf(&text, "%d %d %u %u %" PRId64 " %.0f %" PRId64 "\n", (int32_t)w->job,
                          (int32_t)w->host, w->shape.cores, w->shape.gpus, w->shape.memory,
                          ceil(w->shape.time * 1e3), w->queued);
    return file_put(campaign, "roster", &text, 0666);
}

static void see_worker(void *data, const char *name)
{
    struct roster *roster = data;
    uint32_t number = take_number(&name), attempt = take_number(&name);
    bool departed = strstr(name, DEPARTED);
    roster->arrivals += !departed;
    roster->departures += departed;
    if (number >= roster->count || attempt < roster->workers[number].attempt)
        return;
    struct recruit *worker = &roster->workers[number];
    if (attempt > worker->attempt)
        worker->arrivals = worker->departures = 0;
    worker->attempt = attempt;
    worker->arrivals += !departed;
    worker->departures += departed;
}

int roster_call(struct campaign *campaign, struct roster *roster)
{
    roster->arrivals = roster->departures = 0;
    for (size_t i = 0; i < roster->count; i++)
        roster->workers[i].arrivals = roster->workers[i].departures = 0;
    return file_list(campaign, "workers", see_worker, roster);
}

int roster_depart(struct campaign *campaign, const struct ticket *ticket)
{
    return file_mark(campaign, file_name("%s" DEPARTED, ticket_name(ticket).text).text, "") < 0 ? -1
                                                                                                : 0;
}

bool roster_has_departed(const struct roster *roster, const struct sheaf_worker *worker)
{
    if (worker->number >= roster->count)
        return true; /* it will find that it was never asked for, and leave */
    const struct recruit *known = &roster->workers[worker->number];
    return known->attempt > worker->attempt ||
           (known->attempt == worker->attempt && known->departures > 0 &&
            known->departures >= known->arrivals);
}

#include "engine/dispatch/census.h"
#include "core/base/system.h"
#include <string.h>
#include <unistd.h>

enum { RETIRE_SECONDS = 180, FIRST_PAUSE = 100000, LONGEST_PAUSE = 5 * MICROSECONDS };

static struct sheaf_worker *add_worker(struct sheaf_listing *listing)
{
    struct census *census = (struct census *)listing;
    if (SHEAF_RESERVE(census->ctx, census->workers, census->capacity, census->count + 1) < 0)
        return NULL;
    return memset(&census->workers[census->count++], 0, sizeof *census->workers);
}

static int by_number(const void *left, const void *right)
{
    const struct sheaf_worker *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

bool census_is_live(const struct census *census, const struct sheaf_worker *worker)
{
    return worker->state != SHEAF_WORKER_ENDED && !roster_has_departed(&census->roster, worker);
}

uint32_t census_live(const struct census *census)
{
    return census->queued + census->held + census->running;
}

int census_take(struct campaign *campaign, struct census *census)
{
    census->listing.add = add_worker;
    census->ctx = campaign->ctx;
    census->count = census->queued = census->held = census->running = census->remaining = 0;
    int result = campaign->ops->list(campaign->executor, &campaign->view, &census->listing);
    if (plugin_result(campaign->executor, result) < 0 ||
        roster_read(campaign, &census->roster) < 0 || roster_call(campaign, &census->roster) < 0)
        return -1;
    if (census->count > 0)
        qsort(census->workers, census->count, sizeof *census->workers, by_number);
    for (size_t i = 0; i < census->count; i++) {
        struct sheaf_worker *worker = &census->workers[i];
        if (worker->state < SHEAF_WORKER_QUEUED || worker->state > SHEAF_WORKER_ENDED)
            return plugin_invalid(campaign->executor, "worker %u has no state", worker->number);
        worker->id[sizeof worker->id - 1] = worker->reason[sizeof worker->reason - 1] = '\0';
        bool live = census_is_live(census, worker);
        census->remaining += worker->state != SHEAF_WORKER_ENDED;
        census->queued += live && worker->state == SHEAF_WORKER_QUEUED;
        census->held += live && worker->state == SHEAF_WORKER_HELD;
        census->running += live && worker->state == SHEAF_WORKER_RUNNING;
    }
    return 0;
}

void census_free(struct census *census)
{
    free(census->workers);
    free(census->roster.workers);
    *census = (struct census){0};
}

bool census_vouches_for(const struct census *census, const struct ticket *ticket)
{
    size_t low = 0;
    for (size_t high = census->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (census->workers[middle].number < ticket->worker)
            low = middle + 1;
        else
            high = middle;
    }
    /* Queued counts too: a scheduler may start a job before it says so. */
    for (; low < census->count && census->workers[low].number == ticket->worker; low++) {
        const struct sheaf_worker *worker = &census->workers[low];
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

int census_explain(struct campaign *campaign, const struct census *census, struct sheaf_text *text)
{
    const struct sheaf_worker *failed = NULL;
    for (size_t i = 0; i < census->count; i++) {
        const struct sheaf_worker *worker = &census->workers[i];
        if (worker->state == SHEAF_WORKER_ENDED && worker->exit_status != 0 &&
            worker->number < census->roster.count &&
            census->roster.workers[worker->number].arrivals == 0)
            failed = worker;
    }
    if (!failed)
        return 0;
    sheaf_text_printf(text, "job %s did not start: ", failed->id);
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

static int remove_workers(struct campaign *campaign, struct census *census)
{
    int64_t give_up = steady_clock() + (int64_t)RETIRE_SECONDS * MICROSECONDS;
    int at_first = -1;
    for (useconds_t pause = FIRST_PAUSE;; pause += pause < LONGEST_PAUSE ? pause / 2 : 0) {
        if (census_take(campaign, census) < 0)
            return -1;
        at_first = at_first < 0 ? (int)census_live(census) : at_first;
        if (census->remaining == 0)
            return at_first;
        if (steady_clock() > give_up)
            return sheaf_fail_system(campaign->ctx, 0,
                                     "%s still lists %u of this run's jobs; try again when they "
                                     "have gone",
                                     campaign->executor_name, census->remaining);
        /* Each time, because a worker may have been submitting others just then. */
        if (campaign_cancel(campaign, NULL, 0) < 0)
            return -1;
        usleep(pause);
    }
}

int campaign_retire(struct campaign *campaign, enum stop_cause cause, const char *reason)
{
    if (campaign_stop(campaign, cause, reason) < 0)
        return -1;
    struct census census = {0};
    int count = remove_workers(campaign, &census);
    census_free(&census);
    return count < 0 || campaign_close(campaign) < 0 ? -1 : count;
}

int campaign_wind_up(struct campaign *campaign)
{
    struct census census = {0};
    int result = campaign_close(campaign);
    for (useconds_t pause = FIRST_PAUSE / 2; result == 0 && pause < LONGEST_PAUSE; pause *= 2) {
        usleep(pause);
        result = census_take(campaign, &census);
        if (census.remaining == 0)
            break;
    }
    census_free(&census);
    /* Even if none remains: an executor may have jobs of its own, such as a DAG's manager. */
    return result < 0 ? -1 : campaign_cancel(campaign, NULL, 0);
}

/* Listing and removing a campaign's jobs. */
#include "state.h"
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static struct sheaf_worker *find(const struct roll *roll, size_t listed, uint32_t number,
                                 const char *id)
{
    for (size_t i = 0; i < listed; i++)
        if (roll->at[i].number == number && strcmp(roll->at[i].id, id) == 0)
            return &roll->at[i];
    return NULL;
}

/* The first `listed` of the roll are the scheduler's. A job that went without leaving its status is
 * left out, since nothing vouches for the end of its processes. */
static int join_record(const struct sheaf_campaign *campaign, const char *name, struct roll *roll,
                       size_t listed)
{
    char record[RECORD_SIZE], *at = record;
    const char *id = strchr(name + strlen(RECORD_PREFIX), '.');
    int found = id ? job_read_record(roll->ctx, campaign, name, record) : 0;
    if (found <= 0)
        return found;
    uint32_t number = leading_number(name + strlen(RECORD_PREFIX));
    uint32_t attempt = leading_number(strsep(&at, " "));
    const char *status = strsep(&at, " ");
    if (!at)
        return 0;

    struct sheaf_worker *worker = find(roll, listed, number, id + 1);
    if (worker) {
        bool restarts =
            sheaf_scheduler_table->restart_status && leading_number(status) == SHEAF_EXIT_AGAIN;
        worker->attempt = attempt + restarts;
        return 0;
    }
    if (*status == '-')
        return 0;
    if (!(worker = roll->listing.add(&roll->listing)))
        return -1;
    *worker = (struct sheaf_worker){.number = number,
                                    .attempt = attempt,
                                    .state = SHEAF_WORKER_ENDED,
                                    .exit_status = (int)leading_number(status)};
    snprintf(worker->id, sizeof worker->id, "%s", id + 1);
    snprintf(worker->host, sizeof worker->host, "%s", at);
    return 0;
}

static int is_record(const struct dirent *entry)
{
    return strncmp(entry->d_name, RECORD_PREFIX, strlen(RECORD_PREFIX)) == 0;
}

int scheduler_survey(const struct sheaf_campaign *campaign, struct roll *roll)
{
    if (sheaf_scheduler_table->list(roll->ctx, campaign, &roll->listing) < 0)
        return -1;
    struct dirent **records;
    int count = scandir(campaign->directory, &records, is_record, NULL), result = 0;
    if (count < 0)
        return sheaf_fail_system(roll->ctx, errno, "%s", campaign->directory);
    size_t listed = roll->count;
    for (int i = 0; i < count; i++) {
        if (result == 0)
            result = join_record(campaign, records[i]->d_name, roll, listed);
        free(records[i]);
    }
    free(records);
    return result;
}

int scheduler_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                   struct sheaf_listing *listing)
{
    AUTOROLL struct roll roll = roll_new(ctx);
    if (scheduler_survey(campaign, &roll) < 0)
        return -1;
    for (size_t i = 0; i < roll.count; i++) {
        struct sheaf_worker *worker = listing->add(listing);
        if (!worker)
            return -1;
        *worker = roll.at[i];
    }
    return 0;
}

static bool is_to_go(const struct sheaf_worker *worker, const char *const *ids, size_t count)
{
    if (!ids)
        return worker->fate != SHEAF_FATE_REMOVED;
    for (size_t i = 0; worker->state != SHEAF_WORKER_RUNNING && i < count; i++)
        if (strcmp(ids[i], worker->id) == 0)
            return true;
    return false;
}

/* Few schedulers can be told to spare a job that has started, so the list is fetched anew. One that
 * starts in between hands its work back. */
int scheduler_cancel(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                     const char *const *ids, size_t count)
{
    const struct sheaf_scheduler *table = sheaf_scheduler_table;
    AUTOROLL struct roll roll = roll_new(ctx);
    if (table->list(ctx, campaign, &roll.listing) < 0)
        return -1;
    /* From the last, or each removal would let a waiting job start. */
    for (size_t left = roll.count; left > 0;) {
        SHEAF_AUTOCOMMAND struct sheaf_command command = {0};
        sheaf_command_add(&command, table->cancel);
        uint32_t named = 0;
        while (left > 0 && (named == 0 || named < table->ids_at_once)) {
            if (is_to_go(&roll.at[--left], ids, count)) {
                SHEAF_COMMAND_ADD(&command, roll.at[left].id);
                named++;
            }
        }
        if (named > 0 && sheaf_scheduler_ask(ctx, campaign, &command) < 0)
            return -1;
    }
    return 0;
}

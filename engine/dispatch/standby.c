#include "engine/dispatch/standby.h"
#include "engine/dispatch/batch.h"
#include <sheaf/cost.h>
#include <string.h>
#include <unistd.h>

/* This file has a byte for each worker: whether it was alive, and wanted, at the last update. The
 * end of any other has been dealt with. */
#define EXPECTED "expected"
enum { IS_EXPECTED = '1', NOT_EXPECTED = '0', LEASE_PAUSE = SHEAF_SECOND / 4 };

uint32_t standbys_per_chain(const struct campaign *campaign)
{
    bool can_have = !campaign->allocation && executor_has_standbys(campaign->executor);
    return can_have ? campaign->settings.standbys : 0;
}

static struct file_name removal_name(uint32_t worker, uint32_t attempt)
{
    return file_name("workers/removed.%u.%u", worker, attempt);
}

int ticket_mark_removed(struct campaign *campaign, const struct ticket *ticket)
{
    return file_mark(campaign, removal_name(ticket->worker, ticket->attempt).text, "") < 0 ? -1 : 0;
}

/* A job that vanished before its script had opened its log was removed from the queue. */
static bool was_removed(const struct campaign *campaign, const struct workers *workers,
                        uint32_t number)
{
    const struct sheaf_worker *job = workers_latest(workers, number, NULL);
    if (job)
        return job->fate == SHEAF_FATE_REMOVED;
    uint32_t attempt = workers->requested.at[number].attempt;
    return file_exists(campaign, removal_name(number, attempt).text) ||
           !file_exists(campaign, file_name("logs/%u", number).text);
}

int standby_is_unwanted(struct campaign *campaign, const struct workers *workers)
{
    SHEAF_AUTOTEXT struct sheaf_text expected = {0};
    if (file_get(campaign, EXPECTED, &expected) < 0)
        return -1;
    for (uint32_t i = 0; i < expected.length && i < workers->requested.count; i++)
        if (expected.data[i] == IS_EXPECTED && was_removed(campaign, workers, i))
            return 1;
    return 0;
}

static int write_expected(const struct reconciler *reconciler, const struct shortfall *shortfall,
                          uint32_t first, const struct sheaf_text *before)
{
    const struct workers *workers = &reconciler->workers;
    SHEAF_AUTOTEXT struct sheaf_text now = {0};
    for (uint32_t i = 0; i < workers->requested.count; i++) {
        char is_new = i >= first && i - first < reconciler->submitted ? IS_EXPECTED : NOT_EXPECTED;
        sheaf_text_add_bytes(&now, &is_new, 1);
    }
    if (!sheaf_text_get(reconciler->campaign->ctx, &now))
        return -1;
    if (!now.data)
        return 0;
    for (size_t i = 0; i < workers->listed.count; i++)
        if (worker_is_live(workers, &workers->listed.at[i]))
            now.data[workers->listed.at[i].number] = IS_EXPECTED;
    for (size_t i = 0; i < shortfall->surplus_count; i++)
        now.data[shortfall->surplus[i]->number] = NOT_EXPECTED;
    if (before->length > 0 && strcmp(now.data, before->data) == 0)
        return 0;
    return file_put(reconciler->campaign, EXPECTED, &now, 0666);
}

int standbys_dismiss(const struct workers *workers, struct shortfall *shortfall,
                     struct sheaf_ctx *ctx)
{
    for (size_t i = 0; i < workers->listed.count; i++)
        if (worker_is_standing_by(workers, &workers->listed.at[i]) &&
            shortfall_add_surplus(ctx, shortfall, &workers->listed.at[i]) < 0)
            return -1;
    return 0;
}

/* Chains that follow each other with no worker between them are getting nowhere. */
static bool chains_are_spent(const struct reconciler *reconciler)
{
    const struct campaign *campaign = reconciler->campaign;
    const struct requested *requested = &reconciler->workers.requested;
    size_t in_a_row = 0;
    while (in_a_row < requested->count && requested->at[requested->count - 1 - in_a_row].is_standby)
        in_a_row++;
    return in_a_row >= (size_t)campaign->settings.attempts * standbys_per_chain(campaign);
}

/* A chain waits only for the jobs that there were, so the first standby to wake too soon renews it.
 * A login process does not count on that, since nodes may not be allowed to submit. */
static bool needs_chain(const struct reconciler *reconciler)
{
    const struct workers *workers = &reconciler->workers;
    if (reconciler->deferred > 0 || reconciler->was_refused || chains_are_spent(reconciler))
        return false;
    if (reconciler->submitted == 0)
        return reconciler->is_waking && workers_live(workers) > 0;
    return !reconciler->self || workers->standing_by == 0;
}

/* Returns how many the scheduler took. */
static uint32_t submit_chain(struct reconciler *reconciler, enum patience patience)
{
    struct campaign *campaign = reconciler->campaign;
    struct batch batch = {0};
    int64_t taken =
        batch_build_standbys(&batch, campaign, &reconciler->requests, standbys_per_chain(campaign));
    if (taken == 0)
        taken = batch_enter(&batch, campaign, &reconciler->workers, patience);
    batch_free(&batch);
    if (taken >= 0)
        return (uint32_t)taken;
    sheaf_warn(campaign->ctx, "going on without new standby jobs: %s", sheaf_error(campaign->ctx));
    sheaf_recover(campaign->ctx);
    return 0;
}

int standbys_update(struct reconciler *reconciler, struct shortfall *shortfall, uint32_t first,
                    enum patience patience)
{
    struct campaign *campaign = reconciler->campaign;
    const struct workers *workers = &reconciler->workers;
    SHEAF_AUTOTEXT struct sheaf_text before = {0};
    int has_standbys = standbys_per_chain(campaign) ? file_get(campaign, EXPECTED, &before) : 0;
    /* A campaign of release 1 gets none, since its workers would take them for ordinary ones. */
    if (has_standbys == 0 && first == 0)
        has_standbys = standbys_per_chain(campaign) > 0;
    if (has_standbys <= 0)
        return has_standbys;
    if (write_expected(reconciler, shortfall, first, &before) < 0)
        return -1;
    if (needs_chain(reconciler))
        reconciler->standbys_submitted = submit_chain(reconciler, patience);
    bool all_done = reconciler->claims.done == reconciler->claims.count;
    bool in_the_way = reconciler->deferred > 0 && workers_live(workers) + reconciler->submitted > 0;
    if (all_done || in_the_way || reconciler->standbys_submitted > 0)
        return standbys_dismiss(workers, shortfall, campaign->ctx);
    return 0;
}

static int is_needed_to_work(struct reconciler *reconciler, enum reconciled result)
{
    struct campaign *campaign = reconciler->campaign;
    struct workers *workers = &reconciler->workers;
    if (result == RECONCILE_DONE)
        return !reconciler->is_unwanted && reconciler->submitted == 0 &&
               workers_live(workers) == 0 && reconciler->claims.done < reconciler->claims.count &&
               campaign_stopped(campaign, NULL) == STOP_NONE;
    sheaf_warn(campaign->ctx, "cannot see to successors: %s", sheaf_error(campaign->ctx));
    sheaf_recover(campaign->ctx);
    if (result == RECONCILE_FAILED)
        return 1;
    workers->listed.count = 0;
    if (requested_read(campaign, &workers->requested) < 0 ||
        requested_count_arrivals(campaign, &workers->requested) < 0)
        return -1;
    int unwanted = standby_is_unwanted(campaign, workers);
    return unwanted < 0 ? -1 : !unwanted;
}

int standby_wake(struct campaign *campaign, const struct job_table *table)
{
    struct reconciler reconciler;
    int needed = reconciler_init(&reconciler, campaign, table);
    reconciler.is_waking = true;
    enum reconciled result = RECONCILE_BUSY;
    for (useconds_t pause = 0; needed == 0 && result == RECONCILE_BUSY; pause = LEASE_PAUSE) {
        usleep(pause);
        result = look_and_reconcile(&reconciler, HURRIED);
    }
    if (needed == 0)
        needed = is_needed_to_work(&reconciler, result);
    reconciler_free(&reconciler);
    return needed;
}

#include "engine/dispatch/reconcile.h"
#include "engine/dispatch/batch.h"

int reconciler_init(struct reconciler *reconciler, struct campaign *campaign,
                    const struct sheaf_plan *plan)
{
    *reconciler = (struct reconciler){.campaign = campaign, .lease.campaign = campaign};
    if (claims_init(&reconciler->claims, campaign, plan) < 0)
        return -1;
    return requests_init(&reconciler->requests, campaign, plan);
}

void reconciler_free(struct reconciler *reconciler)
{
    claims_free(&reconciler->claims);
    requests_free(&reconciler->requests);
    workers_free(&reconciler->workers);
}

struct holding {
    uint32_t job, round;
    struct ticket ticket;
};

struct holdings {
    struct holding *at;
    size_t count, capacity;
};

static int read_holdings(struct claims *claims, struct holdings *holdings)
{
    if (claims_refresh(claims) < 0 ||
        SHEAF_RESERVE(claims->campaign->ctx, holdings->at, holdings->capacity, claims->held) < 0)
        return -1;
    for (uint32_t job = 0; job < claims->count && holdings->count < claims->held; job++) {
        if (claims->jobs[job].state != CLAIM_HELD)
            continue;
        struct holding *holding = &holdings->at[holdings->count];
        *holding = (struct holding){.job = job, .round = claims->jobs[job].round};
        int found = ticket_read(claims, job, holding->round, &holding->ticket);
        if (found < 0)
            return -1;
        holdings->count += (size_t)found;
    }
    return 0;
}

/* The holdings were read before the workers were listed, so a holder that is missing has gone for
 * good. */
static int release_dead(struct reconciler *reconciler, const struct holdings *holdings, bool *busy)
{
    struct claims *claims = &reconciler->claims;
    if (claims_refresh(claims) < 0)
        return -1;
    for (size_t i = 0; i < holdings->count; i++) {
        const struct holding *h = &holdings->at[i];
        if (claims->jobs[h->job].state != CLAIM_HELD || claims->jobs[h->job].round != h->round)
            continue;
        if (!workers_include(&reconciler->workers, &h->ticket)) {
            if (claims_mark(claims, h->job, h->round, CLAIM_LOST) < 0)
                return -1;
        } else if (h->ticket.worker < reconciler->workers.requested.count) {
            busy[h->ticket.worker] = true;
        }
    }
    return 0;
}

/* Workers that never claim anything must not be replaced for ever. Returns 1 to go on, 0 to wait
 * for those that there are, or -1. */
static int check_headway(struct reconciler *reconciler)
{
    struct campaign *campaign = reconciler->campaign;
    const struct requested *requested = &reconciler->workers.requested;
    uint32_t attempts = campaign->settings.attempts;
    bool spent =
        requested->progress == reconciler->claims.entries && requested->submissions >= attempts;
    if (workers_live(&reconciler->workers) > 0)
        return !spent;
    if (!spent && requested->arrivals > 0)
        return 1;

    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    int explained = workers_explain(campaign, &reconciler->workers, &text);
    if (explained == 0 && !spent)
        return 1;
    if (explained == 0)
        sheaf_text_printf(&text,
                          "workers were submitted %u times and ended without taking any work; "
                          "see logs/ and scheduler/ in %s",
                          requested->submissions, campaign->path);
    if (explained < 0 || !sheaf_text_get(campaign->ctx, &text))
        return -1;
    return sheaf_fail_system(campaign->ctx, 0, "%s", text.data);
}

/* The record comes first, because a worker reads it as soon as it starts. */
static int record_and_submit(struct reconciler *reconciler, struct batch *batch,
                             enum patience patience)
{
    struct campaign *campaign = reconciler->campaign;
    struct requested *requested = &reconciler->workers.requested;
    uint32_t first = (uint32_t)requested->count, count = batch->view.count;
    if (SHEAF_RESERVE(campaign->ctx, requested->at, requested->capacity, requested->count + count) <
        0)
        return -1;
    for (uint32_t i = 0; i < count; i++)
        requested->at[requested->count++] = batch->entries[i].requested;
    requested->submissions =
        requested->progress == reconciler->claims.entries ? requested->submissions + 1 : 1;
    requested->progress = reconciler->claims.entries;
    batch->view.first = first;
    int64_t taken =
        requested_write(campaign, requested) < 0 ? -1 : batch_submit(batch, campaign, patience);
    if (taken < 0)
        return -1;

    reconciler->submitted = (uint32_t)taken;
    reconciler->deferred = count - reconciler->submitted;
    requested->count = first + reconciler->submitted;
    requested->submissions -= taken == 0;
    if (reconciler->deferred > 0 && requested_write(campaign, requested) < 0)
        return -1;
    /* Whoever stopped the campaign meanwhile may have missed these. */
    int stopped = campaign_stopped(campaign, NULL);
    return stopped > 0 ? campaign_cancel(campaign, patience) : stopped;
}

static int submit_wanted(struct reconciler *reconciler, const struct shortfall *shortfall,
                         enum patience patience)
{
    int go_on = check_headway(reconciler);
    if (go_on > 0)
        go_on = lease_extend(&reconciler->lease);
    if (go_on <= 0)
        return go_on;
    struct batch batch = {0};
    int result = batch_build(&batch, reconciler->campaign, &reconciler->claims,
                             &reconciler->requests, shortfall);
    if (result == 0)
        result = record_and_submit(reconciler, &batch, patience);
    batch_free(&batch);
    return result;
}

static void cancel_surplus(struct campaign *campaign, const struct shortfall *shortfall,
                           enum patience patience)
{
    struct sheaf_campaign view = campaign_view(campaign, patience);
    if (executor_cancel(campaign->executor, &view, shortfall->surplus, shortfall->surplus_count) ==
        0)
        return;
    sheaf_warn(campaign->ctx, "cannot cancel idle workers: %s", sheaf_error(campaign->ctx));
    sheaf_recover(campaign->ctx);
}

static int make_up_difference(struct reconciler *reconciler, const struct holdings *holdings,
                              enum patience patience)
{
    struct campaign *campaign = reconciler->campaign;
    SHEAF_AUTOFREE bool *busy =
        sheaf_alloc(campaign->ctx, reconciler->workers.requested.count, sizeof *busy);
    if (!busy || release_dead(reconciler, holdings, busy) < 0)
        return -1;
    struct shortfall shortfall = {0};
    int result = shortfall_find(&shortfall, &reconciler->claims, &reconciler->requests,
                                &reconciler->workers, busy);
    /* A worker's step would die with it. */
    bool may_submit = !(reconciler->self && campaign->allocation);
    if (result == 0 && may_submit && shortfall.wanted_count > 0)
        result = submit_wanted(reconciler, &shortfall, patience);
    if (result == 0 && shortfall.surplus_count > 0)
        cancel_surplus(campaign, &shortfall, patience);
    shortfall_free(&shortfall);
    if (result == 0 && reconciler->claims.done == reconciler->claims.count)
        result = campaign_close(campaign);
    return result;
}

static enum reconciled use_lease(struct reconciler *reconciler, struct holdings *holdings,
                                 enum patience patience)
{
    struct campaign *campaign = reconciler->campaign;
    int stopped = campaign_stopped(campaign, NULL);
    if (stopped != STOP_NONE)
        return stopped < 0 ? RECONCILE_FAILED : RECONCILE_DONE;
    if (read_holdings(&reconciler->claims, holdings) < 0)
        return RECONCILE_FAILED;
    if (workers_list(campaign, &reconciler->workers, patience) < 0)
        return RECONCILE_UNANSWERED;
    if (reconciler->self && !workers_include(&reconciler->workers, reconciler->self)) {
        sheaf_fail_system(campaign->ctx, 0, "the scheduler does not list this very worker");
        return RECONCILE_UNANSWERED;
    }
    return make_up_difference(reconciler, holdings, patience) < 0 ? RECONCILE_FAILED
                                                                  : RECONCILE_DONE;
}

enum reconciled reconcile(struct reconciler *reconciler, enum patience patience)
{
    int taken = lease_take(&reconciler->lease);
    if (taken <= 0)
        return taken < 0 ? RECONCILE_FAILED : RECONCILE_BUSY;
    reconciler->submitted = reconciler->deferred = 0;
    struct holdings holdings = {0};
    enum reconciled result = use_lease(reconciler, &holdings, patience);
    free(holdings.at);
    return lease_end(&reconciler->lease) < 0 ? RECONCILE_FAILED : result;
}

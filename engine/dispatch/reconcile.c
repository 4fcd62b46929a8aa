#include "engine/dispatch/reconcile.h"
#include "engine/dispatch/batch.h"
#include "engine/dispatch/fault.h"
#include "engine/dispatch/standby.h"
#include "engine/dispatch/takeover.h"
#include <sys/param.h>

int reconciler_init(struct reconciler *reconciler, struct campaign *campaign,
                    const struct job_table *table)
{
    *reconciler = (struct reconciler){.campaign = campaign, .lease.campaign = campaign};
    if (claims_init(&reconciler->claims, campaign, table) < 0)
        return -1;
    return requests_init(&reconciler->requests, &reconciler->claims);
}

void reconciler_free(struct reconciler *reconciler)
{
    claims_free(&reconciler->claims);
    requests_free(&reconciler->requests);
    workers_free(&reconciler->workers);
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
    /* While all that failed to start were on one node, it may be that node's doing. */
    SHEAF_AUTOTEXT struct sheaf_text hosts = {0};
    int bad_hosts = workers_bad_hosts(campaign->ctx, &reconciler->workers, &hosts);
    if (bad_hosts < 0)
        return -1;
    if (!spent && (requested->arrivals > 0 || bad_hosts == 1))
        return 1;

    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    int explained = workers_explain(campaign, &reconciler->workers, &text);
    if (explained == 0 && !spent)
        return 1;
    if (explained == 0 && fault_describe(campaign, &text) < 0)
        return -1;
    if (explained == 0 && text.length == 0)
        sheaf_text_printf(&text,
                          "workers were submitted %u times and ended without taking any work; "
                          "see logs/ and scheduler/ in %s",
                          requested->submissions, campaign->path);
    if (explained < 0 || !sheaf_text_get(campaign->ctx, &text))
        return -1;
    return sheaf_fail_system(campaign->ctx, 0, "%s", text.data);
}

static int explain_refusal(const struct reconciler *reconciler, struct sheaf_span jobs)
{
    int64_t grown = 0;
    for (uint32_t i = 0; i < jobs.count; i++)
        grown = MAX(grown, claims_grown_memory(&reconciler->claims, jobs.at[i]));
    if (grown == 0)
        return -1;
    return sheaf_fail_within(reconciler->campaign->ctx,
                             "asking for %s after a kill for memory, which --max-memory can bound",
                             sheaf_show_size((double)grown).text);
}

static int submit_batch(struct reconciler *reconciler, struct sheaf_span jobs,
                        enum patience patience)
{
    struct campaign *campaign = reconciler->campaign;
    struct batch batch = {0};
    int64_t taken = batch_build(&batch, campaign, &reconciler->requests, jobs);
    if (taken == 0) {
        taken = batch_enter(&batch, campaign, &reconciler->workers, patience);
        reconciler->was_refused = taken < 0 && sheaf_fault(campaign->ctx) == SHEAF_FAULT_INPUT;
    }
    batch_free(&batch);
    if (taken < 0)
        return reconciler->was_refused ? explain_refusal(reconciler, jobs) : -1;
    reconciler->submitted += (uint32_t)taken;
    reconciler->deferred += jobs.count - (uint32_t)taken;
    return 0;
}

/* Only submissions that the scheduler takes count against the campaign's headway. */
static int submit_wanted(struct reconciler *reconciler, const struct shortfall *shortfall,
                         enum patience patience)
{
    int go_on = check_headway(reconciler);
    if (go_on > 0)
        go_on = lease_is_kept(&reconciler->lease);
    if (go_on <= 0)
        return go_on;
    struct sheaf_span jobs;
    for (size_t first = 0; first < shortfall->wanted_count; first += jobs.count) {
        jobs = shortfall_at_site(shortfall, reconciler->claims.table, first);
        if (submit_batch(reconciler, jobs, patience) < 0)
            return -1;
    }
    if (reconciler->submitted == 0)
        return 0;
    struct requested *requested = &reconciler->workers.requested;
    requested->submissions =
        requested->progress == reconciler->claims.entries ? requested->submissions + 1 : 1;
    requested->progress = reconciler->claims.entries;
    return requested_write(reconciler->campaign, requested);
}

static void cancel_surplus(struct campaign *campaign, const struct shortfall *shortfall,
                           enum patience patience)
{
    if (shortfall->surplus_count == 0)
        return;
    struct sheaf_campaign view = campaign_view(campaign, patience);
    SHEAF_AUTOFREE const char **ids =
        sheaf_alloc(campaign->ctx, shortfall->surplus_count, sizeof *ids);
    for (size_t i = 0; ids && i < shortfall->surplus_count; i++)
        ids[i] = shortfall->surplus[i]->id;
    if (ids && executor_cancel(campaign->executor, &view, ids, shortfall->surplus_count) == 0)
        return;
    sheaf_warn(campaign->ctx, "cannot cancel idle workers: %s", sheaf_error(campaign->ctx));
    sheaf_recover(campaign->ctx);
}

static int find_shortfall(struct reconciler *reconciler, struct holdings *holdings,
                          struct shortfall *shortfall)
{
    const struct workers *workers = &reconciler->workers;
    SHEAF_AUTOFREE bool *busy =
        sheaf_alloc(reconciler->campaign->ctx, workers->requested.count, sizeof *busy);
    if (!busy || holdings_release(&reconciler->claims, holdings, workers) < 0)
        return -1;
    for (size_t i = 0; i < holdings->count; i++)
        if (holdings->at[i].ticket.worker < workers->requested.count)
            busy[holdings->at[i].ticket.worker] = true;
    int result = shortfall_find(shortfall, &reconciler->requests, workers, busy, reconciler->pace);
    reconciler->withholds = shortfall->withholds;
    return result;
}

/* A worker's step would die with it. And where nodes may not submit, once is enough to ask. */
static bool may_submit(const struct reconciler *reconciler)
{
    return !reconciler->self || (!reconciler->campaign->allocation && !reconciler->was_refused);
}

static int make_up_difference(struct reconciler *reconciler, struct shortfall *shortfall,
                              enum patience patience)
{
    struct campaign *campaign = reconciler->campaign;
    uint32_t first = (uint32_t)reconciler->workers.requested.count;
    /* The rest is done even if the submission fails. */
    struct isolated failure;
    context_isolate(&failure, campaign->ctx);
    if (shortfall->wanted_count > 0 && may_submit(reconciler) &&
        submit_wanted(reconciler, shortfall, patience) < 0)
        context_adopt_failure(&failure.ctx, campaign->ctx);
    if (standbys_update(reconciler, shortfall, first, patience) < 0)
        return -1;
    cancel_surplus(campaign, shortfall, patience);
    if (sheaf_fault(&failure.ctx))
        return context_adopt_failure(campaign->ctx, &failure.ctx);
    if (reconciler->claims.done < reconciler->claims.count)
        return 0;
    return campaign_close(campaign) < 0 ? -1 : claims_sweep(&reconciler->claims);
}

static int act_on_list(struct reconciler *reconciler, struct holdings *holdings,
                       struct shortfall *shortfall, enum patience patience)
{
    struct campaign *campaign = reconciler->campaign;
    const struct workers *workers = &reconciler->workers;
    bool is_alone = reconciler->is_waking && workers_live(workers) == 0;
    int unwanted = is_alone ? standby_is_unwanted(campaign, workers) : 0;
    if (unwanted == 0)
        return find_shortfall(reconciler, holdings, shortfall) < 0
                   ? -1
                   : make_up_difference(reconciler, shortfall, patience);
    if (unwanted < 0 || standbys_dismiss(workers, shortfall, campaign->ctx) < 0)
        return -1;
    reconciler->is_unwanted = true;
    cancel_surplus(campaign, shortfall, patience);
    return 0;
}

/* A list that has never had this worker may be of another cluster, or late. */
static int find_self(struct reconciler *reconciler)
{
    if (workers_include(&reconciler->workers, reconciler->self)) {
        reconciler->self_was_listed = true;
        return 0;
    }
    reconciler->self_is_gone =
        reconciler->self_was_listed || workers_find(&reconciler->workers, reconciler->self);
    return sheaf_fail_system(reconciler->campaign->ctx, 0,
                             "the scheduler does not list this very worker");
}

static enum reconciled use_lease(struct reconciler *reconciler, struct holdings *holdings,
                                 enum patience patience)
{
    struct campaign *campaign = reconciler->campaign;
    int stopped = campaign_stopped(campaign, NULL);
    if (stopped != STOP_NONE)
        return stopped < 0 ? RECONCILE_FAILED : RECONCILE_DONE;
    if (holdings_read(&reconciler->claims, holdings) < 0)
        return RECONCILE_FAILED;
    if (workers_list(campaign, &reconciler->workers, patience) < 0)
        return RECONCILE_UNANSWERED;
    if (reconciler->self && find_self(reconciler) < 0)
        return RECONCILE_UNANSWERED;
    struct shortfall shortfall = {0};
    int result = act_on_list(reconciler, holdings, &shortfall, patience);
    shortfall_free(&shortfall);
    return result < 0 ? RECONCILE_FAILED : RECONCILE_DONE;
}

enum reconciled reconcile(struct reconciler *reconciler, enum patience patience)
{
    int taken = lease_take(&reconciler->lease);
    if (taken <= 0)
        return taken < 0 ? RECONCILE_FAILED : RECONCILE_BUSY;
    reconciler->submitted = reconciler->deferred = reconciler->standbys_submitted = 0;
    struct holdings holdings = {0};
    struct heartbeat *heartbeat = heartbeat_start(&reconciler->lease);
    enum reconciled result = use_lease(reconciler, &holdings, patience);
    heartbeat_stop(heartbeat);
    free(holdings.at);
    return lease_end(&reconciler->lease) < 0 ? RECONCILE_FAILED : result;
}

enum reconciled look_and_reconcile(struct reconciler *reconciler, enum patience patience)
{
    return lease_look(&reconciler->lease) < 0 ? RECONCILE_FAILED : reconcile(reconciler, patience);
}

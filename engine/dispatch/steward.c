#include "engine/dispatch/steward.h"
#include "engine/dispatch/batch.h"
#include "engine/settings/settings.h"

int steward_init(struct steward *steward, struct campaign *campaign, const struct sheaf_plan *plan)
{
    *steward = (struct steward){.campaign = campaign, .turn.campaign = campaign};
    if (board_init(&steward->board, campaign->ctx, campaign, plan) < 0)
        return -1;
    return needs_init(&steward->needs, campaign->ctx, plan, campaign->view.allocation);
}

void steward_free(struct steward *steward)
{
    board_free(&steward->board);
    needs_free(&steward->needs);
    census_free(&steward->census);
}

struct holding {
    uint32_t job, round;
    struct ticket ticket;
};

struct holdings {
    struct holding *at;
    size_t count, capacity;
};

static int read_holdings(struct board *board, struct holdings *holdings)
{
    if (board_refresh(board) < 0 ||
        SHEAF_RESERVE(board->campaign->ctx, holdings->at, holdings->capacity, board->held) < 0)
        return -1;
    for (uint32_t job = 0; job < board->count && holdings->count < board->held; job++) {
        if (board->jobs[job].state != CLAIM_HELD)
            continue;
        struct holding *holding = &holdings->at[holdings->count];
        *holding = (struct holding){.job = job, .round = board->jobs[job].round};
        int found = ticket_read(board, job, holding->round, &holding->ticket);
        if (found < 0)
            return -1;
        holdings->count += (size_t)found;
    }
    return 0;
}

/* The holdings were read before the census, so a holder that it does not list has gone for good. */
static int release_dead(struct steward *steward, const struct holdings *holdings, bool *busy)
{
    struct board *board = &steward->board;
    if (board_refresh(board) < 0)
        return -1;
    for (size_t i = 0; i < holdings->count; i++) {
        const struct holding *h = &holdings->at[i];
        if (board->jobs[h->job].state != CLAIM_HELD || board->jobs[h->job].round != h->round)
            continue;
        if (!census_vouches_for(&steward->census, &h->ticket)) {
            if (board_mark(board, h->job, h->round, CLAIM_LOST) < 0)
                return -1;
        } else if (h->ticket.worker < steward->census.roster.count) {
            busy[h->ticket.worker] = true;
        }
    }
    return 0;
}

/* Workers that never claim anything must not be replaced for ever. Returns 1 to go on, 0 to wait
 * for those that there are, or -1. */
static int check_headway(struct steward *steward)
{
    struct campaign *campaign = steward->campaign;
    const struct roster *roster = &steward->census.roster;
    int64_t attempts = sheaf_option_integer(settings(campaign->ctx, SECTION_DISPATCH), "attempts");
    bool spent = roster->progress == steward->board.entries && roster->submissions >= attempts;
    if (census_live(&steward->census) > 0)
        return !spent;
    if (!spent && roster->arrivals > 0)
        return 1;

    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    int explained = census_explain(campaign, &steward->census, &text);
    if (explained == 0 && !spent)
        return 1;
    if (explained == 0)
        sheaf_text_printf(&text,
                          "workers were submitted %u times and ended without taking any work; "
                          "see logs/ and scheduler/ in %s",
                          roster->submissions, campaign->path);
    if (explained < 0 || !sheaf_text_get(campaign->ctx, &text))
        return -1;
    return sheaf_fail_system(campaign->ctx, 0, "%s", text.data);
}

/* The roster comes first, because a worker reads it as soon as it starts. */
static int enrol_and_submit(struct steward *steward, struct batch *batch)
{
    struct campaign *campaign = steward->campaign;
    struct roster *roster = &steward->census.roster;
    uint32_t first = (uint32_t)roster->count, count = batch->view.count;
    if (SHEAF_RESERVE(campaign->ctx, roster->workers, roster->capacity, roster->count + count) < 0)
        return -1;
    for (uint32_t i = 0; i < count; i++)
        roster->workers[roster->count++] = batch->orders[i].recruit;
    roster->submissions = roster->progress == steward->board.entries ? roster->submissions + 1 : 1;
    roster->progress = steward->board.entries;
    batch->view.first = first;
    int64_t taken = roster_write(campaign, roster) < 0 ? -1 : batch_submit(batch, campaign);
    if (taken < 0)
        return -1;

    steward->submitted = (uint32_t)taken;
    steward->deferred = count - steward->submitted;
    roster->count = first + steward->submitted;
    roster->submissions -= taken == 0;
    if (steward->deferred > 0 && roster_write(campaign, roster) < 0)
        return -1;
    /* Whoever stopped the campaign meanwhile may have missed these. */
    int stopped = campaign_stopped(campaign, NULL);
    return stopped > 0 ? campaign_cancel(campaign, NULL, 0) : stopped;
}

static int recruit(struct steward *steward, const struct staffing *staffing)
{
    int go_on = check_headway(steward);
    if (go_on > 0)
        go_on = turn_extend(&steward->turn);
    if (go_on <= 0)
        return go_on;
    struct batch batch = {0};
    int result = batch_build(&batch, steward->campaign, &steward->board, &steward->needs, staffing);
    if (result == 0)
        result = enrol_and_submit(steward, &batch);
    batch_free(&batch);
    return result;
}

static int restaff(struct steward *steward, const struct holdings *holdings)
{
    struct campaign *campaign = steward->campaign;
    SHEAF_AUTOFREE bool *busy =
        sheaf_alloc(campaign->ctx, steward->census.roster.count, sizeof *busy);
    if (!busy || release_dead(steward, holdings, busy) < 0)
        return -1;
    struct staffing staffing = {0};
    int result =
        staffing_decide(&staffing, &steward->board, &steward->needs, &steward->census, busy);
    /* A worker's step would die with it. */
    bool may_submit = !(steward->self && campaign->view.allocation);
    if (result == 0 && may_submit && staffing.wanted_count > 0)
        result = recruit(steward, &staffing);
    if (result == 0 && staffing.surplus_count > 0 &&
        campaign_cancel(campaign, staffing.surplus, staffing.surplus_count) < 0) {
        sheaf_warn(campaign->ctx, "cannot cancel idle workers: %s", sheaf_error(campaign->ctx));
        sheaf_recover(campaign->ctx);
    }
    staffing_free(&staffing);
    if (result == 0 && steward->board.done == steward->board.count)
        result = campaign_close(campaign);
    return result;
}

static enum tending use_turn(struct steward *steward, struct holdings *holdings)
{
    struct campaign *campaign = steward->campaign;
    int stopped = campaign_stopped(campaign, NULL);
    if (stopped != STOP_NONE)
        return stopped < 0 ? TEND_FAILED : TEND_DONE;
    if (read_holdings(&steward->board, holdings) < 0)
        return TEND_FAILED;
    if (census_take(campaign, &steward->census) < 0)
        return TEND_UNANSWERED;
    if (steward->self && !census_vouches_for(&steward->census, steward->self)) {
        sheaf_fail_system(campaign->ctx, 0, "the scheduler does not list this very worker");
        return TEND_UNANSWERED;
    }
    return restaff(steward, holdings) < 0 ? TEND_FAILED : TEND_DONE;
}

enum tending steward_tend(struct steward *steward)
{
    int taken = turn_take(&steward->turn);
    if (taken <= 0)
        return taken < 0 ? TEND_FAILED : TEND_BUSY;
    steward->submitted = steward->deferred = 0;
    struct holdings holdings = {0};
    enum tending result = use_turn(steward, &holdings);
    free(holdings.at);
    return turn_end(&steward->turn) < 0 ? TEND_FAILED : result;
}

#include "engine/dispatch/source.h"
#include "core/base/system.h"
#include "engine/settings/settings.h"
#include <math.h>
#include <sheaf/cost.h>

enum {
    /* What all the workers together may read by listing the claims unprompted. */
    NAMES_PER_SECOND = 100000,
    FIRST_PAUSE = 20000,
    LONGEST_PAUSE = 10 * MICROSECONDS,
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t overhead(const struct claims *claims)
{
    return sheaf_microseconds(claims->steward.board.plan->goal.overhead);
}

static int64_t survey_period(const struct claims *claims)
{
    const struct board *board = &claims->steward.board;
    return sheaf_microseconds((double)board->plan->goal.slots * board->count * 2 /
                              NAMES_PER_SECOND);
}

static int survey(struct claims *claims)
{
    claims->surveyed = steady_clock();
    return picker_survey(&claims->picker);
}

/* A worker goes on with its tasks even if it cannot reach the scheduler. */
static void tend(struct claims *claims)
{
    struct sheaf_ctx *ctx = claims->steward.campaign->ctx;
    if (steward_tend(&claims->steward) <= TEND_UNANSWERED) {
        sheaf_warn(ctx, "%s", sheaf_error(ctx));
        sheaf_recover(ctx);
    }
    claims->done_when_tended = claims->steward.board.done;
    claims->surveyed = 0;
}

/* Returns 1 with a job, or 0 if the picker has no more to offer. */
static int claim_next(struct claims *claims, uint32_t *job)
{
    struct board *board = &claims->steward.board;
    if (SHEAF_RESERVE(board->campaign->ctx, claims->held, claims->held_capacity,
                      claims->held_count + 1) < 0)
        return -1;
    int taken = 0;
    while (taken == 0 && (*job = picker_next(&claims->picker)) != SHEAF_NONE)
        taken = take_job(&claims->claimant, *job);
    if (taken > 0) {
        claims->held[claims->held_count++] = (struct held_job){*job, board->jobs[*job].round};
        claims->taken++;
    }
    return taken;
}

/* It waits about as long as a new worker would take to start. */
static int wait_or_leave(struct claims *claims, int *wait_ms)
{
    int64_t now = steady_clock();
    if (!claims->picker.hopeful)
        return claims->held_count > 0 ? JOB_LATER : JOB_NEVER;
    if (claims->held_count > 0 || claims->idle_since == 0)
        claims->idle_since = now;
    int64_t patience = claims->idle_since + overhead(claims) - now;
    if (patience < 0 && !claims->steward.needs.anything_fits)
        return JOB_NEVER;

    int64_t longest = least(greatest(overhead(claims) / 16, 5 * FIRST_PAUSE), LONGEST_PAUSE);
    claims->pause = least(greatest(claims->pause * 3 / 2, FIRST_PAUSE), longest);
    *wait_ms = (int)(greatest(claims->pause, least(survey_period(claims), 4 * longest)) / 1000);
    return JOB_LATER;
}

static int next_job(void *state, uint32_t *job, int *wait_ms)
{
    struct claims *claims = state;
    int64_t now = steady_clock();
    /* The first job is taken even if it cannot fit, so that its attempts are counted. */
    claims->picker.time_left = claims->taken > 0 && claims->deadline
                                   ? (double)(claims->deadline - now) / MICROSECONDS
                                   : INFINITY;
    bool due = claims->surveyed == 0 ||
               now - claims->surveyed > greatest(survey_period(claims), MICROSECONDS);
    int taken = due ? 0 : claim_next(claims, job);
    if (taken == 0)
        taken = survey(claims) < 0 ? -1 : claim_next(claims, job);
    if (taken == 0 && claims->picker.self.job != SHEAF_NONE && claims->picker.hopeful &&
        claims->idle_since == 0) {
        /* The scheduler started us because our parents had ended, so one of them may have died. */
        if (turn_look(&claims->steward.turn) < 0)
            return -1;
        tend(claims);
    }
    if (taken <= 0)
        return taken < 0 ? -1 : wait_or_leave(claims, wait_ms);
    claims->idle_since = claims->pause = 0;
    return JOB_GIVEN;
}

static int job_finished(void *state, uint32_t job)
{
    struct claims *claims = state;
    size_t at = 0;
    while (claims->held[at].job != job)
        at++;
    if (journal_sync(claims->claimant.journal, NULL) < 0 ||
        board_mark(&claims->steward.board, job, claims->held[at].round, CLAIM_DONE) < 0)
        return -1;
    claims->held[at] = claims->held[--claims->held_count];
    claims->finished++;
    claims->idle_since = claims->pause = 0;
    return picker_finished(&claims->picker, job);
}

struct job_source claims_source(struct claims *claims)
{
    return (struct job_source){.next = next_job, .finished = job_finished, .state = claims};
}

/* Whether jobs that became ready are waiting while slots stand empty. */
static bool graph_has_widened(const struct claims *claims)
{
    const struct board *board = &claims->steward.board;
    return board->plan->graph.edges > 0 && board->done != claims->done_when_tended &&
           board->held < board->plan->goal.slots && picker_has_more(&claims->picker);
}

/* A node that lost touch with the scheduler may find that its jobs were given to others. */
static bool was_given_up_for_dead(const struct claims *claims)
{
    return claims->held_count > 0 &&
           board_was_lost(&claims->steward.board, claims->held[0].job, claims->held[0].round);
}

int claims_tick(void *state)
{
    struct claims *claims = state;
    struct campaign *campaign = claims->steward.campaign;
    int64_t now = steady_clock();
    int64_t interval =
        sheaf_microseconds(sheaf_option_real(settings(campaign->ctx, SECTION_DISPATCH), "poll"));
    if (graph_has_widened(claims))
        interval = least(interval, greatest(overhead(claims) / 16, MICROSECONDS / 4));
    if (claims->looked != 0 && now - claims->looked < interval)
        return 0;

    bool first = claims->looked == 0;
    claims->looked = now;
    int stopped = campaign_stopped(campaign, NULL);
    if (stopped != STOP_NONE || was_given_up_for_dead(claims))
        return stopped < 0 ? -1 : 1;
    int another_has = turn_look(&claims->steward.turn);
    if (another_has == 0 && !first)
        tend(claims);
    return another_has < 0 ? -1 : 0;
}

int claims_release(struct claims *claims, enum claim_state state)
{
    for (; claims->held_count > 0; claims->held_count--) {
        const struct held_job *held = &claims->held[claims->held_count - 1];
        if (board_mark(&claims->steward.board, held->job, held->round, state) < 0)
            return -1;
    }
    return 0;
}

void claims_free(struct claims *claims)
{
    steward_free(&claims->steward);
    picker_free(&claims->picker);
    free(claims->held);
}

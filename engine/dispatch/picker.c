#include "engine/dispatch/picker.h"

static bool may_take(const struct picker *picker, uint32_t job)
{
    uint32_t round = board_next_round(picker->board, job), own = picker->self.job;
    if (!board_is_open(picker->board, job) || needs_runtime(picker->needs, job) > picker->time_left)
        return false;
    if (own != SHEAF_NONE && round == 0)
        return job == own;
    return job == own || needs_met(picker->needs, job, round, &picker->self.shape, picker->host);
}

static enum rank rank_of(const struct picker *picker, uint32_t job)
{
    if (board_next_round(picker->board, job) > 0)
        return RANK_LEFT;
    return job_lies_on(picker->board->plan, job, picker->host) ? RANK_OWN : RANK_OTHER;
}

int picker_survey(struct picker *picker)
{
    struct board *board = picker->board;
    if (board_refresh(board) < 0)
        return -1;
    for (enum rank rank = 0; rank < RANKS; rank++)
        picker->lineups[rank].count = picker->lineups[rank].next = 0;
    picker->readied.count = 0;
    picker->hopeful = false;
    for (uint32_t job = 0; job < board->count; job++) {
        if (!may_take(picker, job))
            continue;
        picker->hopeful = true;
        if (!board_is_ready(board, job))
            continue;
        struct lineup *lineup = &picker->lineups[rank_of(picker, job)];
        if (SHEAF_RESERVE(board->plan->ctx, lineup->jobs, lineup->capacity, lineup->count + 1) < 0)
            return -1;
        lineup->jobs[lineup->count++] = job;
    }
    return 0;
}

int picker_finished(struct picker *picker, uint32_t job)
{
    const struct sheaf_plan *plan = picker->board->plan;
    struct sheaf_span children = sheaf_job_children(plan, job);
    for (uint32_t i = 0; i < children.count; i++) {
        uint32_t child = children.at[i];
        if (board_is_ready(picker->board, child) && may_take(picker, child) &&
            sheaf_heap_push(plan->ctx, &picker->readied, rank_of(picker, child), child) < 0)
            return -1;
    }
    return 0;
}

/* Workers claim in much the same order, so the claimed jobs lead the lineup. Doubling and halving
 * finds their end in a few looks, where trying each would cost every worker a look for every job.
 * One that is passed over by mistake turns up at the next survey. */
static void skip_claimed(struct board *board, struct lineup *lineup)
{
    size_t low = lineup->next, high = low;
    for (size_t step = 1; high < lineup->count && board_probe(board, lineup->jobs[high]);
         step *= 2) {
        low = high + 1;
        high += step;
    }
    for (high = high < lineup->count ? high : lineup->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (board_probe(board, lineup->jobs[middle]))
            low = middle + 1;
        else
            high = middle;
    }
    lineup->next = low;
}

static uint32_t take_first(struct picker *picker)
{
    for (enum rank rank = 0; rank < RANKS; rank++) {
        struct lineup *lineup = &picker->lineups[rank];
        while (lineup->next < lineup->count && !may_take(picker, lineup->jobs[lineup->next]))
            lineup->next++;
        skip_claimed(picker->board, lineup);
        uint32_t job = lineup->next < lineup->count ? lineup->jobs[lineup->next] : SHEAF_NONE;
        const struct sheaf_heap_entry *readied = picker->readied.entries;
        if (picker->readied.count > 0 && readied->key == rank && readied->item < job)
            return sheaf_heap_pop(&picker->readied).item;
        if (job != SHEAF_NONE) {
            lineup->next++;
            return job;
        }
    }
    return SHEAF_NONE;
}

uint32_t picker_next(struct picker *picker)
{
    uint32_t job = take_first(picker);
    while (job != SHEAF_NONE && !may_take(picker, job))
        job = take_first(picker);
    return job;
}

bool picker_has_more(const struct picker *picker)
{
    for (enum rank rank = 0; rank < RANKS; rank++)
        if (picker->lineups[rank].next < picker->lineups[rank].count)
            return true;
    return picker->readied.count > 0;
}

void picker_free(struct picker *picker)
{
    for (enum rank rank = 0; rank < RANKS; rank++)
        free(picker->lineups[rank].jobs);
    free(picker->readied.entries);
}

/* Withdrawing chosen tasks, and the added tasks' part in cancelling or forgetting a run. */
#include "core/base/system.h"
#include "engine/run/added/added.h"
#include <unistd.h>

enum { ENDING_PATIENCE = 10 * SHEAF_SECOND, FIRST_PAUSE = SHEAF_SECOND / 100 };

void record_withdrawal(struct sheaf_text *record, const struct docket *docket, uint32_t task)
{
    const struct added_task *added = docket_task(docket, task);
    if (added->result.state == SHEAF_PENDING)
        record_end_unrun(record, docket, task, SHEAF_FAILED, SHEAF_ENDING_CANCELLED);
    else if (added->result.state == SHEAF_RUNNING && !added->is_withdrawn)
        record_add(record, (struct entry){.type = ENTRY_WITHDRAW, .task = task});
}

/* Chosen tasks. */

struct choice_of_tasks {
    const struct run *view;
    const bool *chosen;
    uint32_t count;
};

static int compose_withdrawals(struct docket *docket, void *data, struct sheaf_text *record)
{
    struct choice_of_tasks *self = data;
    const struct run *view = self->view;
    self->count = 0;
    for (uint32_t task = 0; task < view->count; task++) {
        if (!self->chosen[task])
            continue;
        uint32_t number = run_added_number(view, task);
        /* So that no resume tries it again. */
        if (number < docket->tally.tasks && may_be_retried(docket, number)) {
            record_add(record, (struct entry){.type = ENTRY_RESET, .task = number});
            record_end_unrun(record, docket, number, SHEAF_FAILED, SHEAF_ENDING_CANCELLED);
            self->count++;
            continue;
        }
        if (view->results[task].state > SHEAF_RUNNING)
            continue;
        self->count++;
        if (number < docket->tally.tasks)
            record_withdrawal(record, docket, number);
        else
            record_add(record, (struct entry){ENTRY_WITHDRAW_PLANNED, task, .key = view->plan_id});
    }
    return 0;
}

/* Returns 1 if any of them is still running, as far as their runners' journals say. */
static int any_runs(struct sheaf_run *run, const bool *chosen)
{
    struct sheaf_run *now = sheaf_run_open(run->ctx, run->path);
    int runs = now ? 0 : -1;
    for (uint32_t task = 0; runs == 0 && task < run->run->count && task < now->run->count; task++)
        runs = chosen[task] && now->run->results[task].state == SHEAF_RUNNING;
    sheaf_run_close(now);
    return runs;
}

int64_t sheaf_run_withdraw(struct sheaf_run *run, const bool *chosen)
{
    struct choice_of_tasks choice = {run->run, chosen, 0};
    struct docket *docket;
    int result = docket_open(run->ctx, run->path, DOCKET_WORK, &docket);
    if (result == 0)
        docket = docket_ensure(run->ctx, run->path, DOCKET_WORK);
    result = docket ? docket_write(docket, compose_withdrawals, &choice) : -1;
    docket_close(docket);
    if (result > 0)
        added_hand_over(run->ctx, run->path, FROM_OUTSIDE);
    int64_t until = run->backend.state ? 0 : steady_clock() + ENDING_PATIENCE;
    for (useconds_t pause = FIRST_PAUSE; result > 0 && steady_clock() < until; pause += pause / 2) {
        usleep(pause);
        result = any_runs(run, chosen);
    }
    return result < 0 ? -1 : (int64_t)choice.count;
}

/* The whole run. */

/* Those who wait are told now. The other tasks stay, for a resume. */
static int compose_cancelling(struct docket *docket, void *data, struct sheaf_text *record)
{
    (void)data;
    for (uint32_t task = 0; task < docket->tally.tasks; task++)
        if (docket_addition(docket, task)->addition.is_answered)
            record_withdrawal(record, docket, task);
    record_add(record, (struct entry){.type = ENTRY_CANCEL});
    return 0;
}

int added_cancel(struct sheaf_ctx *ctx, const char *run_path)
{
    struct docket *docket;
    int result = docket_open(ctx, run_path, DOCKET_WORK, &docket);
    if (result > 0)
        result = members_disown(docket);
    bool was_at_work = docket && docket->tally.member_count > 0;
    if (docket && result == 0)
        result = docket_write(docket, compose_cancelling, NULL);
    docket_close(docket);
    return result < 0 ? -1 : was_at_work;
}

/* That of a run without a docket is noted in its charter. It is no matter if that cannot be. */
static void mark_charter(struct sheaf_ctx *ctx, const char *run_path)
{
    struct stored_charter stored = {0};
    if (charter_load(ctx, run_path, &stored) > 0) {
        stored.is_cancelled = true;
        charter_store(ctx, run_path, &stored);
    }
    sheaf_recover(ctx);
    sheaf_text_free(&stored.storage);
}

int added_finish_cancelling(struct sheaf_ctx *ctx, const char *run_path, bool was_stopped)
{
    struct docket *docket;
    int found = docket_open(ctx, run_path, DOCKET_WORK, &docket);
    if (found == 0 && was_stopped)
        mark_charter(ctx, run_path);
    if (found > 0 && (members_dismiss(docket) < 0 || members_check(docket) < 0))
        found = -1;
    docket_close(docket);
    return found < 0 ? -1 : 0;
}

static int clear_out(struct docket *docket)
{
    int result = members_disown(docket);
    if (result == 0)
        result = members_check(docket);
    if (result < 0 || docket->tally.member_count == 0)
        return result;
    if (docket->tally.unfinished > 0)
        return sheaf_fail_system(
            docket->ctx, 0,
            "%s has added tasks at work; wait for them, or stop them with sheaf cancel",
            docket->run_path);
    return members_dismiss(docket);
}

/* One that is damaged must not stand in the way of starting over. Its members cannot read it
 * either.
 */
int added_clear_out(struct sheaf_ctx *ctx, const char *run_path)
{
    struct docket *docket;
    if (docket_open(ctx, run_path, DOCKET_RECENT, &docket) < 0)
        sheaf_recover(ctx);
    int result = docket ? clear_out(docket) : 0;
    docket_close(docket);
    return result < 0 ? -1 : 0;
}

bool added_has_guests(struct sheaf_ctx *ctx, const char *run_path)
{
    struct docket *docket;
    bool has_guests = false;
    if (docket_open(ctx, run_path, DOCKET_RECENT, &docket) < 0)
        sheaf_recover(ctx);
    for (size_t i = 0; docket && i < docket->tally.member_count; i++)
        has_guests |= docket->tally.members[i].is_guest && docket->tally.members[i].is_worker;
    docket_close(docket);
    return has_guests;
}

/* An adder waiting for its tasks, and reading what came of them. */
#include "core/base/system.h"
#include "engine/run/added/adder.h"
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>

/* Both kinds of look grow rarer as the wait grows longer. */
enum {
    FIRST_PAUSE = SHEAF_SECOND / 500,
    LONGEST_PAUSE = SHEAF_SECOND / 5,
    FIRST_TENDING = SHEAF_SECOND,
    ENDING_PATIENCE = 5 * SHEAF_SECOND,
};

static int note_end(struct sheaf_adder *self, uint32_t own)
{
    if (SHEAF_RESERVE(self->ctx, self->ended, self->ended_capacity, self->ended_count + 1) < 0)
        return -1;
    self->ended[self->ended_count++] = own;
    self->active_at = steady_clock();
    return 0;
}

int adder_await(struct sheaf_adder *self, uint32_t task)
{
    size_t known = self->docket->tally.tasks - self->docket->first_task;
    if (SHEAF_RESERVE(self->ctx, self->tasks, self->capacity, self->count + 1) < 0 ||
        SHEAF_RESERVE(self->ctx, self->own, self->own_capacity, known) < 0)
        return -1;
    while (self->own_count < known)
        self->own[self->own_count++] = 0;
    self->tasks[self->count++] = task;
    self->active_at = steady_clock();
    if (task_has_ended(docket_task(self->docket, task)))
        return note_end(self, (uint32_t)self->count - 1);
    self->own[task - self->docket->first_task] = (uint32_t)self->count;
    if (self->awaited++ == 0)
        self->waiting_since = self->active_at;
    return 0;
}

int adder_hear(void *adder, const struct entry *entry)
{
    struct sheaf_adder *self = adder;
    size_t at = (size_t)entry->task - self->docket->first_task;
    if (entry->type != ENTRY_END || entry->task < self->docket->first_task ||
        at >= self->own_count || !self->own[at])
        return 0;
    uint32_t own = self->own[at] - 1;
    self->own[at] = 0;
    self->awaited--;
    return note_end(self, own);
}

void sheaf_adder_stop(struct sheaf_adder *adder)
{
    int error = errno;
    adder->stop_asked = true;
    eventfd_write(adder->stop_fd, 1);
    errno = error;
}

/* Many may be waiting, and one look at the scheduler serves them all. */
static int tend_if_due(struct sheaf_adder *self, int64_t now)
{
    int64_t patience =
        MIN(2 * FIRST_TENDING + (now - self->waiting_since) / 2, self->docket->tally.charter.poll);
    bool is_first = self->tend_at == 0;
    if (now < self->tend_at)
        return 0;
    self->tend_at = now + FIRST_TENDING + (int64_t)(unique_number() % FIRST_TENDING);
    if (is_first || self->caller.member)
        return 0;
    return added_keep_going(self->docket, patience);
}

static int look(struct sheaf_adder *self, int64_t until)
{
    if (!self->is_lending && self->caller.member) {
        if (loan_begin(self->ctx, self->docket->run_path) < 0)
            return -1;
        self->is_lending = true;
    }
    int64_t now = steady_clock();
    int64_t pause =
        MIN(MIN(FIRST_PAUSE + (now - self->active_at) / 10, LONGEST_PAUSE), until - now);
    if (pause > 0)
        poll(&(struct pollfd){self->stop_fd, POLLIN, 0}, 1, (int)((pause + 999) / 1000));
    return docket_read(self->docket) < 0 ? -1 : tend_if_due(self, steady_clock());
}

static enum sheaf_outcome outcome_of(const struct sheaf_adder *self)
{
    if (self->awaited == 0)
        return SHEAF_RUN_ENDED;
    if (self->stop_asked)
        return SHEAF_RUN_STOPPED;
    const struct tally *tally = &self->docket->tally;
    return tally->is_cancelled && tally->member_count == 0 ? SHEAF_RUN_CANCELLED : SHEAF_RUN_GOING;
}

const struct sheaf_event *sheaf_adder_next(struct sheaf_adder *adder, double seconds)
{
    int64_t until = seconds < 0 ? INT64_MAX : steady_clock() + sheaf_microseconds(seconds);
    if (adder->reported == adder->ended_count)
        adder->reported = adder->ended_count = 0;
    while (adder->ended_count == 0 && outcome_of(adder) == SHEAF_RUN_GOING) {
        if (look(adder, until) < 0)
            return NULL;
        if (steady_clock() >= until)
            break;
    }
    enum sheaf_outcome outcome = outcome_of(adder);
    if (adder->reported < adder->ended_count)
        adder->event =
            (struct sheaf_event){.type = SHEAF_EVENT_TASK, .task = adder->ended[adder->reported++]};
    else
        adder->event =
            (struct sheaf_event){outcome ? SHEAF_EVENT_END : SHEAF_EVENT_IDLE, SHEAF_NONE, outcome};
    return &adder->event;
}

static int compose_withdrawals(struct docket *docket, void *adder, struct sheaf_text *record)
{
    const struct sheaf_adder *self = adder;
    for (size_t i = 0; i < self->count; i++)
        record_withdrawal(record, docket, self->tasks[i]);
    return 0;
}

int sheaf_adder_withdraw(struct sheaf_adder *adder)
{
    if (docket_write(adder->docket, compose_withdrawals, adder) < 0)
        return -1;
    if (!adder->caller.member)
        added_hand_over(adder->ctx, adder->docket->run_path, FROM_OUTSIDE);
    /* A task that is being ended has little time, and its runner sees to the rest. */
    int64_t until = adder->caller.member ? 0 : steady_clock() + ENDING_PATIENCE;
    while (adder->awaited > 0 && steady_clock() < until && poll(NULL, 0, 10) <= 0)
        if (docket_read(adder->docket) < 0)
            return -1;
    return 0;
}

/* Results. */

static const struct added_task *task_of(const struct sheaf_adder *self, uint32_t task)
{
    if (task < self->count)
        return docket_task(self->docket, self->tasks[task]);
    sheaf_fail(self->ctx, "no task number %u was added", task);
    return NULL;
}

const char *sheaf_adder_id(struct sheaf_adder *adder, uint32_t task)
{
    return task_of(adder, task) ? docket_id(adder->docket, adder->tasks[task], &adder->id) : NULL;
}

/* Its `runner` is among those of `outputs`. */
static int result_of_own(struct sheaf_adder *self, uint32_t task, struct result *result)
{
    const struct added_task *added = task_of(self, task);
    if (!added || (!self->outputs && !(self->outputs = docket_run(self->docket))))
        return -1;
    struct runner_record runner = {.closed = true, .folded = true};
    memcpy(runner.name, member_name(added->member).text, sizeof runner.name);
    *result = added->result;
    result->runner = run_add_runner(self->outputs, &runner);
    return result->runner == SHEAF_NONE ? -1 : 0;
}

const struct sheaf_result *sheaf_adder_result(struct sheaf_adder *adder, uint32_t task)
{
    struct result result;
    if (result_of_own(adder, task, &result) < 0)
        return NULL;
    adder->result = result_publish(adder->outputs, &result);
    return &adder->result;
}

int sheaf_adder_seek(struct sheaf_adder *adder, uint32_t task)
{
    struct result result;
    if (result_of_own(adder, task, &result) < 0 ||
        (!adder->reader && !(adder->reader = output_reader_new(adder->outputs))))
        return -1;
    return output_seek(adder->reader, &result);
}

ssize_t sheaf_adder_read(struct sheaf_adder *adder, int *stream, const char **bytes)
{
    struct output_piece piece;
    int found = adder->reader ? output_next(adder->reader, &piece) : 0;
    if (found <= 0)
        return found;
    *stream = piece.stream;
    *bytes = piece.bytes;
    return (ssize_t)piece.length;
}

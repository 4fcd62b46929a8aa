/* The runner's step: wait, record what has ended, and fill the free cores. */
#include "core/base/system.h"
#include "engine/exec/state.h"
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    TICK = SHEAF_SECOND / 5,
    SIGNS_PER_AGE = 32,
    /* How long a stop may take to reach the runner: after SIGTERM has reached a task, and after the
     * scheduler's warning. */
    SIGNAL_LAG = SHEAF_SECOND / 2,
    WARNING_LAG = 3 * SHEAF_SECOND,
    /* The same after SIGKILL, which on a node that is short of memory goes round slowly. If the
     * task's shepherd was killed too, the whole job very likely is. */
    KILL_LAG = 2 * SHEAF_SECOND,
    JOB_KILL_LAG = 10 * SHEAF_SECOND,
    LONG_GAP = SHEAF_SECOND,
    EVENTS_AT_ONCE = 64,
};
#define STOP_EVENT UINT32_MAX
#define WAKE_EVENT (UINT32_MAX - 1)

static void stop(struct runner *self, enum runner_state reason)
{
    if (self->stopping)
        return;
    self->stopping = reason;
    for (uint32_t i = 0; i < self->resources.slots; i++)
        if (self->slots[i].bundle)
            shepherd_stop_task(&self->slots[i].shepherd);
}

void runner_stop(struct runner *runner)
{
    stop(runner, RUNNER_STOPPED);
}

void runner_suspend(struct runner *runner, bool suspended)
{
    for (uint32_t i = 0; i < runner->resources.slots; i++)
        if (runner->slots[i].shepherd.pid)
            kill(runner->slots[i].shepherd.pid, suspended ? SIGTSTP : SIGCONT);
}

static bool is_withdrawn(const struct runner *self, const struct bundle *bundle, uint32_t place)
{
    const struct added_source *added = &self->setup->added;
    return self->has_withdrawals &&
           added->is_withdrawn(added->state, bundle, bundle->tasks[place].number);
}

void runner_review(struct runner *runner)
{
    runner->has_withdrawals = true;
    for (struct slot *slot = runner->slots; slot < runner->slots + runner->resources.slots;
         slot++) {
        if (slot->bundle && !slot->is_withdrawn &&
            is_withdrawn(runner, slot->bundle, slot->place)) {
            slot->is_withdrawn = true;
            if (!slot->has_ended)
                shepherd_stop_task(&slot->shepherd);
        }
    }
}

/* Only the plan's own tasks count towards its limit. */
static int note_failure(struct runner *self, const struct bundle *bundle)
{
    const struct runner_setup *setup = self->setup;
    if (bundle->journal)
        return 0;
    int64_t failures = ++self->failures;
    if (setup->failure_limit > failures && setup->source.count_failures)
        failures = setup->source.count_failures(setup->source.state, self->failures);
    if (setup->failure_limit > 0 && failures >= setup->failure_limit)
        stop(self, RUNNER_FAILED_FAST);
    return failures < 0 ? -1 : 0;
}

static void hear_stop(struct runner *self)
{
    if (!self->told_to_stop)
        epoll_ctl(self->shepherds.epoll, EPOLL_CTL_DEL, self->setup->stop_fd, NULL);
    self->told_to_stop = true;
    stop(self, RUNNER_STOPPED);
}

/* Starting tasks. */

static void hold(struct runner *self, struct bundle *bundle)
{
    bundle->previous = self->last;
    *(self->last ? &self->last->next : &self->first) = bundle;
    self->last = bundle;
}

static void drop(struct runner *self, struct bundle *bundle)
{
    *(bundle->previous ? &bundle->previous->next : &self->first) = bundle->next;
    *(bundle->next ? &bundle->next->previous : &self->last) = bundle->previous;
    bundle_free(bundle);
}

/* If nothing is left of the bundle, frees it and tells the source. */
static int finish_if_settled(struct runner *self, struct bundle *bundle)
{
    if (bundle->unsettled > 0)
        return 0;
    self->ask_at = 0;
    const struct bundle_source *source = &self->setup->source;
    int result =
        source->in_memory && !bundle->journal ? 0 : journal_flush(journal_of(self, bundle));
    if (result == 0 && !bundle->journal)
        result = source->finished(source->state, bundle);
    drop(self, bundle);
    return result;
}

static int refuse(struct runner *self, const struct bundle *bundle, const struct bundle_task *task,
                  const struct need *need)
{
    SHEAF_AUTOTEXT struct sheaf_text reason = {0};
    need_explain(&self->resources, need, &reason);
    if (note_failure(self, bundle) < 0 || !sheaf_text_get(self->ctx, &reason))
        return -1;
    return journal_refuse(journal_of(self, bundle), task->number, task->attempts + 1, reason.data);
}

/* Takes a task that will not run here, and so nor will those below it. */
static int pass_over(struct runner *self, struct bundle *bundle, uint32_t place, enum fit fit,
                     const struct need *need)
{
    const struct bundle_task *task = &bundle->tasks[place];
    ready_take(&bundle->ready);
    if (!task->blocked && fit == NEVER_FITS && refuse(self, bundle, task, need) < 0)
        return -1;
    struct result cancelled = {.start = wall_clock(),
                               .attempt = task->attempts + 1,
                               .state = SHEAF_FAILED,
                               .ending = SHEAF_ENDING_CANCELLED};
    if (!task->blocked && fit == WITHDRAWN &&
        journal_record(journal_of(self, bundle), task->number, &cancelled) < 0)
        return -1;
    if (!task->blocked && fit == NEEDS_LARGER_JOB)
        oversized_add(&bundle->oversized, (struct oversized){1, need->cores, need->memory});
    return bundle_settle(self->ctx, bundle, place, NULL);
}

/* The most tasks that may run while this one does. Each degree of suspicion leaves an eighth, so
 * that a wide worker need not go through all of its suspects one by one. */
static uint32_t crowd_with(const struct runner *self, const struct bundle_task *task)
{
    uint32_t own =
        task->suspicion ? MAX(self->resources.slots >> 3 * MIN(task->suspicion, 8), 1) : UINT32_MAX;
    return self->suspects > 0 ? MIN(own, self->crowd) : own;
}

static bool outlasts_deadline(const struct runner *self, const struct bundle *bundle,
                              uint32_t place)
{
    if (!self->deadline || !self->has_started)
        return false;
    double runtime =
        sheaf_task_number(bundle->flow, bundle->tasks[place].task, SHEAF_TASK_RUNTIME, 0);
    return steady_clock() + sheaf_microseconds(runtime) > self->deadline;
}

static struct slot vacant_slot(struct runner *self, uint32_t number)
{
    return (struct slot){.shepherd = {&self->shepherds, number, 0, {-1, -1, -1}}};
}

/* Added tasks, and those that wait for them, need slots that the plan did not. */
static int add_slot(struct runner *self)
{
    uint32_t number = self->resources.slots;
    if (SHEAF_RESERVE(self->ctx, self->slots, self->slot_capacity, (size_t)number + 1) < 0)
        return -1;
    self->slots[number] = vacant_slot(self, number);
    return resources_add_slot(&self->resources);
}

static int start(struct runner *self, struct bundle *bundle, uint32_t place, struct need need)
{
    if (self->running == self->resources.slots && add_slot(self) < 0)
        return -1;
    struct slot *slot = &self->slots[resources_take(&self->resources, &need)];
    slot->bundle = bundle;
    slot->place = place;
    slot->need = need;
    slot->failures = 0;
    slot->is_withdrawn = false;
    bundle->busy_cores += need.cores;
    self->running++;
    self->crowd = crowd_with(self, &bundle->tasks[place]);
    self->suspects += bundle->tasks[place].suspicion > 0;
    if (self->setup->settings.delay > 0)
        self->start_at = steady_clock() + self->setup->settings.delay;
    return attempt_start(self, slot);
}

static bool is_delayed(const struct runner *self)
{
    return self->start_at && steady_clock() < self->start_at;
}

/* What keeps a bundle from starting anything more. */
enum hindrance { ITS_OWN_TASKS, LACKS_CORES, LACKS_DEVICES };

/* Starts as many of a bundle's tasks as it can, and passes over those that cannot run. Returns a
 * hindrance or -1. */
static int advance(struct runner *self, struct bundle *bundle)
{
    const struct need *vacant = &self->resources.vacant;
    uint32_t job_cores = MAX(self->setup->job_cores, 1);
    while (!self->stopping && bundle->busy_cores < job_cores) {
        uint32_t place = ready_peek(&bundle->ready);
        if (place == SHEAF_NONE)
            break;
        const struct bundle_task *task = &bundle->tasks[place];
        struct need need;
        enum fit fit = need_of(&self->resources, bundle->flow, task, &need);
        if (is_withdrawn(self, bundle, place))
            fit = WITHDRAWN;
        if (task->blocked || fit != FITS) {
            if (pass_over(self, bundle, place, fit, &need) < 0)
                return -1;
            continue;
        }
        if (bundle->busy_cores > 0 && bundle->busy_cores + need.cores > job_cores)
            break;
        if (need.gpus > vacant->gpus || need.memory > vacant->memory)
            return LACKS_DEVICES;
        if (need.cores > vacant->cores || self->running - self->lenders >= crowd_with(self, task) ||
            is_delayed(self))
            return LACKS_CORES;
        self->draining = outlasts_deadline(self, bundle, place);
        if (self->draining)
            return LACKS_CORES;
        ready_take(&bundle->ready);
        if (start(self, bundle, place, need) < 0)
            return -1;
    }
    return ITS_OWN_TASKS;
}

static int ask_for_added(struct runner *self)
{
    const struct added_source *added = &self->setup->added;
    struct bundle *bundle;
    int given = added->next(added->state, self->source_exhausted, &bundle);
    if (given <= 0)
        return given;
    hold(self, bundle);
    return refresher_doubt(&self->refresher) < 0 ? -1 : 1;
}

/* Returns 1 if a source gave a bundle. */
static int ask_source(struct runner *self)
{
    const struct bundle_source *source = &self->setup->source;
    int given = ask_for_added(self);
    if (given != 0)
        return given;
    if (!source->next || self->source_exhausted || (self->ask_at && steady_clock() < self->ask_at))
        return 0;
    struct bundle *bundle;
    int wait_ms = 0, offer = source->next(source->state, &bundle, &wait_ms);
    if (offer == BUNDLE_GIVEN) {
        hold(self, bundle);
        return bundle->follows_others && refresher_doubt(&self->refresher) < 0 ? -1 : 1;
    }
    self->source_exhausted = offer == BUNDLE_NEVER;
    self->ask_at = steady_clock() + (wait_ms > 0 ? wait_ms * INT64_C(1000) : TICK);
    return offer < 0 ? -1 : self->source_exhausted ? ask_for_added(self) : 0;
}

/* While a task's end is in doubt, a stop may be on its way. */
static bool may_start(const struct runner *self)
{
    return self->resources.vacant.cores > 0 && !self->stopping && !self->draining &&
           !self->owes_slot && self->unjudged == 0 &&
           (self->suspects == 0 || self->running - self->lenders < self->crowd);
}

/* Earlier bundles come first. One that lacks cores holds back all after it, or a wide task would
 * wait for as long as narrow ones keep coming. */
static int fill_cores(struct runner *self)
{
    uint32_t held_up = 0;
    for (struct bundle *bundle = self->first, *next; may_start(self); bundle = next) {
        if (!bundle) {
            int given = held_up > self->setup->lookahead ? 0 : ask_source(self);
            if (given <= 0)
                return given;
            bundle = self->last;
        }
        next = bundle->next;
        int hindrance = advance(self, bundle);
        if (hindrance < 0 || finish_if_settled(self, bundle) < 0)
            return -1;
        if (hindrance == LACKS_CORES)
            break;
        held_up += hindrance == LACKS_DEVICES;
    }
    return 0;
}

/* Ending tasks. */

static int conclude(struct runner *self, struct slot *slot)
{
    struct bundle *bundle = slot->bundle;
    const struct bundle_task *task = &bundle->tasks[slot->place];
    const struct exec_settings *settings = &self->setup->settings;
    struct result *result = &slot->result;
    slot->has_ended = false;
    self->unjudged--;
    int grows = attempt_judge(self, slot) < 0 ? -1 : attempt_may_grow(self, slot);
    if (grows < 0)
        return -1;
    double tries =
        sheaf_task_number(bundle->flow, task->task, SHEAF_TASK_TRIES, settings->retries + 1.0);
    if (grows || (result->state == SHEAF_FAILED && !slot->is_withdrawn && ++slot->failures < tries))
        result->state = SHEAF_PENDING;
    if (attempt_record_end(self, slot) < 0)
        return -1;
    if (result->state == SHEAF_PENDING && !self->stopping && !grows)
        return refresher_doubt(&self->refresher) < 0 ? -1 : attempt_start(self, slot);

    bundle->busy_cores -= slot->need.cores;
    loans_settle(self, slot);
    resources_return(self->ctx, &self->resources, slot->shepherd.number, &slot->need);
    slot->bundle = NULL;
    self->running--;
    self->suspects -= task->suspicion > 0;
    if (result->state == SHEAF_FAILED && !slot->is_withdrawn && note_failure(self, bundle) < 0)
        return -1;
    if (result->state == SHEAF_PENDING)
        return grows ? ready_return(self->ctx, &bundle->ready, slot->place) : 0;
    if (bundle_settle(self->ctx, bundle, slot->place, result) < 0)
        return -1;
    return finish_if_settled(self, bundle);
}

/* Takes in a stop or a warning that came with a task's end. */
static void hear_signals(struct runner *self)
{
    if (poll(&(struct pollfd){self->setup->stop_fd, POLLIN, 0}, 1, 0) > 0)
        hear_stop(self);
    if (!self->setup->warning_signal)
        return;
    sigset_t warning;
    sigemptyset(&warning);
    sigaddset(&warning, self->setup->warning_signal);
    if (sigtimedwait(&warning, NULL, &(struct timespec){0}) > 0)
        self->warned_until = steady_clock() + WARNING_LAG;
}

/* A scheduler signals every process of a job, in no set order. So a task may end before the runner
 * hears why. Returns until when that may still come, or 0. */
static int64_t end_of_doubt(const struct runner *self, const struct slot *slot)
{
    if (slot->outcome.timed_out || slot->is_withdrawn)
        return 0;
    bool shares_signals = self->setup->shares_signals;
    int64_t lag = 0;
    if (slot->outcome.stopped || (shares_signals && attempt_was_terminated(slot)))
        lag = SIGNAL_LAG;
    else if (shares_signals && attempt_was_killed(slot))
        lag = slot->shepherd.pid ? KILL_LAG : JOB_KILL_LAG;
    return MAX(self->warned_until, lag ? steady_clock() + lag : 0);
}

static bool can_be_judged(const struct runner *self, const struct slot *slot)
{
    return slot->has_ended && (!slot->judge_at || attempt_was_interrupted(self, slot) ||
                               steady_clock() >= slot->judge_at);
}

static int task_ended(struct runner *self, struct slot *slot)
{
    if (attempt_receive(self, slot) < 0)
        return -1;
    if (self->setup->shares_signals || attempt_was_terminated(slot))
        hear_signals(self);
    slot->has_ended = true;
    slot->judge_at = end_of_doubt(self, slot);
    self->unjudged++;
    return can_be_judged(self, slot) ? conclude(self, slot) : 0;
}

static int conclude_doubtful(struct runner *self)
{
    for (uint32_t i = 0; self->unjudged > 0 && i < self->resources.slots; i++)
        if (can_be_judged(self, &self->slots[i]) && conclude(self, &self->slots[i]) < 0)
            return -1;
    return 0;
}

/* The step. */

static int handle_event(struct runner *self, uint32_t event)
{
    if (event == STOP_EVENT) {
        hear_stop(self);
        return 0;
    }
    if (event == WAKE_EVENT) {
        self->was_woken = true;
        return 0;
    }
    struct slot *slot = &self->slots[event / CHANNELS];
    enum channel channel = event % CHANNELS;
    bool has_task = slot->bundle && !slot->has_ended;
    if (channel == CHANNEL_SOCKET && has_task)
        return task_ended(self, slot);
    if (channel == CHANNEL_SOCKET) { /* an idle shepherd speaks only by dying */
        shepherd_close_output(&slot->shepherd);
        return shepherd_end(&slot->shepherd);
    }
    if (!has_task) {
        capture_discard(&slot->shepherd, channel);
        return 0;
    }
    if (capture_read(&slot->capture, &slot->shepherd, channel, journal_of(self, slot->bundle)) < 0)
        return -1;
    return attempt_record_output(self, slot);
}

static int await_events(struct runner *self, int64_t until)
{
    int64_t now = steady_clock();
    until = MIN(until, MIN(self->tick_at, self->added_due));
    if (self->deadline && !self->stopping)
        until = MIN(until, self->deadline);
    if (self->start_at > now)
        until = MIN(until, self->start_at);
    if (self->ask_at > now)
        until = MIN(until, self->ask_at);
    int wait_ms = until > now ? (int)((until - now + 999) / 1000) : 0;
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(self->shepherds.epoll, events, EVENTS_AT_ONCE, wait_ms);
    if (count < 0 && errno != EINTR)
        return sheaf_fail_system(self->ctx, errno, "cannot wait for tasks");
    for (int i = 0; i < count; i++)
        if (handle_event(self, events[i].data.u32) < 0)
            return -1;
    return 0;
}

/* A scheduler's clock stands still while it has a job suspended. All that shows here is a long gap
 * that ends with its signal to go on. */
static void allow_for_suspension(struct runner *self, int64_t now)
{
    if (!self->deadline || !self->tick_at || now - self->tick_at < LONG_GAP)
        return;
    hear_signals(self);
    if (self->warned_until > now)
        self->deadline += now - self->tick_at;
}

/* A runner that is killed records no end, and what it was running counts until its last record. So
 * it records a running attempt again, each second at first and ever more rarely. */
static int give_sign_of_life(struct runner *self, int64_t now)
{
    if (now < self->sign_at)
        return 0;
    for (struct slot *slot = self->slots; slot < self->slots + self->resources.slots; slot++) {
        if (!slot->bundle || slot->has_ended || now - slot->began < SHEAF_SECOND)
            continue;
        self->sign_at = now + MAX(SHEAF_SECOND, (now - self->born_at) / SIGNS_PER_AGE);
        slot->result.wall = now - slot->began;
        return journal_record(journal_of(self, slot->bundle),
                              slot->bundle->tasks[slot->place].number, &slot->result);
    }
    return 0;
}

static int tick(struct runner *self)
{
    int64_t now = steady_clock();
    allow_for_suspension(self, now);
    if (self->deadline && now >= self->deadline)
        stop(self, RUNNER_OUT_OF_TIME);
    if (now < self->tick_at)
        return 0;
    self->tick_at = now + TICK;
    for (struct slot *slot = self->slots; slot < self->slots + self->resources.slots; slot++) {
        if (!slot->bundle)
            continue;
        if (capture_store(&slot->capture, journal_of(self, slot->bundle)) < 0 ||
            attempt_record_output(self, slot) < 0)
            return -1;
    }
    return give_sign_of_life(self, now);
}

static enum runner_state state_of(const struct runner *self)
{
    if (self->running > 0)
        return RUNNER_BUSY;
    if (self->stopping)
        return self->stopping;
    if (self->draining)
        return RUNNER_OUT_OF_TIME;
    return self->source_exhausted && !self->first ? RUNNER_FINISHED : RUNNER_BUSY;
}

static int tick_added(struct runner *self)
{
    const struct added_source *added = &self->setup->added;
    bool was_woken = self->was_woken;
    self->was_woken = self->owes_slot = false;
    return added->tick(added->state, self, was_woken, &self->added_due);
}

int runner_step(struct runner *runner, int64_t until)
{
    runner->shepherds.token = journal_token(runner->setup->journal);
    if (state_of(runner) != RUNNER_BUSY)
        return (int)state_of(runner);
    if (await_events(runner, until) < 0 || tick(runner) < 0 || conclude_doubtful(runner) < 0 ||
        tick_added(runner) < 0 || fill_cores(runner) < 0 ||
        journal_flush(runner->setup->journal) < 0)
        return -1;
    return (int)state_of(runner);
}

int runner_descriptor(const struct runner *runner)
{
    return runner->shepherds.epoll;
}

static int watch(struct runner *self, int fd, uint32_t event)
{
    if (epoll_ctl(self->shepherds.epoll, EPOLL_CTL_ADD, fd,
                  &(struct epoll_event){EPOLLIN, {.u32 = event}}) < 0)
        return sheaf_fail_system(self->ctx, errno, "cannot wait for tasks");
    return 0;
}

int runner_watch(struct runner *runner, int fd)
{
    return watch(runner, fd, WAKE_EVENT);
}

static int prepare(struct runner *self)
{
    const struct runner_setup *setup = self->setup;
    if (shepherds_init(&self->shepherds, self->ctx, &setup->settings, setup->environment) < 0 ||
        order_prepare(self) < 0 || resources_init(&self->resources, setup) < 0 ||
        SHEAF_RESERVE(self->ctx, self->slots, self->slot_capacity,
                      (size_t)self->resources.slots + 1) < 0)
        return -1;
    for (uint32_t i = 0; i < self->resources.slots; i++)
        self->slots[i] = vacant_slot(self, i);
    return watch(self, setup->stop_fd, STOP_EVENT);
}

struct runner *runner_new(const struct runner_setup *setup)
{
    struct runner *self = sheaf_alloc(setup->ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (struct runner){.setup = setup,
                            .ctx = setup->ctx,
                            .deadline = setup->deadline,
                            .born_at = steady_clock(),
                            .refresher.ctx = setup->ctx,
                            .memory_kills = count_memory_kills()};
    if (prepare(self) == 0)
        return self;
    runner_close(self);
    return NULL;
}

int runner_close(struct runner *runner)
{
    if (!runner)
        return 0;
    uint32_t slots = runner->slots ? runner->resources.slots : 0;
    /* All are told first, so that they go side by side. */
    for (uint32_t i = 0; i < slots; i++)
        shepherd_dismiss(&runner->slots[i].shepherd);
    int result = 0;
    for (uint32_t i = 0; i < slots; i++) {
        struct slot *slot = &runner->slots[i];
        shepherd_close_output(&slot->shepherd);
        if (shepherd_end(&slot->shepherd) < 0)
            result = -1;
        attempt_join_feeder(runner, slot);
        free(slot->capture.buffer);
        free(slot->stamps);
    }
    while (runner->first)
        drop(runner, runner->first);
    shepherds_free(&runner->shepherds);
    refresher_free(&runner->refresher);
    resources_free(&runner->resources);
    sheaf_text_free(&runner->core_variables);
    sheaf_text_free(&runner->strings);
    free(runner->list_prefix);
    free(runner->slots);
    free(runner);
    return result;
}

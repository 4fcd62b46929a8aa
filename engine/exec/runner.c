/* The runner's loop: fill the free cores, wait, and record what has ended. */
#include "core/base/system.h"
#include "core/host/host.h"
#include "engine/exec/state.h"
#include "engine/settings/settings.h"
#include <errno.h>
#include <sheaf/cost.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { TICK = MICROSECONDS / 5, EVENTS_AT_ONCE = 64 };
#define STOP_EVENT UINT32_MAX

static void stop(struct runner *self, enum runner_end reason)
{
    if (self->stopping)
        return;
    self->stopping = true;
    self->end = reason;
    for (uint32_t i = 0; i < self->slot_count; i++)
        if (self->slots[i].job)
            link_stop(&self->slots[i]);
    if (self->setup.stop_fd >= 0)
        epoll_ctl(self->epoll, EPOLL_CTL_DEL, self->setup.stop_fd, NULL);
}

/* Returns 1 if that finished the job, which has then been freed. */
static int settle(struct runner *self, struct held_job *job, uint32_t task)
{
    if (job_settle(self, job, task) < 0)
        return -1;
    if (job->unsettled)
        return 0;
    uint32_t finished = job->job;
    job_drop(self, job);
    self->ask_at = 0;
    const struct job_source *source = &self->setup.source;
    if (!source->in_memory && journal_flush(self->setup.journal) < 0)
        return -1;
    return source->finished(source->state, finished) < 0 ? -1 : 1;
}

static bool outlasts_deadline(const struct runner *self, uint32_t task)
{
    double runtime = sheaf_task_number(self->flow, task, SHEAF_TASK_RUNTIME, 0);
    return self->setup.deadline && self->has_started &&
           steady_clock() + sheaf_microseconds(runtime) > self->setup.deadline;
}

static bool should_run(const struct runner *self, struct held_job *job, uint32_t task)
{
    enum task_state state = self->setup.run->results[task].state;
    if (state == TASK_DONE || state == TASK_FAILED)
        return false;
    if (job->cleared != task)
        job->cleared = run_parents_done(self->setup.run, task, &job->basis) ? task : SHEAF_NONE;
    return job->cleared == task;
}

/* What keeps a job from starting anything more. */
enum hindrance { ITS_OWN_TASKS, LACKS_CORES, LACKS_DEVICES };

/* Starts as many of a job's tasks as it can, and passes over those that need not or cannot run.
 * Returns a hindrance or -1. The job may have been freed. */
static int advance(struct runner *self, struct held_job *job)
{
    SHEAF_AUTOTEXT struct sheaf_text reason = {0};
    for (uint32_t task; !self->stopping && job->busy_cores < self->setup.job_cores &&
                        (task = job_peek(self, job)) != SHEAF_NONE;) {
        struct need need = need_of(self, task);
        bool runs = should_run(self, job, task);
        sheaf_text_clear(&reason);
        if (runs && can_never_fit(self, &need, &reason)) {
            if (!sheaf_text_get(self->ctx, &reason) ||
                journal_refuse(self->setup.journal, task, reason.data) < 0)
                return -1;
            if (self->fail_fast)
                stop(self, RUNNER_FAILED_FAST);
            runs = false;
        }
        if (!runs) {
            job_take(job);
            int finished = settle(self, job, task);
            if (finished)
                return finished < 0 ? -1 : ITS_OWN_TASKS;
            continue;
        }
        if (job->busy_cores && job->busy_cores + need.cores > self->setup.job_cores)
            break;
        if (need.gpus > self->free_gpus || need.memory > self->free_memory)
            return LACKS_DEVICES;
        if (need.cores > self->free_cores || (self->draining = outlasts_deadline(self, task)))
            return LACKS_CORES;
        job_take(job);
        struct slot *slot = slot_acquire(self, job, &need);
        slot->task = task;
        slot->failures = 0;
        slot->result.basis = job->basis;
        if (attempt_start(self, slot) < 0)
            return -1;
    }
    return ITS_OWN_TASKS;
}

/* Returns 1 if the source gave a job. */
static int ask_source(struct runner *self)
{
    const struct job_source *source = &self->setup.source;
    if (self->source_exhausted || (self->ask_at && steady_clock() < self->ask_at))
        return 0;
    uint32_t job;
    int wait_ms = 0, offer = source->next(source->state, &job, &wait_ms);
    if (offer == JOB_GIVEN)
        return job_hold(self, job) < 0 ? -1 : 1;
    self->source_exhausted = offer == JOB_NEVER;
    self->ask_at = steady_clock() + (wait_ms > 0 ? wait_ms * INT64_C(1000) : TICK);
    return offer < 0 ? -1 : 0;
}

/* Earlier jobs come first. One that lacks cores holds back all after it, or a wide task would wait
 * for as long as narrow ones keep coming. */
static int fill_cores(struct runner *self)
{
    uint32_t held_up = 0;
    for (struct held_job *job = self->first_job, *next;
         self->free_cores && !self->stopping && !self->draining; job = next) {
        if (!job) {
            int given = held_up > self->setup.lookahead ? 0 : ask_source(self);
            if (given <= 0)
                return given;
            job = self->last_job;
        }
        next = job->next;
        int hindrance = advance(self, job);
        if (hindrance < 0 || hindrance == LACKS_CORES)
            return hindrance < 0 ? -1 : 0;
        held_up += hindrance == LACKS_DEVICES;
    }
    return 0;
}

static int task_ended(struct runner *self, struct slot *slot)
{
    struct result *result = &slot->result;
    if (attempt_conclude(self, slot) < 0)
        return -1;
    if (result->ending == ENDING_INTERRUPTED)
        stop(self, RUNNER_STOPPED);
    double tries = sheaf_task_number(self->flow, slot->task, SHEAF_TASK_TRIES, self->retries + 1.0);
    if (result->state == TASK_FAILED && ++slot->failures < tries)
        result->state = TASK_PENDING;
    if (journal_record(self->setup.journal, slot->task, result) < 0)
        return -1;
    if (result->state == TASK_PENDING && !self->stopping)
        return attempt_start(self, slot);

    struct held_job *job = slot->job;
    slot_release(self, slot);
    if (result->state == TASK_FAILED && self->fail_fast)
        stop(self, RUNNER_FAILED_FAST);
    return result->state != TASK_PENDING && settle(self, job, slot->task) < 0 ? -1 : 0;
}

static int handle_event(struct runner *self, uint32_t event)
{
    if (event == STOP_EVENT) {
        stop(self, RUNNER_STOPPED);
        return 0;
    }
    struct slot *slot = &self->slots[event / CHANNELS];
    if (event % CHANNELS != CHANNEL_SOCKET)
        return capture_read(self, slot, event % CHANNELS);
    if (slot->job)
        return task_ended(self, slot);
    /* An idle shepherd speaks only by dying. */
    link_close_output(self, slot);
    return link_end(self, slot);
}

static int tick(struct runner *self)
{
    for (uint32_t i = 0; i < self->slot_count; i++)
        if (capture_tick(self, &self->slots[i]) < 0)
            return -1;
    int verdict = self->setup.tick ? self->setup.tick(self->setup.tick_data) : 0;
    if (verdict > 0)
        stop(self, RUNNER_STOPPED);
    return verdict < 0 ? -1 : 0;
}

static int await_events(struct runner *self, int64_t until)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    int64_t now = steady_clock();
    if (self->setup.deadline && !self->stopping && self->setup.deadline < until)
        until = self->setup.deadline;
    if (self->ask_at > now && self->ask_at < until)
        until = self->ask_at;
    if (journal_flush(self->setup.journal) < 0)
        return -1;
    int wait_ms = until > now ? (int)((until - now + 999) / 1000) : 0;
    int count = epoll_wait(self->epoll, events, EVENTS_AT_ONCE, wait_ms);
    if (count < 0 && errno != EINTR)
        return sheaf_fail_system(self->ctx, errno, "cannot wait for tasks");
    for (int i = 0; i < count; i++)
        if (handle_event(self, events[i].data.u32) < 0)
            return -1;
    return 0;
}

static int run_loop(struct runner *self)
{
    /* A stop that is already pending comes before the first task. */
    if (await_events(self, 0) < 0)
        return -1;
    for (int64_t tick_at = steady_clock() + TICK;;) {
        int64_t now = steady_clock();
        if (self->setup.deadline && now >= self->setup.deadline)
            stop(self, RUNNER_OUT_OF_TIME);
        if (now >= tick_at) {
            tick_at = now + TICK;
            if (tick(self) < 0)
                return -1;
        }
        if (fill_cores(self) < 0)
            return -1;
        if (self->running == 0 && self->draining)
            stop(self, RUNNER_OUT_OF_TIME);
        if (self->running == 0 && (self->stopping || (self->source_exhausted && !self->first_job)))
            return journal_flush(self->setup.journal);
        if (await_events(self, tick_at) < 0)
            return -1;
    }
}

static int prepare(struct runner *self)
{
    const struct sheaf_ctx *run = settings(self->ctx, SECTION_RUN);
    self->retries = (uint32_t)sheaf_option_integer(run, "retries");
    self->timeout = sheaf_microseconds(sheaf_option_real(run, "timeout"));
    self->fail_fast = sheaf_option_bool(run, "fail_fast");
    self->sets_threads = !getenv("OMP_NUM_THREADS");
    self->memory_kills = count_memory_kills();
    if (self->setup.job_cores == 0)
        self->setup.job_cores = 1;
    struct epoll_event stop_event = {EPOLLIN, {.u32 = STOP_EVENT}};
    if ((self->epoll = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        (self->setup.stop_fd >= 0 &&
         epoll_ctl(self->epoll, EPOLL_CTL_ADD, self->setup.stop_fd, &stop_event) < 0)) {
        sheaf_fail_system(self->ctx, errno, "cannot wait for tasks");
        return -1;
    }
    if (sheaf_edge_count(self->flow) &&
        (!(self->place = sheaf_alloc(self->ctx, self->flow->count, sizeof *self->place)) ||
         !(self->waiting = sheaf_alloc(self->ctx, self->flow->count, sizeof *self->waiting))))
        return -1;
    return choose_shell(self) < 0 ? -1 : resources_init(self);
}

static int clean_up(struct runner *self)
{
    int result = 0;
    /* All are told first, so that they go side by side. */
    for (uint32_t i = 0; i < self->slot_count; i++)
        close_fd(&self->slots[i].fds[CHANNEL_SOCKET]);
    for (struct slot *slot = self->slots; slot && slot < self->slots + self->slot_count; slot++) {
        link_close_output(self, slot);
        if (link_end(self, slot) < 0)
            result = -1;
        attempt_join_feeder(self, slot);
        free(slot->buffer);
    }
    while (self->first_job)
        job_drop(self, self->first_job);
    close_fd(&self->epoll);
    sheaf_text_free(&self->strings);
    sheaf_text_free(&self->shell_words);
    free(self->shepherd_arguments);
    free(self->slots);
    free(self->free_slots.entries);
    free(self->gpu_names);
    free(self->gpu_holder);
    free(self->place);
    free(self->waiting);
    return result;
}

int runner_run(const struct runner_setup *setup)
{
    struct runner self = {.setup = *setup, .ctx = setup->run->ctx, .flow = setup->run->flow};
    int result = prepare(&self) < 0 ? -1 : run_loop(&self);
    return clean_up(&self) < 0 || result < 0 ? -1 : (int)self.end;
}

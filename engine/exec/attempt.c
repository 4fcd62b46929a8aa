/* One attempt at a task: starting it, and what its end means. */
#include "core/kinds/split/split.h"
#include "engine/exec/state.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/output.h"
#include "engine/rundir/process.h"
#include "engine/rundir/stamp.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_SIGNAL_BASE = 128 };

/* Writes a split into a task's stdin. */
struct feeder {
    pthread_t thread;
    struct isolated context;
    const struct sheaf_split *split;
    int fd;
};

static struct bundle_task *task_of(const struct slot *slot)
{
    return &slot->bundle->tasks[slot->place];
}

struct journal *journal_of(const struct runner *self, const struct bundle *bundle)
{
    return bundle->journal ? bundle->journal : self->setup->journal;
}

static void *feed(void *data)
{
    struct feeder *feeder = data;
    split_feed(&feeder->context.ctx, feeder->split, feeder->fd);
    close_fd(&feeder->fd);
    return NULL;
}

static int start_feeder(struct runner *self, struct slot *slot, const struct sheaf_split *split,
                        int *input)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return sheaf_fail_system(self->ctx, errno, "cannot feed a task");
    *input = ends[0];
    struct feeder *feeder = sheaf_alloc(self->ctx, 1, sizeof *feeder);
    int error = ENOMEM;
    if (feeder) {
        context_isolate(&feeder->context, self->ctx);
        feeder->split = split;
        feeder->fd = ends[1];
        error = start_thread(&feeder->thread, feed, feeder);
    }
    if (error == 0) {
        slot->feeder = feeder;
        return 0;
    }
    close(ends[1]);
    free(feeder);
    return sheaf_fail_system(self->ctx, error, "cannot feed a task");
}

int attempt_join_feeder(struct runner *self, struct slot *slot)
{
    SHEAF_AUTOFREE struct feeder *feeder = slot->feeder;
    if (!feeder)
        return 0;
    slot->feeder = NULL;
    pthread_join(feeder->thread, NULL);
    const struct sheaf_ctx *ctx = &feeder->context.ctx;
    if (!sheaf_fault(ctx))
        return 0;
    if (journal_add_remark(journal_of(self, slot->bundle), sheaf_error(ctx),
                           &slot->capture.last_chunk) < 0)
        return -1;
    return 1;
}

int attempt_start(struct runner *self, struct slot *slot)
{
    struct journal *journal = journal_of(self, slot->bundle);
    struct bundle_task *task = task_of(slot);
    if ((slot->bundle->follows_others || slot->failures > 0) &&
        refresher_prepare(&self->refresher, slot->bundle->directory, slot->bundle->flow,
                          task->task) < 0)
        return -1;
    slot->began = steady_clock();
    slot->capture.last_chunk = 0;
    slot->result = (struct result){.start = wall_clock(),
                                   .basis = task->basis,
                                   .attempt = ++task->attempts,
                                   .slot = (uint16_t)slot->shepherd.number,
                                   .state = SHEAF_RUNNING};
    self->has_started = true;
    /* This flush also puts the parents' ends on record before their child starts. */
    if (order_compose(self, slot) < 0 || journal_record(journal, task->number, &slot->result) < 0 ||
        journal_flush(journal) < 0)
        return -1;
    const struct sheaf_split *split = sheaf_task_split(slot->bundle->flow, task->task);
    AUTOCLOSE_FD int input = -1;
    if (split && split_feeds(split) && start_feeder(self, slot, split, &input) < 0)
        return -1;
    double own = sheaf_task_number(slot->bundle->flow, task->task, SHEAF_TASK_TIMEOUT, -1);
    int64_t timeout = own < 0 ? self->setup->settings.timeout : sheaf_microseconds(own);
    return shepherd_start_task(
        &slot->shepherd, &self->strings,
        (struct order){.timeout = timeout, .files = self->files, .umask = slot->bundle->umask},
        input);
}

/* A reader finds chunks that closely follow the one recorded. Ever rarer records in between keep
 * the runtime of an attempt that is lost within a quarter of the truth. */
int attempt_record_output(struct runner *self, struct slot *slot)
{
    uint64_t recorded = slot->result.output, last = slot->capture.last_chunk;
    if (recorded == last)
        return 0;
    int64_t wall = steady_clock() - slot->began;
    if (recorded && last - recorded <= UNRECORDED_SPAN &&
        wall < slot->result.wall + slot->result.wall / 4 + SHEAF_SECOND)
        return 0;
    slot->result.output = last;
    slot->result.wall = wall;
    return journal_record(journal_of(self, slot->bundle), task_of(slot)->number, &slot->result);
}

int attempt_receive(struct runner *self, struct slot *slot)
{
    struct outcome *outcome = &slot->outcome;
    bool is_alive = shepherd_receive(&slot->shepherd, outcome, sizeof *outcome);
    if (is_alive && outcome->stamps > 0) {
        if (SHEAF_RESERVE(self->ctx, slot->stamps, slot->stamp_capacity,
                          (size_t)outcome->stamps + 1) < 0)
            return -1;
        is_alive = shepherd_receive(&slot->shepherd, slot->stamps + 1,
                                    outcome->stamps * sizeof *slot->stamps);
    }
    if (!is_alive) {
        *outcome = (struct outcome){
            .wall = steady_clock() - slot->began, .status = SIGKILL, .strays = true};
        if (shepherd_end(&slot->shepherd) < 0)
            return -1;
    }
    if (outcome->error)
        return sheaf_fail_system(self->ctx, outcome->error, "cannot start task \"%s\"",
                                 sheaf_task_id(slot->bundle->flow, task_of(slot)->task));
    if (capture_finish(&slot->capture, &slot->shepherd, journal_of(self, slot->bundle)) < 0)
        return -1;
    if (outcome->strays)
        shepherd_close_output(&slot->shepherd);
    return 0;
}

uint64_t count_memory_kills(void)
{
    static const char label[] = "\noom_kill ";
    SHEAF_AUTOTEXT struct sheaf_text counters = {0};
    const char *line =
        read_file("/proc/vmstat", &counters) == 0 ? strstr(counters.data, label) : NULL;
    return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

/* Whether the task, or the last command of its shell, died of this signal. */
static bool died_of(const struct outcome *outcome, int signal)
{
    if (WIFEXITED(outcome->status))
        return WEXITSTATUS(outcome->status) == SHELL_SIGNAL_BASE + signal;
    return WTERMSIG(outcome->status) == signal;
}

/* Grid Engine and LSF warn with the user's signals, which few tasks survive. */
bool attempt_was_terminated(const struct slot *slot)
{
    const struct outcome *outcome = &slot->outcome;
    return outcome->stopped || died_of(outcome, SIGTERM) || died_of(outcome, SIGUSR1) ||
           died_of(outcome, SIGUSR2);
}

bool attempt_was_killed(const struct slot *slot)
{
    return died_of(&slot->outcome, SIGKILL);
}

bool attempt_was_interrupted(const struct runner *self, const struct slot *slot)
{
    if (slot->outcome.timed_out)
        return false;
    /* A shell whose child was signalled first goes on, and may well exit with 0. */
    if (self->setup->shares_signals && self->told_to_stop)
        return true;
    return self->stopping && attempt_was_terminated(slot);
}

/* Tells a SIGKILL for lack of memory from any other. Each that the kernel counts explains one. */
static void explain_kill(struct runner *self, struct slot *slot)
{
    if (count_memory_kills() > self->memory_kills) {
        self->memory_kills++;
        slot->result.ending = SHEAF_ENDING_MEMORY;
        return;
    }
    /* A scheduler that polls for memory does its own killing. */
    int64_t allowed = slot->need.by_default ? self->setup->memory : slot->need.memory;
    if (allowed && slot->outcome.peak_kib * 1024 >= allowed / 10 * 9)
        slot->result.ending = SHEAF_ENDING_MEMORY;
}

int attempt_judge(struct runner *self, struct slot *slot)
{
    int starved = attempt_join_feeder(self, slot);
    const struct outcome *outcome = &slot->outcome;
    struct result *result = &slot->result;
    bool exited = WIFEXITED(outcome->status);
    result->output = slot->capture.last_chunk;
    result->wall = outcome->wall;
    result->cpu = outcome->cpu;
    result->peak_kib = outcome->peak_kib < UINT32_MAX ? (uint32_t)outcome->peak_kib : UINT32_MAX;
    result->ending = exited ? SHEAF_ENDING_EXIT : SHEAF_ENDING_SIGNAL;
    result->status = (uint8_t)(exited ? WEXITSTATUS(outcome->status) : WTERMSIG(outcome->status));
    result->state = SHEAF_FAILED;

    if (slot->is_withdrawn && outcome->stopped) {
        result->ending = SHEAF_ENDING_CANCELLED;
    } else if (attempt_was_interrupted(self, slot)) {
        result->state = SHEAF_PENDING;
        result->ending = SHEAF_ENDING_INTERRUPTED;
    } else if (starved || outcome->unprepared) {
        /* A task that was given only part of its input has not done its work. */
        result->ending = SHEAF_ENDING_UNRUNNABLE;
    } else if (outcome->timed_out) {
        result->ending = SHEAF_ENDING_TIMEOUT;
    } else if (outcome->stopped) {
        result->ending = SHEAF_ENDING_SIGNAL;
        result->status = SIGTERM;
    } else if (outcome->incomplete) {
        result->ending = SHEAF_ENDING_INCOMPLETE;
    } else if (outcome->status == 0) {
        result->state = SHEAF_DONE;
    } else if (attempt_was_killed(slot)) {
        explain_kill(self, slot);
    }
    return starved < 0 ? -1 : 0;
}

int attempt_record_end(struct runner *self, struct slot *slot)
{
    struct journal *journal = journal_of(self, slot->bundle);
    if (slot->result.state == SHEAF_DONE && slot->outcome.stamps > 0) {
        slot->stamps[0] = stamp_of_list(slot->bundle->flow, task_of(slot)->task);
        if (journal_add_stamps(journal, &slot->result, slot->stamps,
                               (size_t)slot->outcome.stamps + 1) < 0)
            return -1;
    }
    return journal_record(journal, task_of(slot)->number, &slot->result);
}

int attempt_may_grow(struct runner *self, struct slot *slot)
{
    const struct runner_setup *setup = self->setup;
    struct bundle_task *task = task_of(slot);
    struct result *result = &slot->result;
    if (!setup->grows || slot->bundle->journal || result->ending != SHEAF_ENDING_MEMORY)
        return 0;
    /* The peak is of one process only, so all that is sure is that what it had was too little. */
    result->peak_kib = MAX(result->peak_kib, kibibytes(slot->need.memory));
    task->kills = (uint8_t)MIN(task->kills + 1, UINT8_MAX);
    int64_t starved = result->peak_kib * INT64_C(1024);
    int64_t grown =
        grown_memory(&setup->settings.need, &setup->offer, slot->bundle->flow, task->task,
                     (struct kill){starved, task->starved_kib * INT64_C(1024), task->kills});
    if (grown > 0)
        task->starved_kib = result->peak_kib;
    SHEAF_AUTOTEXT struct sheaf_text remark = {0};
    explain_growth(starved, grown, &remark);
    if (!sheaf_text_get(self->ctx, &remark) ||
        journal_add_remark(journal_of(self, slot->bundle), remark.data, &result->output) < 0)
        return -1;
    return grown > 0;
}

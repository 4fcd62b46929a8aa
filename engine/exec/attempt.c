/* One attempt at a task: what it is started with, and what its end means. */
#include "core/kinds/split/split.h"
#include "engine/exec/state.h"
#include "engine/rundir/disk.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long a signal that reached a task may take to reach the runner too. */
enum { SIGNAL_LAG_MS = 500, SHELL_SIGNAL_BASE = 128 };

static void add_string(struct sheaf_text *strings, const char *prefix, const char *text)
{
    sheaf_text_add(strings, prefix);
    sheaf_text_add_bytes(strings, text ? text : "", text ? strlen(text) + 1 : 1);
}

static int compose_order(struct runner *self, const struct slot *slot)
{
    static const enum sheaf_text_field fields[] = {SHEAF_TASK_STDIN, SHEAF_TASK_STDOUT,
                                                   SHEAF_TASK_STDERR, SHEAF_TASK_COMMAND};
    const struct sheaf_workflow *flow = self->flow;
    struct sheaf_text *strings = &self->strings;
    struct sheaf_shown cores = sheaf_show_integer(slot->need.cores);
    sheaf_text_clear(strings);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_string(strings, "", sheaf_task_text(flow, slot->task, fields[i]));
    add_string(strings, "SHEAF_TASK_ID=", sheaf_task_id(flow, slot->task));
    add_string(strings, "SHEAF_SLOT=", sheaf_show_integer(slot->number).text);
    add_string(strings, "SHEAF_CORES=", cores.text);
    if (self->sets_threads)
        add_string(strings, "OMP_NUM_THREADS=", cores.text);
    /* Once any task states its GPUs, the others must keep off them. */
    if (flow->number[SHEAF_TASK_GPUS]) {
        sheaf_text_add(strings, "CUDA_VISIBLE_DEVICES=");
        slot_list_gpus(self, slot, strings);
        add_string(strings, "", NULL);
    }
    struct sheaf_span variables = sheaf_task_list(flow, slot->task, SHEAF_TASK_ENV);
    for (uint32_t i = 0; i < variables.count; i++)
        add_string(strings, "", sheaf_list_text(flow, SHEAF_TASK_ENV, variables.at[i]));
    return sheaf_text_get(self->ctx, strings) ? 0 : -1;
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
    struct feeder *feeder = sheaf_alloc(self->ctx, 1, sizeof *feeder);
    int error = !feeder || pipe2(ends, O_CLOEXEC) < 0 ? errno : 0;
    if (feeder && !error) {
        context_isolate(&feeder->context, self->ctx);
        feeder->split = split;
        feeder->fd = ends[1];
        *input = ends[0];
        if (!(error = pthread_create(&feeder->thread, NULL, feed, feeder))) {
            slot->feeder = feeder;
            return 0;
        }
        close(ends[1]);
    }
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
    return journal_add_remark(self->setup.journal, sheaf_error(ctx), &slot->result.output) < 0 ? -1
                                                                                               : 1;
}

int attempt_start(struct runner *self, struct slot *slot)
{
    struct journal *journal = self->setup.journal;
    slot->began = steady_clock();
    slot->result = (struct result){.start = wall_clock(),
                                   .basis = slot->result.basis,
                                   .attempt = self->setup.run->results[slot->task].attempt + 1,
                                   .slot = slot->number,
                                   .state = TASK_RUNNING};
    self->has_started = true;
    /* This flush also puts the parents' ends on record before their child starts. */
    if (compose_order(self, slot) < 0 || journal_record(journal, slot->task, &slot->result) < 0 ||
        journal_flush(journal) < 0)
        return -1;
    const struct sheaf_split *split = sheaf_task_split(self->flow, slot->task);
    AUTOCLOSE_FD int input = -1;
    if (split && split_feeds(split) && start_feeder(self, slot, split, &input) < 0)
        return -1;
    return link_start(self, slot, input);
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
static bool died_of(const struct result *result, int signal)
{
    return result->status ==
           (result->ending == ENDING_SIGNAL ? signal : SHELL_SIGNAL_BASE + signal);
}

static bool was_out_of_memory(struct runner *self, const struct slot *slot)
{
    if (!died_of(&slot->result, SIGKILL))
        return false;
    if (count_memory_kills() > self->memory_kills) {
        self->memory_kills++;
        return true;
    }
    /* A scheduler that polls for memory does its own killing. */
    int64_t allowed = slot->need.memory ? slot->need.memory : self->setup.memory;
    return allowed && slot->result.peak_kib * INT64_C(1024) >= allowed / 10 * 9;
}

/* At a time limit the scheduler signals every process of the job, in no set order. */
static bool stop_is_coming(const struct runner *self, bool signalled)
{
    struct pollfd stop = {self->setup.stop_fd, POLLIN, 0};
    return self->stopping || TEMP_FAILURE_RETRY(poll(&stop, 1, signalled ? SIGNAL_LAG_MS : 0)) > 0;
}

/* A shell whose child was signalled first goes on, and may well exit with 0. But Slurm sends
 * SIGCONT to all before it sends SIGTERM to any, and a worker keeps that signal pending. */
static bool job_is_being_ended(const struct runner *self)
{
    enum { WARNED_LAG_MS = 3000 };
    sigset_t warning;
    sigemptyset(&warning);
    sigaddset(&warning, SIGCONT);
    bool warned = sigtimedwait(&warning, NULL, &(struct timespec){0}) == SIGCONT;
    struct pollfd stop = {self->setup.stop_fd, POLLIN, 0};
    return TEMP_FAILURE_RETRY(poll(&stop, 1, warned ? WARNED_LAG_MS : 0)) > 0;
}

static void read_outcome(struct runner *self, struct slot *slot, const struct outcome *outcome)
{
    struct result *result = &slot->result;
    bool exited = WIFEXITED(outcome->status);
    result->wall = outcome->wall;
    result->cpu = outcome->cpu;
    result->peak_kib = outcome->peak_kib < UINT32_MAX ? (uint32_t)outcome->peak_kib : UINT32_MAX;
    result->ending = exited ? ENDING_EXIT : ENDING_SIGNAL;
    result->status = (uint8_t)(exited ? WEXITSTATUS(outcome->status) : WTERMSIG(outcome->status));
    result->state = TASK_FAILED;

    bool in_job = *self->setup.run->runners[result->runner].job != '\0';
    if (outcome->timed_out) {
        result->ending = ENDING_TIMEOUT;
    } else if ((in_job && job_is_being_ended(self)) ||
               ((outcome->stopped || died_of(result, SIGTERM)) &&
                stop_is_coming(self, outcome->stopped || in_job))) {
        result->state = TASK_PENDING;
        result->ending = ENDING_INTERRUPTED;
    } else if (outcome->stopped) {
        result->ending = ENDING_SIGNAL;
        result->status = SIGTERM;
    } else if (outcome->status == 0) {
        result->state = TASK_DONE;
    } else if (was_out_of_memory(self, slot)) {
        result->ending = ENDING_MEMORY;
    }
}

int attempt_conclude(struct runner *self, struct slot *slot)
{
    struct outcome outcome;
    if (!link_receive(slot, &outcome)) {
        outcome = (struct outcome){
            .wall = steady_clock() - slot->began, .status = SIGKILL, .strays = true};
        if (link_end(self, slot) < 0)
            return -1;
    }
    if (outcome.error)
        return sheaf_fail_system(self->ctx, outcome.error, "cannot start task \"%s\"",
                                 sheaf_task_id(self->flow, slot->task));
    if (capture_finish(self, slot) < 0)
        return -1;
    if (outcome.strays)
        link_close_output(self, slot);
    read_outcome(self, slot, &outcome);

    /* A task that was given only part of its input has not done its work. */
    int starved = attempt_join_feeder(self, slot);
    if (starved > 0 && slot->result.state != TASK_PENDING) {
        slot->result.state = TASK_FAILED;
        slot->result.ending = ENDING_UNRUNNABLE;
    }
    return starved < 0 ? -1 : 0;
}

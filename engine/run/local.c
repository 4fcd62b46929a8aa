/* The back end that runs a plan's tasks in this process. */
#include "core/base/system.h"
#include "engine/exec/runner.h"
#include "engine/run/state.h"
#include "engine/rundir/checkpoint.h"
#include <sys/param.h>

enum {
    LOOKAHEAD = 256, /* enough to keep the cores busy behind tasks that queue for a GPU or memory */
    OWNER_CHECK = SHEAF_SECOND / 5,
};

struct local {
    struct sheaf_run *handle;
    struct runner_setup setup;
    struct runner *runner;
    int64_t check_at, save_at;
    bool cancelled;
};

/* The runner first: it ends the tasks whose output the journal takes. */
static int shut_down(struct local *self)
{
    int result = runner_close(self->runner);
    if (journal_close(self->setup.journal) < 0)
        result = -1;
    self->runner = NULL;
    self->setup.journal = NULL;
    return result;
}

static void close_local(void *state)
{
    struct local *self = state;
    shut_down(self);
    queue_close(&self->setup.source);
    free(self);
}

static int begin(struct local *self)
{
    struct run *run = self->handle->run;
    self->save_at = steady_clock() + SHORTEST_SAVE_PERIOD;
    if (queue_open(run, &self->setup.source) < 0)
        return -1;
    self->setup.journal = journal_create(run, &(struct runner_record){.cores = self->setup.cores});
    return self->setup.journal ? 0 : -1;
}

static int conclude(struct local *self, enum runner_state end)
{
    struct sheaf_run *handle = self->handle;
    if (shut_down(self) < 0)
        return -1;
    if (owner_is_deposed(handle->ownership))
        return sheaf_fail_system(handle->ctx, 0, "%s was taken over or removed", handle->path);
    if (run_checkpoint(handle->run, NULL) < 0)
        return -1;
    if (end == RUNNER_FINISHED)
        return SHEAF_RUN_ENDED;
    if (end == RUNNER_FAILED_FAST)
        return SHEAF_RUN_FAILED_FAST;
    return self->cancelled ? SHEAF_RUN_CANCELLED : SHEAF_RUN_STOPPED;
}

/* The output that a snapshot points to must be on the disk before it. */
static int save_progress(struct local *self)
{
    if (journal_sync(self->setup.journal, NULL) < 0)
        return -1;
    self->save_at = run_save_progress(self->handle->run);
    return 0;
}

/* After a fault only the disk knows what is true, so the journal then stays for the next run. */
static int step_local(void *state, int64_t until)
{
    struct local *self = state;
    if (!self->setup.journal && begin(self) < 0)
        return -1;
    int64_t now = steady_clock();
    if (now >= self->check_at) {
        self->check_at = now + OWNER_CHECK;
        self->cancelled |= owner_must_stop(self->handle->ownership);
    }
    if (self->cancelled)
        runner_stop(self->runner);
    else if (now >= self->save_at && save_progress(self) < 0)
        return -1;
    int end = runner_step(self->runner, until);
    if (end < 0)
        return -1;
    return end == RUNNER_BUSY ? SHEAF_RUN_GOING : conclude(self, (enum runner_state)end);
}

int local_open(struct sheaf_run *handle, const struct planner *planner)
{
    struct local *self = sheaf_alloc(handle->ctx, 1, sizeof *self);
    if (!self)
        return -1;
    handle->backend = (struct backend){step_local, close_local, self, -1};
    const struct sheaf_goal *goal = &planner->goal;
    self->handle = handle;
    self->setup = (struct runner_setup){
        .ctx = handle->ctx,
        .settings = exec_settings(handle->ctx),
        .environment = executor_prepare(planner->executor),
        .most_tasks = handle->run->count,
        .cores = (uint32_t)MIN((uint64_t)goal->slots * goal->job_cores, UINT32_MAX),
        .job_cores = goal->job_cores,
        .memory = planner->site.memory,
        .gpus = planner->site.gpus,
        .lookahead = LOOKAHEAD,
        .stop_fd = handle->stop_fd,
    };
    if (!self->setup.environment || !(self->runner = runner_new(&self->setup)))
        return -1;
    handle->backend.descriptor = runner_descriptor(self->runner);
    return 0;
}

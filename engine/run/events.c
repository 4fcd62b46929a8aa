/* A run's loop: it steps the back end, and reports what came of that. */
#include "core/base/system.h"
#include "engine/exec/hook.h"
#include "engine/run/added/added.h"
#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct sheaf_run *handle_new(struct sheaf_ctx *ctx, char *path)
{
    struct sheaf_run *self = path ? sheaf_alloc(ctx, 1, sizeof *self) : NULL;
    if (!self) {
        free(path);
        return NULL;
    }
    self->ctx = ctx;
    self->path = path;
    self->printed_fd = -1;
    if ((self->stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) >= 0)
        return self;
    sheaf_fail_system(ctx, errno, "cannot open a run");
    sheaf_run_close(self);
    return NULL;
}

static void close_backend(struct sheaf_run *self)
{
    if (self->backend.state)
        self->backend.close(self->backend.state);
    self->backend = (struct backend){0};
}

void handle_release(struct sheaf_run *self, bool hands_over)
{
    bool was_owner = self->ownership;
    owner_release(self->ownership);
    self->ownership = NULL;
    if (!was_owner || !hands_over)
        return;
    struct isolated earlier;
    context_isolate(&earlier, self->ctx);
    if (sheaf_fault(self->ctx))
        context_adopt_failure(&earlier.ctx, self->ctx);
    added_hand_over(self->ctx, self->path, FROM_OUTSIDE);
    if (sheaf_fault(&earlier.ctx))
        context_adopt_failure(self->ctx, &earlier.ctx);
}

void sheaf_run_close(struct sheaf_run *run)
{
    if (!run)
        return;
    close_backend(run);
    owner_release(run->ownership);
    run_free(run->run);
    for (struct sheaf_workflow *flow = run->input; flow; flow = flow->base)
        flow->runs--;
    free(run->left_out);
    free(run->ended_before);
    sheaf_text_free(&run->charter.storage);
    sheaf_text_free(&run->old_charter);
    sheaf_workflow_free(run->input);
    close_fd(&run->stop_fd);
    close_fd(&run->printed_fd);
    sheaf_text_free(&run->troubles);
    sheaf_text_free(&run->worker_ids);
    free(run->executor_name);
    free(run->path);
    free(run);
}

void sheaf_run_stop(struct sheaf_run *run)
{
    int error = errno;
    run->stop_asked = true;
    eventfd_write(run->stop_fd, 1);
    errno = error;
}

void sheaf_run_suspend(struct sheaf_run *run, bool suspended)
{
    if (run->backend.suspend)
        run->backend.suspend(run->backend.state, suspended);
}

int sheaf_run_descriptor(const struct sheaf_run *run)
{
    return run->backend.state ? run->backend.descriptor : run->stop_fd;
}

static void step(struct sheaf_run *self, int64_t until)
{
    int outcome = self->backend.step(self->backend.state, until);
    if (outcome == SHEAF_RUN_GOING)
        return;
    bool was_local = self->backend.suspend, had_plan = !self->backend.only_follows;
    close_backend(self);
    if (outcome == SHEAF_RUN_ENDED && self->sampling && plan_stage(self, false) < 0)
        outcome = -1;
    if (outcome >= 0 && self->backend.state)
        return;
    close_backend(self);
    handle_release(self, outcome == SHEAF_RUN_ENDED);
    self->failed = outcome < 0;
    if (outcome >= 0)
        self->outcome = (enum sheaf_outcome)outcome;
    struct sheaf_counts counts = run_settle(self->run);
    if (was_local &&
        (outcome < 0 || outcome == SHEAF_RUN_ENDED || outcome == SHEAF_RUN_FAILED_FAST))
        hook_run(self->ctx, self->path, outcome < 0 ? SHEAF_FAULT_SYSTEM : counts.failed > 0);
    if (had_plan && outcome == SHEAF_RUN_ENDED && follow_added(self) < 0)
        self->failed = true;
}

void handle_run_out(struct sheaf_run *self)
{
    while (self->backend.state)
        step(self, INT64_MAX);
}

static const struct sheaf_event *report(struct sheaf_run *self, struct sheaf_event event)
{
    self->event = event;
    return &self->event;
}

const struct sheaf_event *sheaf_run_next(struct sheaf_run *run, double seconds)
{
    struct run *records = run->run;
    int64_t until = seconds < 0 ? INT64_MAX : steady_clock() + sheaf_microseconds(seconds);
    if (run->reported == records->ended_count)
        run->reported = records->ended_count = 0;
    while (run->backend.state && records->ended_count == 0) {
        step(run, until);
        if (steady_clock() >= until)
            break;
    }
    if (run->failed) {
        sheaf_fail_system(run->ctx, 0, "the run in %s has failed", run->path);
        return NULL;
    }
    if (run->reported < records->ended_count) {
        uint32_t entry = records->ended[run->reported++];
        return report(run, (struct sheaf_event){.type = entry & ONLY_STARTED ? SHEAF_EVENT_START
                                                                             : SHEAF_EVENT_TASK,
                                                .task = entry & ~ONLY_STARTED});
    }
    if (run->backend.state)
        return report(run, (struct sheaf_event){.type = SHEAF_EVENT_IDLE, .task = SHEAF_NONE});
    return report(run, (struct sheaf_event){SHEAF_EVENT_END, SHEAF_NONE, run->outcome});
}

int sheaf_run_wait(struct sheaf_run *run)
{
    const struct sheaf_event *event;
    do
        event = sheaf_run_next(run, -1);
    while (event && event->type != SHEAF_EVENT_END);
    return event ? (int)event->outcome : -1;
}

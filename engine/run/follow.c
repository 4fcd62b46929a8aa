/* The back end of an opened run: it only looks, for as long as others work on the run. */
#include "core/base/system.h"
#include "engine/run/state.h"
#include "engine/rundir/layout.h"
#include <poll.h>
#include <string.h>
#include <sys/param.h>

/* Both kinds of look grow rarer as the wait grows longer. */
enum {
    FIRST_READING = SHEAF_SECOND / 50,
    LONGEST_READING = SHEAF_SECOND / 4,
    READING_PER_WORKER = SHEAF_SECOND / 100,
    FIRST_INSPECTION = SHEAF_SECOND,
    LONGEST_INSPECTION = 30 * SHEAF_SECOND,
};

/* What is cheap to look at, and changes when more than a task has ended. */
struct signs {
    int64_t epoch, has_owner, is_over;
};

struct follower {
    struct sheaf_run *handle;
    struct signs signs;
    int64_t began, read_at, inspect_at; /* on steady_clock() */
};

static int read_signs(struct sheaf_run *handle, struct signs *signs)
{
    struct owner owner;
    struct campaign *campaign = NULL;
    if (owner_find(handle->ctx, handle->path, &owner) < 0 ||
        campaign_find(handle->ctx, handle->path, &campaign) < 0)
        return -1;
    *signs = (struct signs){
        highest_numbered(handle->ctx, handle->path, SNAPSHOT_PREFIX, UINT64_MAX),
        owner.state != OWNER_NONE,
        campaign && (campaign_closed(campaign) || campaign_stopped(campaign, NULL) > 0)};
    campaign_free(campaign);
    return sheaf_fault(handle->ctx) ? -1 : 0;
}

static bool continues(const struct run *now, const struct run *old)
{
    return now->count >= old->count &&
           (old->count == 0 || memcmp(now->keys, old->keys, old->count * sizeof *old->keys) == 0);
}

/* Logs point at the run, so the new one takes the old one's place in memory. Returns 1, or 0 if the
 * directory now holds other tasks. */
static int inspect_anew(struct sheaf_run *handle)
{
    struct run *run = handle->run;
    handle->awaits_finale = false;
    int result = handle_inspect(handle) < 0 ? -1 : continues(handle->run, run);
    struct run *other = handle->run;
    handle->run = run;
    if (result > 0) {
        struct run old = *run;
        *run = *other;
        *other = old;
        run->keeps_ended = true;
    }
    for (uint32_t task = 0; result > 0 && task < run->count; task++)
        if (run_note_change(run, task,
                            task < other->count ? &other->results[task] : &(struct result){0}) < 0)
            result = -1;
    run_free(other);
    return result;
}

static int look(struct follower *self)
{
    struct sheaf_run *handle = self->handle;
    struct signs signs;
    if (read_signs(handle, &signs) < 0)
        return -1;
    int64_t now = steady_clock(), waited = now - self->began;
    self->read_at = now + MIN(FIRST_READING + waited / 50, LONGEST_READING) +
                    (int64_t)READING_PER_WORKER * handle->workers.running;
    if (now < self->inspect_at && memcmp(&signs, &self->signs, sizeof signs) == 0)
        return run_read_journals(handle->run) < 0 ? -1 : SHEAF_RUN_GOING;

    self->signs = signs;
    int is_same = inspect_anew(handle);
    if (is_same <= 0)
        return is_same < 0
                   ? -1
                   : sheaf_fail_system(handle->ctx, 0, "%s was started again, with other tasks",
                                       handle->path);
    int64_t pause = signs.is_over ? FIRST_INSPECTION : FIRST_INSPECTION + waited / 4;
    self->inspect_at = steady_clock() + MIN(pause, LONGEST_INSPECTION);
    return handle->awaits_finale ? SHEAF_RUN_GOING : (int)handle->outcome;
}

static int step_follower(void *state, int64_t until)
{
    struct follower *self = state;
    int64_t wait = MIN(until, self->read_at) - steady_clock();
    if (wait > 0)
        poll(&(struct pollfd){self->handle->stop_fd, POLLIN, 0}, 1, (int)((wait + 999) / 1000));
    if (self->handle->stop_asked)
        return SHEAF_RUN_STOPPED;
    return steady_clock() < self->read_at ? SHEAF_RUN_GOING : look(self);
}

int sheaf_run_follow(struct sheaf_run *run)
{
    if (run->backend.state || (run->outcome != SHEAF_RUN_GOING && !run->awaits_finale))
        return 0;
    struct follower *self = sheaf_alloc(run->ctx, 1, sizeof *self);
    if (!self)
        return -1;
    *self = (struct follower){.handle = run, .began = steady_clock()};
    run->run->keeps_ended = true;
    run->backend = (struct backend){
        .step = step_follower, .close = free, .state = self, .descriptor = run->stop_fd};
    return 0;
}

/* Returns the status that a stop of this campaign stands for, or 0. */
static int status_of_stop(struct sheaf_run *run)
{
    struct campaign *campaign;
    int cause = campaign_find(run->ctx, run->path, &campaign);
    if (cause > 0)
        cause = campaign_stopped(campaign, NULL);
    campaign_free(campaign);
    sheaf_recover(run->ctx);
    return cause == STOP_FAULT ? SHEAF_FAULT_SYSTEM : cause == STOP_TASK_FAILED;
}

int sheaf_run_exit_status(struct sheaf_run *run)
{
    enum { TERMINATED = 128 + 15 };
    const struct run *records = run->run;
    bool any_failed = false, any_left = false;
    for (uint32_t task = 0; task < records->count; task++) {
        enum sheaf_task_state state = records->results[task].state;
        any_failed |= state == SHEAF_FAILED;
        any_left |= state <= SHEAF_RUNNING && records->plan &&
                    sheaf_job_of(records->plan, task) != SHEAF_NONE;
    }
    int stop = any_left ? status_of_stop(run) : 0;
    if (stop || !any_left)
        return stop ? stop : any_failed;
    return any_failed && !owner_was_cancelled(run->ctx, run->path) && !run->workers.executor
               ? 1
               : TERMINATED;
}

/* The back end of an opened run: it only looks, for as long as others work on the run. */
#include "core/base/system.h"
#include "engine/run/added/added.h"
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
    RELOADING_PERIOD_PER_COST = 10,
};

/* What is cheap to look at, and changes when more than a task has ended. */
struct signs {
    int64_t epoch, has_owner, is_over, has_added_left;
};

struct follower {
    struct sheaf_run *handle;
    struct signs signs;
    int64_t began, read_at, inspect_at; /* on steady_clock() */

    struct docket *docket; /* once there is one */
    int64_t reload_at, reloaded_at, tend_at;
    bool has_news, attends, is_lending;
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
        campaign && (campaign_closed(campaign) || campaign_stopped(campaign, NULL) > 0), false};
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
static int load_anew(struct sheaf_run *handle, bool inspects)
{
    struct run *run = handle->run;
    handle->awaits_finale &= !inspects;
    bool is_loaded = inspects ? handle_inspect(handle) == 0
                              : (handle->run = view_open(handle->ctx, handle->path)) != NULL;
    int result = is_loaded ? continues(handle->run, run) : -1;
    struct run *other = handle->run;
    handle->run = run;
    if (result > 0) {
        struct run old = *run;
        *run = *other;
        *other = old;
        run->keeps_ended = true;
    }
    for (uint32_t task = 0; result > 0 && task < run->count; task++)
        if (!is_old_news(handle, run, task) &&
            run_note_change(run, task,
                            task < other->count ? &other->results[task] : &(struct result){0}) < 0)
            result = -1;
    run_free(other);
    return result;
}

/* Whoever may not read the docket has been told so. */
static int look_at_docket(struct follower *self, int64_t now)
{
    struct sheaf_run *handle = self->handle;
    int news = self->docket ? docket_read(self->docket)
                            : docket_open(handle->ctx, handle->path, DOCKET_RECENT, &self->docket);
    if (news < 0 && !self->docket)
        sheaf_recover(handle->ctx);
    if (news < 0 || !self->docket)
        return self->docket ? -1 : 0;
    self->has_news |= news > 0 || (self->docket->tally.unfinished > 0 &&
                                   now - self->reloaded_at > FIRST_INSPECTION);
    if (!self->attends || self->is_lending || now < self->tend_at)
        return 0;
    self->tend_at = now + FIRST_INSPECTION;
    return added_keep_going(self->docket, MIN(2 * FIRST_INSPECTION + (now - self->began) / 2,
                                              self->docket->tally.charter.poll));
}

static int reload(struct follower *self, bool inspects)
{
    int64_t began = steady_clock();
    int is_same = load_anew(self->handle, inspects);
    self->has_news = false;
    self->reloaded_at = steady_clock();
    self->reload_at = self->reloaded_at + RELOADING_PERIOD_PER_COST * (self->reloaded_at - began);
    if (is_same == 0)
        return sheaf_fail_system(self->handle->ctx, 0, "%s was started again, with other tasks",
                                 self->handle->path);
    return is_same < 0 ? -1 : 0;
}

static int look(struct follower *self)
{
    struct sheaf_run *handle = self->handle;
    struct signs signs;
    int64_t now = steady_clock(), waited = now - self->began;
    if (read_signs(handle, &signs) < 0 || look_at_docket(self, now) < 0)
        return -1;
    signs.has_added_left =
        self->docket && self->docket->tally.unfinished > 0 && self->docket->tally.member_count > 0;
    self->read_at = now + MIN(FIRST_READING + waited / 50, LONGEST_READING) +
                    (int64_t)READING_PER_WORKER * handle->workers.running;
    if (now < self->inspect_at && memcmp(&signs, &self->signs, sizeof signs) == 0) {
        int result = self->has_news && now >= self->reload_at ? reload(self, false)
                                                              : run_read_journals(handle->run);
        return result < 0 ? -1 : SHEAF_RUN_GOING;
    }

    self->signs = signs;
    if (reload(self, true) < 0)
        return -1;
    int64_t pause =
        signs.is_over && !signs.has_added_left ? FIRST_INSPECTION : FIRST_INSPECTION + waited / 4;
    self->inspect_at = steady_clock() + MIN(pause, LONGEST_INSPECTION);
    if (handle->awaits_finale || (self->attends && handle->has_added_left))
        return SHEAF_RUN_GOING;
    bool was_cancelled =
        handle->outcome == SHEAF_RUN_STOPPED && self->docket && self->docket->tally.is_cancelled;
    return was_cancelled && handle->input ? SHEAF_RUN_CANCELLED : (int)handle->outcome;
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

static void close_follower(void *state)
{
    struct follower *self = state;
    struct sheaf_run *handle = self->handle;
    if (self->is_lending && !sheaf_fault(handle->ctx) &&
        loan_end(handle->ctx, handle->path, handle->stop_fd) < 0)
        sheaf_recover(handle->ctx);
    docket_close(self->docket);
    free(self);
}

static struct follower *follower_new(struct sheaf_run *handle, bool attends)
{
    struct follower *self = sheaf_alloc(handle->ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (struct follower){.handle = handle, .began = steady_clock(), .attends = attends};
    handle->run->keeps_ended = true;
    handle->backend = (struct backend){.step = step_follower,
                                       .close = close_follower,
                                       .state = self,
                                       .only_follows = true,
                                       .descriptor = handle->stop_fd};
    return self;
}

int sheaf_run_follow(struct sheaf_run *run)
{
    if (run->backend.state || (run->outcome != SHEAF_RUN_GOING && !run->awaits_finale))
        return 0;
    return follower_new(run, false) ? 0 : -1;
}

int sheaf_run_attend(struct sheaf_run *run)
{
    if (run->backend.state ||
        (run->outcome != SHEAF_RUN_GOING && !run->awaits_finale && !run->has_added_left))
        return 0;
    struct follower *self = follower_new(run, true);
    int is_lending = self ? loan_begin(run->ctx, run->path) : -1;
    if (is_lending > 0)
        self->is_lending = true;
    return is_lending < 0 ? -1 : 0;
}

int follow_added(struct sheaf_run *handle)
{
    struct docket *docket;
    int found = docket_open(handle->ctx, handle->path, DOCKET_RECENT, &docket);
    docket_close(docket);
    return found > 0 && !follower_new(handle, true) ? -1 : MIN(found, 0);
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
        bool is_added = run_added_number(records, task) != SHEAF_NONE;
        any_failed |= (state == SHEAF_FAILED || (is_added && state == SHEAF_BLOCKED)) &&
                      !is_excused(run, task);
        any_left |=
            state <= SHEAF_RUNNING &&
            (is_added || (records->plan && sheaf_job_of(records->plan, task) != SHEAF_NONE));
    }
    int stop = any_left ? status_of_stop(run) : 0;
    if (stop || !any_left)
        return stop ? stop : any_failed;
    return any_failed && !owner_was_cancelled(run->ctx, run->path) && !run->workers.executor
               ? 1
               : TERMINATED;
}

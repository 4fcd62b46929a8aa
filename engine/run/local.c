/* The back end that runs a plan's tasks in this process. */
#include "core/base/system.h"
#include "engine/added/server.h"
#include "engine/exec/variables.h"
#include "engine/run/state.h"
#include "engine/rundir/checkpoint.h"
#include "engine/settings/installation.h"
#include <sys/param.h>
#include <unistd.h>

enum {
    LOOKAHEAD = 256, /* enough to keep the cores busy behind tasks that queue for a GPU or memory */
    OWNER_CHECK = SHEAF_SECOND / 5,
};

struct local {
    struct sheaf_run *handle;
    struct runner_setup setup;
    struct runner *runner;
    struct server *server;
    struct sites sites; /* only their names */
    struct sheaf_text *site_variables;
    int64_t check_at, save_at;
    bool cancelled;
};

/* The runner first: it ends the tasks whose output the journal takes. */
static int shut_down(struct local *self)
{
    int result = runner_close(self->runner);
    if (server_close(self->server, false) < 0)
        result = -1;
    if (journal_close(self->setup.journal) < 0)
        result = -1;
    self->server = NULL;
    self->runner = NULL;
    self->setup.journal = NULL;
    return result;
}

static void close_local(void *state)
{
    struct local *self = state;
    shut_down(self);
    queue_close(&self->setup.source);
    for (uint32_t i = 0; i < self->sites.count; i++)
        sheaf_text_free(&self->site_variables[i]);
    free(self->site_variables);
    free(self->sites.at);
    free(self);
}

static void suspend_local(void *state, bool suspended)
{
    struct local *self = state;
    runner_suspend(self->runner, suspended);
}

static int begin(struct local *self)
{
    struct run *run = self->handle->run;
    self->save_at = steady_clock() + SHORTEST_SAVE_PERIOD;
    if (queue_open(run, &self->setup.source) < 0)
        return -1;
    self->setup.failure_limit =
        failure_limit(&self->setup.settings, run->plan->jobs.start[run->plan->jobs.count]);
    self->setup.journal = journal_create(run, &(struct runner_record){.cores = self->setup.cores});
    if (!self->setup.journal)
        return -1;
    server_set_plan(self->server, run->plan_id, journal_name(self->setup.journal));
    return 0;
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

/* On one machine all that can set a site apart is the environment that its executor prepares. */
static int prepare_sites(struct local *self, const struct planner *planner)
{
    struct sheaf_ctx *ctx = planner->ctx;
    const struct sites *sites = &planner->sites;
    if (sites->count == 1)
        return 0;
    SHEAF_AUTOFREE bool *used = sites_in_use(ctx, sites, planner->flow);
    if (!used || !(self->sites.at = sheaf_alloc(ctx, sites->count, sizeof *sites->at)) ||
        !(self->site_variables = sheaf_alloc(ctx, sites->count, sizeof *self->site_variables)))
        return -1;
    self->sites.count = sites->count;
    self->setup.sites = &self->sites;
    self->setup.site_variables = self->site_variables;
    for (uint32_t i = 1; i < sites->count; i++) {
        self->sites.at[i].name = sites->at[i].name;
        if (!used[i])
            continue;
        char *const *environment = executor_prepare(sites->at[i].executor);
        if (!environment)
            return sheaf_fail_within(ctx, "[site.%s]", sites->at[i].name);
        SHEAF_AUTOTEXT struct sheaf_text from = {0};
        SHEAF_AUTOTEXT struct sheaf_text to = {0};
        variables_add_all(&from, self->setup.environment);
        variables_add_all(&to, environment);
        variables_add_changes(&self->site_variables[i], &from, &to);
        if (!sheaf_text_get(ctx, &self->site_variables[i]))
            return -1;
    }
    return 0;
}

int local_open(struct sheaf_run *handle, const struct planner *planner)
{
    struct local *self = sheaf_alloc(handle->ctx, 1, sizeof *self);
    if (!self)
        return -1;
    handle->backend = (struct backend){.step = step_local,
                                       .close = close_local,
                                       .suspend = suspend_local,
                                       .state = self,
                                       .descriptor = -1};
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
        .shares_signals = planner->site.shares_signals,
    };
    struct server_setup guest = {.run_path = handle->path,
                                 .member = {.is_guest = true, .takes_any = true},
                                 .who.cores = self->setup.cores,
                                 .environment = environ,
                                 .program = installation.command};
    if (!self->setup.environment || prepare_sites(self, planner) < 0 ||
        !(self->server = server_new(handle->ctx, &guest)))
        return -1;
    self->setup.added = server_source(self->server);
    if (!(self->runner = runner_new(&self->setup)))
        return -1;
    handle->backend.descriptor = runner_descriptor(self->runner);
    return 0;
}

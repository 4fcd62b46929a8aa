#include "engine/run/added/pool_worker.h"
#include "core/base/system.h"
#include "engine/added/server.h"
#include "engine/run/added/added.h"
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

struct pool_worker {
    struct sheaf_ctx *ctx;
    char *run_path;
    struct campaign *pool;
    struct sheaf_self self;
    struct server *server;
    struct runner_setup setup;
    struct sheaf_text gpus;
    struct runner *runner;
    bool is_worker;
};

void pool_worker_free(struct pool_worker *worker)
{
    if (!worker)
        return;
    runner_close(worker->runner);
    server_close(worker->server, false);
    campaign_free(worker->pool);
    sheaf_text_free(&worker->gpus);
    free(worker->run_path);
    free(worker);
}

const struct sheaf_self *pool_worker_self(const struct pool_worker *worker)
{
    return &worker->self;
}

/* Its tasks have directories of their own, so it can do without the run's. */
static int size_up_runner(struct pool_worker *self, const struct charter *charter,
                          struct server_setup *setup)
{
    struct sheaf_site site;
    if (chdir(self->pool->directory) < 0 && chdir(self->run_path) < 0)
        return sheaf_fail_system(self->ctx, errno, "cannot enter %s", self->run_path);
    if (executor_describe(self->pool->executor, &site) < 0)
        return -1;
    setup->member.takes_any = true;
    self->setup.cores = (uint32_t)fmin((double)charter->slots * charter->job_cores, UINT32_MAX);
    self->setup.memory = site.memory;
    self->setup.gpus = site.gpus;
    self->setup.shares_signals = site.shares_signals;
    return 0;
}

static int size_up_worker(struct pool_worker *self, const struct member *asked,
                          struct server_setup *setup)
{
    const struct sheaf_self *given = &self->self;
    int64_t born = steady_clock();
    if (campaign_identify(self->pool, &self->self) < 0 ||
        campaign_restore_environment(self->pool) < 0)
        return -1;
    setup->member = *asked;
    setup->member.attempt = given->attempt;
    setup->sites = &self->pool->sites;
    setup->who.queued = given->attempt ? 0 : asked->requested;
    snprintf(setup->member.id, sizeof setup->member.id, "%s", given->id);
    snprintf(setup->who.worker_id, sizeof setup->who.worker_id, "%s", given->id);
    snprintf(setup->who.host, sizeof setup->who.host, "%s", given->host ? given->host : "");
    for (uint32_t i = 0; i < asked->shape.gpus; i++)
        sheaf_text_printf(&self->gpus, "%s%u", i ? "," : "", i);
    double granted = given->time_left > 0 || self->pool->allocation
                         ? given->time_left
                         : (double)asked->time / SHEAF_SECOND;
    self->setup.cores = given->cores ? given->cores : asked->shape.cores;
    self->setup.memory = MAX(given->memory, asked->shape.memory);
    self->setup.gpus = given->gpus ? given->gpus : sheaf_text_get(self->ctx, &self->gpus);
    self->setup.deadline = granted > 0 ? born + sheaf_microseconds(usable_time(granted)) : 0;
    self->setup.core_variables = given->core_variables;
    self->setup.shares_signals = true;
    self->setup.warning_signal = given->warning_signal;
    setup->member.shape.cores = MAX(self->setup.cores, asked->shape.cores);
    setup->member.shape.memory = self->setup.memory;
    return self->setup.gpus ? 0 : -1;
}

static const struct member *find_request(const struct tally *tally, const char *campaign,
                                         uint32_t number)
{
    for (size_t i = 0; strcmp(campaign, tally->charter.campaign) == 0 && i < tally->member_count;
         i++)
        if (tally->members[i].is_worker && !tally->members[i].is_guest &&
            tally->members[i].number == number)
            return &tally->members[i];
    return NULL;
}

/* The runner is made first, so that a setting which it refuses is heard of at once. Takes the
 * docket.
 */
static int join(struct pool_worker *self, struct docket *docket, const struct member *asked)
{
    struct server_setup setup = {.run_path = self->run_path};
    bool is_ready = (self->pool = charter_campaign(docket)) && campaign_join(self->pool) == 0 &&
                    (asked ? size_up_worker(self, asked, &setup)
                           : size_up_runner(self, &docket->tally.charter, &setup)) == 0;
    if (is_ready) {
        setup.who.cores = self->setup.cores;
        setup.environment = self->pool->environment;
        setup.program = self->pool->program;
        self->setup.ctx = self->pool->ctx;
        self->setup.settings = exec_settings(self->pool->ctx);
        is_ready = (self->setup.environment = executor_prepare(self->pool->executor)) &&
                   (self->server = server_new(self->ctx, &setup));
    }
    if (is_ready) {
        self->setup.added = server_source(self->server);
        self->runner = runner_new(&self->setup);
    }
    if (!self->runner) {
        docket_close(docket);
        return -1;
    }
    int joined = server_join(self->server, docket);
    return joined > 0 && !(self->setup.journal = server_journal(self->server)) ? -1 : joined;
}

int pool_worker_open(struct sheaf_ctx *ctx, const char *run_path, const char *campaign,
                     uint32_t number, int stop_fd, struct pool_worker **worker)
{
    struct pool_worker *self = *worker = sheaf_alloc(ctx, 1, sizeof *self);
    if (!self)
        return -1;
    *self = (struct pool_worker){.ctx = ctx,
                                 .run_path = sheaf_strdup(ctx, run_path),
                                 .setup.stop_fd = stop_fd,
                                 .is_worker = campaign};
    struct docket *docket = NULL;
    int found = self->run_path ? docket_open(ctx, run_path, DOCKET_WORK, &docket) : -1;
    if (found > 0 && docket_check_user(docket) < 0)
        found = -1;
    const struct member *asked =
        found > 0 && campaign ? find_request(&docket->tally, campaign, number) : NULL;
    if (found > 0 && (campaign ? asked != NULL : !docket->tally.charter.has_workers))
        return join(self, docket, asked);
    docket_close(docket);
    return found < 0 ? -1 : 0;
}

/* Returns a runner_state, which is RUNNER_FINISHED once it has left; or -1. */
static int run_to_end(struct pool_worker *self)
{
    int state;
    while ((state = runner_step(self->runner, INT64_MAX)) == RUNNER_BUSY) {
        int has_left = server_try_leaving(self->server);
        if (has_left != 0)
            return has_left < 0 ? -1 : RUNNER_FINISHED;
    }
    return state;
}

int pool_worker_serve(struct pool_worker *worker)
{
    int end = run_to_end(worker);
    struct sheaf_ctx *executor = worker->pool->executor;
    bool was_dismissed =
        end == RUNNER_STOPPED && (server_must_stop(worker->server) || !worker->is_worker ||
                                  !executor_needs_successor(executor));
    bool is_to_blame = end == RUNNER_OUT_OF_TIME || (end == RUNNER_STOPPED && !was_dismissed &&
                                                     !executor_was_preempted(executor));
    if (runner_close(worker->runner) < 0)
        end = -1;
    if (server_close(worker->server, is_to_blame) < 0)
        end = -1;
    worker->runner = NULL;
    worker->server = NULL;
    if (end >= 0 && !was_dismissed)
        added_hand_over(worker->ctx, worker->run_path,
                        worker->is_worker ? FROM_WORKER : FROM_OUTSIDE);
    return end < 0 ? -1 : 0;
}

/* Giving each request a host of its own. There is no queue: what finds none is offered again. */
#include "../../common/roll.h"
#include "ssh.h"
#include <string.h>

/* While other workers go on, a host that does not answer is not waited for more often than this. */
enum { REST_SECONDS = 300 };

enum standing {
    FREE,
    SUSPECT, /* a worker was lost or failed there, so any other is better */
    BUSY,
};

struct placing {
    struct sheaf_ctx *ctx;
    struct ssh *ssh;
    const struct sheaf_campaign *campaign;
    const struct sheaf_batch *batch;
    enum standing *standing; /* by host */
    uint32_t *number;        /* by host: of the worker that it is to start */
    bool any_working;
};

static bool is_leaving(const struct sheaf_batch *batch, uint32_t number)
{
    for (uint32_t i = 0; i < batch->leaving.count; i++)
        if (batch->leaving.at[i] == number)
            return true;
    return false;
}

static bool is_avoided(const struct sheaf_batch *batch, const char *name)
{
    for (const char *at = batch->avoid; at && *at; at += strspn(at, ",")) {
        size_t length = strcspn(at, ",");
        if (length == strlen(name) && strncmp(at, name, length) == 0)
            return true;
        at += length;
    }
    return false;
}

static int survey_workers(struct placing *self)
{
    AUTOROLL struct roll roll = roll_new(self->ctx);
    if (lease_list(self->ctx, self->campaign, &roll.listing) < 0)
        return -1;
    for (const struct sheaf_worker *worker = roll.at; worker < roll.at + roll.count; worker++) {
        bool works =
            worker->state == SHEAF_WORKER_RUNNING && !is_leaving(self->batch, worker->number);
        bool went_badly = worker->fate == SHEAF_FATE_NODE_LOST || worker->exit_status != 0;
        enum standing standing = works ? BUSY : went_badly ? SUSPECT : FREE;
        const struct host *host = find_host(self->ssh, worker->host);
        self->any_working |= works;
        if (host && standing > self->standing[host - self->ssh->hosts])
            self->standing[host - self->ssh->hosts] = standing;
    }
    return 0;
}

static int probe_free_hosts(struct placing *self)
{
    for (size_t i = 0; i < self->ssh->count; i++) {
        struct host *host = &self->ssh->hosts[i];
        bool rests = host->failed_at && difftime(time(NULL), host->failed_at) < REST_SECONDS;
        bool is_shunned = rests || is_avoided(self->batch, host->berth.host);
        host->is_called = self->standing[i] != BUSY && !(is_shunned && self->any_working);
    }
    SHEAF_AUTOTEXT struct sheaf_text check = {0};
    job_add_arrival(&check, self->campaign, self->batch,
                    sheaf_show_integer(self->batch->first).text);
    if (!sheaf_text_get(self->ctx, &check))
        return -1;
    return probe_hosts(self->ctx, check.data, self->batch->environment);
}

static bool holds(const struct berth *berth, const struct sheaf_request *request)
{
    return berth->cores >= request->cores && berth->gpus >= request->gpus &&
           berth->memory >= request->memory;
}

static bool is_named_by(const struct host *host, const struct sheaf_request *request)
{
    return request->host && strcmp(request->host, host->berth.host) == 0;
}

/* Less is better: the host with the request's data, then one in good standing, and of those the one
 * that the fewest of the later requests could use. */
static uint64_t cost_of(const struct placing *self, size_t index, uint32_t request)
{
    const struct sheaf_batch *batch = self->batch;
    const struct host *host = &self->ssh->hosts[index];
    uint64_t cost = (uint64_t)!is_named_by(host, batch->requests[request]) << 34 |
                    (uint64_t)(self->standing[index] == SUSPECT) << 33;
    for (uint32_t later = request + 1; later < batch->count; later++)
        cost += (uint64_t)holds(&host->berth, batch->requests[later]) +
                is_named_by(host, batch->requests[later]);
    return cost;
}

/* Returns whether the request found a host. */
static bool place(struct placing *self, uint32_t request)
{
    const struct sheaf_request *wanted = self->batch->requests[request];
    uint64_t least = UINT64_MAX;
    size_t best = 0;
    for (size_t i = 0; i < self->ssh->count; i++) {
        const struct host *host = &self->ssh->hosts[i];
        bool is_barred = self->batch->demand_hosts && wanted->host && !is_named_by(host, wanted);
        if (!host->is_ready || self->standing[i] == BUSY || is_barred ||
            !holds(&host->berth, wanted))
            continue;
        uint64_t cost = cost_of(self, i, request);
        if (cost < least) {
            least = cost;
            best = i;
        }
    }
    if (least == UINT64_MAX)
        return false;
    self->standing[best] = BUSY;
    self->number[best] = self->batch->first + request;
    return true;
}

/* With no terminal and no stream of ssh's left to it, the worker outlives the connection. */
static int write_launch(const struct placing *self, struct host *host, uint32_t number)
{
    SHEAF_AUTOTEXT struct sheaf_text worker = {0};
    lease_add_script(self->ctx, &worker, self->campaign, self->batch, number, &host->berth);
    if (!sheaf_text_get(self->ctx, &worker))
        return -1;
    sheaf_text_clear(&host->script);
    sheaf_text_add(&host->script, "type setsid >/dev/null || exit\nsetsid /bin/bash --norc -c ");
    sheaf_text_add_word(&host->script, worker.data);
    sheaf_text_add(&host->script, " </dev/null >/dev/null 2>&1 &\n");
    return lease_grant(self->ctx, self->campaign, number, &host->berth);
}

/* A failed call does not prove that nothing was started, but revoking the lease settles it. */
static int launch(struct placing *self)
{
    struct ssh *ssh = self->ssh;
    for (size_t i = 0; i < ssh->count; i++)
        if ((ssh->hosts[i].is_called = self->number[i] != SHEAF_NONE) &&
            write_launch(self, &ssh->hosts[i], self->number[i]) < 0)
            return -1;
    if (call_hosts(self->ctx, self->batch->environment) < 0)
        return -1;
    for (size_t i = 0; i < ssh->count; i++) {
        struct host *host = &ssh->hosts[i];
        if (!host->is_called || host->call.status == 0)
            continue;
        host->is_ready = false;
        host->failed_at = time(NULL);
        if (lease_revoke(self->ctx, self->campaign, self->number[i]) < 0)
            return -1;
    }
    return report_hosts(self->ctx, false);
}

/* The hosts are not asked, so their sizes are left out. */
static int64_t preview(const struct placing *self)
{
    const struct sheaf_batch *batch = self->batch;
    uint32_t taken = 0;
    lease_add_script(self->ctx, batch->preview, self->campaign, batch, batch->first,
                     &self->ssh->hosts->berth);
    sheaf_text_add(batch->preview, "\n");
    for (; taken < batch->count && taken < self->ssh->count; taken++) {
        SHEAF_AUTOCOMMAND struct sheaf_command call = {0};
        add_call(self->ctx, &self->ssh->hosts[taken], &call);
        sheaf_command_show(&call, batch->preview);
    }
    return taken;
}

int64_t ssh_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                   const struct sheaf_batch *batch)
{
    struct ssh *ssh = sheaf_state(ctx);
    if (read_hosts(ctx, campaign->working_directory) < 0)
        return -1;
    SHEAF_AUTOFREE enum standing *standing = sheaf_alloc(ctx, ssh->count, sizeof *standing);
    SHEAF_AUTOFREE uint32_t *number = sheaf_alloc(ctx, ssh->count, sizeof *number);
    struct placing self = {ctx, ssh, campaign, batch, standing, number, false};
    if (!standing || !number)
        return -1;
    if (batch->preview)
        return preview(&self);
    if (job_store_environment(ctx, campaign, batch) < 0 || survey_workers(&self) < 0 ||
        probe_free_hosts(&self) < 0)
        return -1;
    for (size_t i = 0; i < ssh->count; i++)
        number[i] = SHEAF_NONE;
    uint32_t taken = 0;
    while (taken < batch->count && place(&self, taken))
        taken++;
    if (taken < batch->count && report_hosts(ctx, taken == 0 && !self.any_working) < 0)
        return -1;
    return launch(&self) < 0 ? -1 : (int64_t)taken;
}

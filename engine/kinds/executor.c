#include "engine/kinds/executor.h"
#include "core/host/host.h"
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const struct sheaf_executor *ops_of(const struct sheaf_ctx *executor)
{
    return plugin_ops(executor);
}

/* An older plugin's table ends before the operations that were added since. */
static bool has_abi_2(const struct sheaf_ctx *executor)
{
    return plugin_entry(executor)->abi >= 2;
}

static bool is_seconds(double value)
{
    return value >= 0 && value < 1e12;
}

int executor_describe(struct sheaf_ctx *executor, struct sheaf_site *site)
{
    *site = (struct sheaf_site){0};
    if (plugin_result(executor, ops_of(executor)->describe(executor, site)) < 0)
        return -1;
    if (!is_seconds(site->overhead) || !is_seconds(site->job_time) || !(site->time_limit >= 0) ||
        !(site->core_time_limit >= 0) ||
        (site->memory | site->job_memory | site->core_memory | site->gpu_memory) < 0)
        return plugin_invalid(executor, "its site has a time or a memory that is out of range");
    return 0;
}

bool executor_has_workers(const struct sheaf_ctx *executor)
{
    return ops_of(executor)->submit != NULL;
}

char *const *executor_prepare(struct sheaf_ctx *executor)
{
    if (!has_abi_2(executor) || !ops_of(executor)->prepare)
        return environ;
    char *const *environment = ops_of(executor)->prepare(executor);
    return plugin_result(executor, environment ? 0 : -1) < 0 ? NULL : environment;
}

bool executor_withholds(struct sheaf_ctx *executor, const char *variable)
{
    return has_abi_2(executor) && ops_of(executor)->withholds &&
           ops_of(executor)->withholds(executor, variable);
}

static int64_t check_taken(struct sheaf_ctx *executor, const struct sheaf_batch *batch,
                           int64_t taken)
{
    if (taken > batch->count)
        return plugin_invalid(executor, "it took more requests than there were");
    return taken < 0 ? plugin_result(executor, -1) : taken;
}

int64_t executor_submit(struct sheaf_ctx *executor, const struct sheaf_campaign *campaign,
                        const struct sheaf_batch *batch)
{
    return check_taken(executor, batch, ops_of(executor)->submit(executor, campaign, batch));
}

bool executor_has_standbys(const struct sheaf_ctx *executor)
{
    return has_abi_2(executor) && ops_of(executor)->submit_standbys;
}

int64_t executor_submit_standbys(struct sheaf_ctx *executor, const struct sheaf_campaign *campaign,
                                 const struct sheaf_batch *batch)
{
    return check_taken(executor, batch,
                       ops_of(executor)->submit_standbys(executor, campaign, batch));
}

struct listing {
    struct sheaf_listing public;
    struct sheaf_ctx *ctx;
    struct worker_list *list;
};

static struct sheaf_worker *add_worker(struct sheaf_listing *public)
{
    struct listing *listing = (struct listing *)public;
    struct worker_list *list = listing->list;
    if (SHEAF_RESERVE(listing->ctx, list->at, list->capacity, list->count + 1) < 0)
        return NULL;
    return memset(&list->at[list->count++], 0, sizeof *list->at);
}

static int by_number(const void *left, const void *right)
{
    const struct sheaf_worker *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

int executor_list(struct sheaf_ctx *executor, const struct sheaf_campaign *campaign,
                  struct worker_list *list)
{
    struct listing listing = {{add_worker}, executor, list};
    list->count = 0;
    if (plugin_result(executor, ops_of(executor)->list(executor, campaign, &listing.public)) < 0)
        return -1;
    for (size_t i = 0; i < list->count; i++) {
        struct sheaf_worker *worker = &list->at[i];
        if (worker->state < SHEAF_WORKER_QUEUED || worker->state > SHEAF_WORKER_ENDED)
            return plugin_invalid(executor, "worker %u has no state", worker->number);
        worker->id[sizeof worker->id - 1] = worker->reason[sizeof worker->reason - 1] = '\0';
        worker->host[sizeof worker->host - 1] = '\0';
    }
    if (list->count > 0)
        qsort(list->at, list->count, sizeof *list->at, by_number);
    return 0;
}

int executor_cancel(struct sheaf_ctx *executor, const struct sheaf_campaign *campaign,
                    const char *const *ids, size_t count)
{
    return plugin_result(executor, ops_of(executor)->cancel(executor, campaign, ids, count));
}

int executor_identify(struct sheaf_ctx *executor, const struct sheaf_campaign *campaign,
                      struct sheaf_self *self)
{
    /* ABI 1 had no way to state this signal, and gave it to every executor. */
    *self = (struct sheaf_self){.warning_signal = plugin_entry(executor)->abi == 1 ? SIGCONT : 0};
    if (plugin_result(executor, ops_of(executor)->identify(executor, campaign, self)) < 0)
        return -1;
    if (!self->id || !*self->id || strchr(self->id, ' '))
        return plugin_invalid(executor, "a worker's id must be one word");
    if (self->warning_signal < 0 || self->warning_signal >= NSIG || self->stop_signal < 0 ||
        self->stop_signal >= NSIG)
        return plugin_invalid(executor, "it states a signal that does not exist");
    return 0;
}

bool executor_needs_successor(struct sheaf_ctx *executor)
{
    return ops_of(executor)->needs_successor && ops_of(executor)->needs_successor(executor);
}

bool executor_was_preempted(struct sheaf_ctx *executor)
{
    return has_abi_2(executor) && ops_of(executor)->was_preempted &&
           ops_of(executor)->was_preempted(executor);
}

int executor_hosts(struct sheaf_ctx *executor, struct sheaf_names *hosts)
{
    if (!ops_of(executor)->hosts)
        return 0;
    return plugin_result(executor, ops_of(executor)->hosts(executor, hosts)) < 0 ? -1 : 1;
}

#include "engine/dispatch/request.h"
#include <math.h>
#include <sys/param.h>

enum { STARTUP_SECONDS = 60 }; /* for a worker to start, and to hand over at its end */

static double with_margin(const struct requests *requests, double runtime)
{
    return ceil(runtime * (1 + requests->margin) + STARTUP_SECONDS);
}

static double within_limit(const struct requests *requests, uint32_t site, double seconds)
{
    double limit = time_limit_at(requests->table, site);
    return limit > 0 ? fmin(seconds, limit) : seconds;
}

/* For something that is predicted to take this long; negative if that is unknown. */
static double time_to_ask(const struct requests *requests, uint32_t site, double runtime)
{
    return runtime < 0 ? time_limit_at(requests->table, site)
                       : within_limit(requests, site, with_margin(requests, runtime));
}

static struct worker_size size_of(const struct requests *requests, uint32_t job)
{
    const struct job_row *row = &requests->table->jobs[job];
    double time = time_to_ask(requests, row->site, job_runtime(requests->table, job));
    return (struct worker_size){row->cores, row->gpus, row->memory, time, row->site};
}

int requests_init(struct requests *requests, const struct claims *claims)
{
    const struct campaign *campaign = claims->campaign;
    const struct job_table *table = claims->table;
    *requests = (struct requests){
        .table = table,
        .claims = claims,
        .margin = campaign->settings.margin,
        .demand_hosts = campaign->settings.demand_hosts && !campaign->allocation,
        .in_allocation = campaign->allocation != NULL,
    };
    for (uint32_t job = 0; table->goal.dispatch == SHEAF_DISPATCH_PULL && job < table->count; job++)
        if (size_classes_add(campaign->ctx, &requests->classes, job_size_of(table, job)) ==
            SHEAF_NONE)
            return -1;
    requests->is_steady = requests->classes.count == 1 && table->makespan >= 0 &&
                          !(requests->demand_hosts && table->host_names) && !campaign->allocation;
    return 0;
}

void requests_free(struct requests *requests)
{
    free(requests->classes.at);
    *requests = (struct requests){0};
}

/* A job that was left unfinished casts doubt on its estimate: it gets twice the time, then all. */
static double time_for(const struct requests *requests, uint32_t job, uint32_t round)
{
    struct worker_size size = size_of(requests, job);
    if (round < 2)
        return within_limit(requests, size.site, size.time * (round + 1));
    return time_limit_at(requests->table, size.site);
}

/* With 0 for no limit. */
static bool lasts(double time, double wanted)
{
    return time == 0 || (wanted > 0 && time >= wanted);
}

static struct job_size without_time(const struct worker_size *size)
{
    return (struct job_size){size->site, size->cores, size->gpus, size->cores, size->memory};
}

uint32_t class_of_job(const struct requests *requests, uint32_t job)
{
    return size_classes_find(&requests->classes, job_size_of(requests->table, job));
}

uint32_t class_of_worker(const struct requests *requests, const struct requested_worker *worker)
{
    return size_classes_find(&requests->classes, without_time(&worker->size));
}

struct worker_size request_for(const struct requests *requests, uint32_t job)
{
    uint32_t class = class_of_job(requests, job);
    struct worker_size size = size_of(requests, job);
    if (class != SHEAF_NONE) {
        size.memory = requests->classes.at[class].memory;
        size.time = time_to_ask(requests, size.site, requests->table->makespan);
    }
    double time = time_for(requests, job, claims_next_round(requests->claims, job));
    if (!lasts(size.time, time))
        size.time = time;
    size.memory = MAX(size.memory, claims_grown_memory(requests->claims, job));
    return size;
}

struct worker_size request_for_any(const struct requests *requests)
{
    const struct job_table *table = requests->table;
    struct worker_size size = {.site = table->count > 0 ? UINT32_MAX : 0};
    for (uint32_t job = 0; job < table->count; job++)
        size.site = MIN(size.site, table->jobs[job].site);
    const struct offer *offer = &table->offers.at[size.site];
    bool any_by_default = false;
    for (uint32_t job = 0; job < table->count; job++) {
        struct worker_size own = size_of(requests, job);
        if (own.site != size.site)
            continue;
        struct worker_size both = {MAX(size.cores, own.cores), MAX(size.gpus, own.gpus),
                                   MAX(size.memory, own.memory), size.time + own.time, size.site};
        /* What no one node has, the scheduler would refuse. */
        if (size.cores > 0 && offer->node_count > 0 &&
            most_cores(offer, both.gpus, both.memory) < both.cores)
            continue;
        size = both;
        any_by_default |= own.memory == 0;
    }
    if (any_by_default && size.memory <= default_memory(offer, size.cores, size.gpus))
        size.memory = 0;
    /* By then the estimates are in doubt. */
    size.time = within_limit(requests, size.site, 2 * size.time);
    return size;
}

bool job_lies_on(const struct job_table *table, uint32_t job, uint32_t host)
{
    struct sheaf_span hosts = job_hosts(table, job);
    for (uint32_t i = 0; i < hosts.count; i++)
        if (hosts.at[i] == host)
            return true;
    return false;
}

static bool host_suffices(const struct requests *requests, uint32_t job, uint32_t host)
{
    return !requests->demand_hosts || job_hosts(requests->table, job).count == 0 ||
           job_lies_on(requests->table, job, host);
}

/* A worker that is already there may try with the time of the round before. */
static bool size_suffices(const struct requests *requests, uint32_t job,
                          const struct worker_size *size)
{
    const struct job_table *table = requests->table;
    uint32_t round = claims_next_round(requests->claims, job);
    return size_serves(&table->offers, without_time(size), job_size_of(table, job)) &&
           lasts(size->time, time_for(requests, job, round ? round - 1 : 0));
}

static bool could_hold(const struct job_table *table, uint32_t job, const struct worker_size *size)
{
    const struct job_row *row = &table->jobs[job];
    int64_t memory = size->memory;
    if (memory == 0)
        memory = default_memory(&table->offers.at[row->site], size->cores, size->gpus);
    return size->cores >= row->cores && size->gpus >= row->gpus && memory >= row->memory;
}

bool worker_may_take(const struct requests *requests, const struct requested_worker *worker,
                     uint32_t host, uint32_t job)
{
    const struct claims *claims = requests->claims;
    int64_t grown = claims_grown_memory(claims, job);
    if (requests->in_allocation)
        return true;
    if (worker->size.site != requests->table->jobs[job].site || worker->size.memory < grown)
        return false;
    if (job == worker->job)
        return true;
    if (worker->is_standby)
        return host_suffices(requests, job, host) &&
               could_hold(requests->table, job, &worker->size);
    /* A first round has a worker of its own, and tasks that have not grown stay in small jobs. */
    if (worker->job < claims->count && (claims_next_round(claims, job) == 0 ||
                                        (grown == 0 && claims_grown_memory(claims, worker->job))))
        return false;
    return host_suffices(requests, job, host) && size_suffices(requests, job, &worker->size);
}

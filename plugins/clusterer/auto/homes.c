/* Bundling by host. The jobs are first dealt to the hosts in proportion to the data that each
 * holds. Each unit then goes to the least loaded of its own hosts, while that has room. */
#include "recipe.h"

struct hosts {
    uint32_t count;
    struct batch *demand;
    uint32_t *jobs;
    int64_t *load;
};

static struct sheaf_span hosts_of(const struct problem *p, uint32_t task)
{
    return sheaf_task_list(p->flow, task, SHEAF_TASK_HOSTS);
}

static int deal_jobs(struct problem *p, struct batch batch, const int64_t *weight,
                     const uint32_t *reader, uint32_t jobs, struct hosts *hosts)
{
    for (uint32_t i = 0; i < batch.count; i++) {
        struct sheaf_span own = hosts_of(p, reader[batch.roots[i]]);
        for (uint32_t j = 0; j < own.count; j++) {
            hosts->demand[own.at[j]].count++;
            hosts->demand[own.at[j]].weight += weight[batch.roots[i]] / own.count;
        }
    }
    p->steps += hosts->count + 8 * (int64_t)batch.count;
    return share_jobs(p, hosts->demand, hosts->count, jobs, 0, hosts->jobs);
}

/* Of the unit's hosts whose jobs are still below `height`, the one whose jobs are lightest. */
static uint32_t best_host(const struct hosts *hosts, struct sheaf_span own, int64_t height)
{
    uint32_t best = SHEAF_NONE;
    for (uint32_t i = 0; i < own.count; i++) {
        uint32_t host = own.at[i];
        if (hosts->jobs[host] && hosts->load[host] / hosts->jobs[host] < height) {
            height = hosts->load[host] / hosts->jobs[host];
            best = host;
        }
    }
    return best;
}

static uint32_t choices(const struct hosts *hosts, struct sheaf_span own)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < own.count; i++)
        count += hosts->jobs[own.at[i]] > 0;
    return count;
}

/* The units left over fill up the lightest hosts, and read their data from afar. */
static int place_strays(struct problem *p, struct batch batch, const int64_t *weight,
                        struct hosts *hosts, uint32_t *home)
{
    struct sheaf_heap lightest = {0};
    int result = 0;
    for (uint32_t host = 0; host < hosts->count && result == 0; host++)
        if (hosts->jobs[host])
            result =
                sheaf_heap_push(p->ctx, &lightest, hosts->load[host] / hosts->jobs[host], host);
    for (uint32_t i = 0; i < batch.count && lightest.count && result == 0; i++) {
        uint32_t root = batch.roots[i];
        if (home[root] != SHEAF_NONE)
            continue;
        uint32_t host = home[root] = sheaf_heap_pop(&lightest).item;
        hosts->load[host] += weight[root];
        result = sheaf_heap_push(p->ctx, &lightest, hosts->load[host] / hosts->jobs[host], host);
    }
    free(lightest.entries);
    return result;
}

int choose_homes(struct problem *p, struct batch batch, const int64_t *weight,
                 const uint32_t *reader, uint32_t jobs, uint32_t *home)
{
    bool any = false;
    for (uint32_t i = 0; i < batch.count; i++) {
        home[batch.roots[i]] = SHEAF_NONE;
        any |= hosts_of(p, reader[batch.roots[i]]).count > 0;
    }
    if (!any)
        return 0;

    uint32_t count = sheaf_list_code_limit(p->flow, SHEAF_TASK_HOSTS);
    SHEAF_AUTOFREE struct batch *demand = sheaf_alloc(p->ctx, count, sizeof *demand);
    SHEAF_AUTOFREE uint32_t *share = sheaf_alloc(p->ctx, count, sizeof *share);
    SHEAF_AUTOFREE int64_t *load = sheaf_alloc(p->ctx, count, sizeof *load);
    struct hosts hosts = {count, demand, share, load};
    if (!demand || !share || !load || deal_jobs(p, batch, weight, reader, jobs, &hosts) < 0 ||
        sheaf_sort(p->ctx, batch.roots, batch.count, weight, SHEAF_DESCENDING) < 0)
        return -1;

    /* Workers that pull even out the load by themselves. */
    int64_t height = p->pull ? UNLIMITED : max(batch.weight / jobs, 1);
    /* Units with one choice or two go before those that can still be put anywhere. */
    const uint32_t most_choices[] = {1, 2, UINT32_MAX};
    for (size_t pass = 0; pass < SHEAF_COUNT_OF(most_choices); pass++) {
        for (uint32_t i = 0; i < batch.count; i++) {
            uint32_t root = batch.roots[i];
            struct sheaf_span own = hosts_of(p, reader[root]);
            if (home[root] == SHEAF_NONE && choices(&hosts, own) <= most_choices[pass] &&
                (home[root] = best_host(&hosts, own, height)) != SHEAF_NONE)
                load[home[root]] += weight[root];
        }
    }
    return place_strays(p, batch, weight, &hosts, home);
}

bool is_local(const struct problem *p, uint32_t task, uint32_t host)
{
    struct sheaf_span own = hosts_of(p, task);
    for (uint32_t i = 0; i < own.count; i++)
        if (own.at[i] == host)
            return true;
    return false;
}

double local_share(const struct problem *p, const struct schedule *schedule)
{
    uint32_t placed = 0, local = 0;
    for (uint32_t task = 0; task < p->tasks; task++) {
        placed += hosts_of(p, task).count > 0;
        local += is_local(p, task, schedule->job[schedule->job_of[task]].home);
    }
    return placed ? (double)local / placed : 1;
}

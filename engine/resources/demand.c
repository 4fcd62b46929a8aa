#include "engine/resources/demand.h"
#include <sys/param.h>

enum {
    /* A worker's tables take about this much. Less than the notable amount is not asked for. */
    BYTES_PER_JOB = 128,
    BYTES_PER_TASK_OF_A_GRAPH = 20,
    NOTABLE_BYTES = 32 << 20,
    LEAST_BYTES = 32 << 20,      /* that any job asks for, so that its worker can start */
    ASSUMED_DEFAULT = 128 << 20, /* where the site's is unknown */
};

static int add_amount(struct demand *demand, struct amounts *amounts, int64_t amount,
                      uint32_t cores, bool side_by_side)
{
    amounts->most = MAX(amounts->most, amount);
    return amount > 0 && side_by_side ? sheaf_heap_push(demand->ctx, &amounts->each, -amount, cores)
                                      : 0;
}

static int gather(struct demand *demand, struct sheaf_span tasks, const struct offer *offer)
{
    const struct sheaf_plan *plan = demand->plan;
    bool side_by_side = plan->goal.job_cores > 1 || whole_node_for(offer, 1, 0, 0);
    demand->memory.each.count = demand->gpus.each.count = 0;
    demand->memory.most = demand->gpus.most = 0;
    demand->cores = demand->widest = 0;
    demand->any_by_default = demand->any_stated = false;
    for (uint32_t i = 0; i < tasks.count; i++) {
        struct need need =
            need_for(&demand->settings, offer, plan->flow, tasks.at[i], (struct evidence){0});
        demand->cores += need.cores;
        demand->widest = MAX(demand->widest, need.cores);
        demand->any_by_default |= need.by_default;
        demand->any_stated |= !need.by_default;
        if (add_amount(demand, &demand->memory, need.memory, need.cores, side_by_side) < 0 ||
            add_amount(demand, &demand->gpus, need.gpus, need.cores, side_by_side) < 0)
            return -1;
    }
    return 0;
}

/* What the hungriest tasks that fit side by side need together, within `limit` unless that is 0.
 * The runner keeps within it, so it need not be the worst case. */
static int64_t at_once(struct amounts *amounts, uint32_t cores, int64_t limit)
{
    int64_t total = 0;
    for (uint32_t vacant = cores; vacant > 0 && amounts->each.count > 0 && total < INT64_MAX / 2;) {
        struct sheaf_heap_entry next = sheaf_heap_pop(&amounts->each);
        if (MIN(next.item, cores) <= vacant) {
            vacant -= MIN(next.item, cores);
            total -= next.key;
        }
    }
    return MAX(amounts->most, limit > 0 ? MIN(total, limit) : total);
}

static int64_t workers_own(const struct sheaf_plan *plan)
{
    int64_t own = (int64_t)sheaf_job_count(plan) * BYTES_PER_JOB;
    if (sheaf_edge_count(plan->flow) > 0)
        own += (int64_t)plan->flow->count * BYTES_PER_TASK_OF_A_GRAPH;
    return own >= NOTABLE_BYTES ? own : 0;
}

/* A task that states no memory never gets less than if nothing had been asked for. */
static int64_t memory_to_ask(const struct demand *demand, int64_t needed, int64_t usual)
{
    int64_t own = workers_own(demand->plan);
    if (!demand->any_by_default)
        return MAX(needed, LEAST_BYTES) + own;
    bool default_will_do = usual > 0 ? needed <= usual : !demand->any_stated;
    if (default_will_do && own == 0)
        return 0;
    return MAX(needed, usual > 0 ? usual : ASSUMED_DEFAULT) + own;
}

/* A pull worker goes from job to job, so it has all of the cores whatever this one could use. */
static uint32_t cores_to_ask(const struct demand *demand, const struct offer *offer)
{
    const struct sheaf_goal *goal = &demand->plan->goal;
    uint64_t cores = goal->job_cores;
    if (goal->dispatch == SHEAF_DISPATCH_FIXED)
        cores = MIN(cores, demand->cores);
    uint32_t most = most_cores(offer, (uint32_t)demand->gpus.most, demand->memory.most);
    return MAX(demand->widest, (uint32_t)MIN(cores, most ? most : INT32_MAX));
}

int demand_measure(struct demand *demand, struct sheaf_span tasks, const struct offer *offer,
                   struct job_size *size)
{
    if (gather(demand, tasks, offer) < 0)
        return -1;
    size->cores = size->used_cores = cores_to_ask(demand, offer);
    const struct sheaf_node *whole =
        whole_node_for(offer, size->cores, (uint32_t)demand->gpus.most, demand->memory.most);
    if (whole)
        size->cores = whole->cores;
    /* To ask for more would only keep the smaller nodes idle. */
    if (whole && offer->fills_nodes) {
        struct sheaf_node common =
            common_to_nodes(offer, size->cores, (uint32_t)demand->gpus.most, demand->memory.most);
        size->gpus = demand->gpus.most ? common.gpus : 0;
        size->memory = demand->any_stated ? common.memory : 0;
        return 0;
    }
    uint32_t width = whole ? whole->cores : MIN(size->cores, demand->plan->goal.job_cores);
    int64_t gpus =
        at_once(&demand->gpus, width, most_gpus(offer, size->cores, demand->memory.most));
    size->gpus = (uint32_t)MIN(gpus, INT32_MAX);

    int64_t largest = largest_memory(offer, size->cores, size->gpus);
    int64_t needed = at_once(&demand->memory, width, largest);
    size->memory = memory_to_ask(demand, needed, default_memory(offer, size->cores, size->gpus));
    /* Nobody else could use the rest of it. */
    if (whole && size->memory > 0)
        size->memory = MAX(size->memory, whole->memory);
    if (largest > 0)
        size->memory = MIN(size->memory, MAX(largest, needed));
    return 0;
}

void demand_free(struct demand *demand)
{
    free(demand->memory.each.entries);
    free(demand->gpus.each.entries);
}

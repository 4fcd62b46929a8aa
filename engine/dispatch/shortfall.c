#include "engine/dispatch/shortfall.h"
#include <sys/param.h>

enum {
    LARGEST_BATCH = 20000, /* the rest is submitted as these drain */
    BACKLOG_PER_SLOT = 4,
};

struct comparing {
    struct sheaf_ctx *ctx;
    struct shortfall *shortfall;
    const struct claims *claims;
    const struct requests *requests;
    const struct workers *workers;
    struct pace pace;
    uint32_t vacant; /* slots */
};

static int want(struct comparing *self, uint32_t job)
{
    struct shortfall *s = self->shortfall;
    if (SHEAF_RESERVE(self->ctx, s->wanted, s->wanted_capacity, s->wanted_count + 1) < 0)
        return -1;
    s->wanted[s->wanted_count++] = job;
    return 0;
}

int shortfall_add_surplus(struct sheaf_ctx *ctx, struct shortfall *shortfall,
                          const struct sheaf_worker *worker)
{
    if (worker->state == SHEAF_WORKER_RUNNING || !worker->id[0])
        return 0;
    if (SHEAF_RESERVE(ctx, shortfall->surplus, shortfall->surplus_capacity,
                      shortfall->surplus_count + 1) < 0)
        return -1;
    shortfall->surplus[shortfall->surplus_count++] = worker;
    return 0;
}

/* With no worker in the way, every job is submitted along with what it waits for. A batch takes
 * the most urgent jobs whose parents are done or in it. */
static int want_all(struct comparing *self)
{
    const struct claims *claims = self->claims;
    SHEAF_AUTOFREE uint32_t *submitted = sheaf_alloc(self->ctx, claims->count, sizeof *submitted);
    struct sheaf_heap ready = {0};
    int result = submitted ? 0 : -1;
    for (uint32_t job = 0; result == 0 && job < claims->count; job++)
        if (claims_is_ready(claims, job))
            result = sheaf_heap_push(self->ctx, &ready, 0, job);
    while (result == 0 && ready.count > 0 && self->shortfall->wanted_count < LARGEST_BATCH) {
        uint32_t job = sheaf_heap_pop(&ready).item;
        struct sheaf_span children = job_children(claims->table, job);
        result = want(self, job);
        for (uint32_t i = 0; result == 0 && i < children.count; i++) {
            uint32_t child = children.at[i];
            if (++submitted[child] == claims->jobs[child].waiting && claims_is_open(claims, child))
                result = sheaf_heap_push(self->ctx, &ready, 0, child);
        }
    }
    free(ready.entries);
    return result;
}

static int compare_fixed(struct comparing *self)
{
    const struct claims *claims = self->claims;
    const struct workers *workers = self->workers;
    /* Neither dependencies nor throttles reach from one site's batch to another's. */
    bool can_batch = !claims->table->mixes_sites;
    if (can_batch && workers_live(workers) == 0)
        return want_all(self);

    SHEAF_AUTOFREE bool *has_worker = sheaf_alloc(self->ctx, claims->count, sizeof *has_worker);
    if (!has_worker)
        return -1;
    for (size_t i = 0; i < workers->listed.count; i++) {
        const struct sheaf_worker *worker = &workers->listed.at[i];
        if (!worker_is_live(workers, worker))
            continue;
        uint32_t job = workers->requested.at[worker->number].job;
        if (job < claims->count && claims_is_open(claims, job))
            has_worker[job] = true;
        else if (shortfall_add_surplus(self->ctx, self->shortfall, worker) < 0)
            return -1;
    }
    /* A scheduler cannot throttle new workers together with earlier ones, so only the vacant slots
     * are filled. A long backlog waits until it can go as one batch. */
    uint64_t backlog = 0;
    for (uint32_t job = 0; job < claims->count; job++) {
        if (has_worker[job] || !claims_is_ready(claims, job))
            continue;
        if (backlog++ < self->vacant && want(self, job) < 0)
            return -1;
    }
    if (can_batch && backlog > (uint64_t)BACKLOG_PER_SLOT * claims->table->goal.slots)
        self->shortfall->wanted_count = 0;
    return 0;
}

/* Workers without a claim, as places in the list. */
struct spares {
    uint32_t *at;
    size_t count;
};

static void add_spares(struct spares *spares, const struct workers *workers, const bool *busy,
                       enum sheaf_worker_state state)
{
    for (uint32_t i = 0; i < workers->listed.count; i++) {
        const struct sheaf_worker *worker = &workers->listed.at[i];
        if (worker->state == state && worker_is_live(workers, worker) && !busy[worker->number])
            spares->at[spares->count++] = i;
    }
}

/* Removes the last spare worker that could take the job, and returns whether there was one. */
static bool assign_spare(const struct comparing *self, struct spares *spares, uint32_t job)
{
    const struct workers *workers = self->workers;
    for (size_t i = spares->count; i-- > 0;) {
        const struct requested_worker *spare =
            &workers->requested.at[workers->listed.at[spares->at[i]].number];
        if (worker_may_take(self->requests, spare, spare->host, job)) {
            spares->at[i] = spares->at[--spares->count];
            return true;
        }
    }
    return false;
}

/* Only a job that any worker of its class could take can be left to those that there are. */
static bool is_worth_a_worker(const struct comparing *self, uint32_t *allowances, uint32_t job)
{
    const struct requests *requests = self->requests;
    if (claims_next_round(self->claims, job) > 0 ||
        (requests->demand_hosts && job_hosts(requests->table, job).count > 0))
        return true;
    uint32_t *allowance = &allowances[class_of_job(requests, job)];
    if (*allowance == 0)
        return false;
    --*allowance;
    return true;
}

static int want_for_ready(struct comparing *self, struct spares *spares)
{
    const struct claims *claims = self->claims;
    /* By site: how many more jobs the workers that have been counted could take. */
    SHEAF_AUTOFREE uint32_t *rooms =
        sheaf_alloc(self->ctx, claims->table->offers.count, sizeof *rooms);
    SHEAF_AUTOFREE uint32_t *allowances =
        outlook_allowances(self->requests, self->workers, self->pace);
    if (!rooms || !allowances)
        return -1;
    for (uint32_t job = 0; job < claims->count; job++) {
        if (!claims_is_ready(claims, job))
            continue;
        uint32_t *room = &rooms[claims->table->jobs[job].site];
        if (*room > 0 && claims_grown_memory(claims, job) == 0) {
            --*room;
            continue;
        }
        if (!assign_spare(self, spares, job)) {
            if (self->shortfall->wanted_count >= self->vacant)
                continue;
            if (!is_worth_a_worker(self, allowances, job)) {
                self->shortfall->withholds = true;
                continue;
            }
            if (want(self, job) < 0)
                return -1;
        }
        *room += jobs_at_once(job_size_of(claims->table, job)) - 1;
    }
    return 0;
}

/* So that they are there when the graph widens. */
static int want_ahead(struct comparing *self)
{
    const struct claims *claims = self->claims;
    int64_t width = outlook_width(claims);
    int64_t size = MIN(width, self->vacant);
    for (uint32_t job = 0; job < claims->count && (int64_t)self->shortfall->wanted_count < size;
         job++)
        if (claims_is_open(claims, job) && !claims_is_ready(claims, job) && want(self, job) < 0)
            return -1;
    return width < 0 ? -1 : 0;
}

static int compare_pull(struct comparing *self, const bool *busy)
{
    const struct claims *claims = self->claims;
    const struct workers *workers = self->workers;
    SHEAF_AUTOFREE uint32_t *places = sheaf_alloc(self->ctx, workers->listed.count, sizeof *places);
    if (!places)
        return -1;
    /* Those that run come last, to be given work first. */
    struct spares spares = {places, 0};
    add_spares(&spares, workers, busy, SHEAF_WORKER_HELD);
    add_spares(&spares, workers, busy, SHEAF_WORKER_QUEUED);
    add_spares(&spares, workers, busy, SHEAF_WORKER_RUNNING);
    if (want_for_ready(self, &spares) < 0)
        return -1;
    if (self->requests->is_steady && workers->requested.count == 0 && want_ahead(self) < 0)
        return -1;

    /* A place in the queue is worth keeping for work that is still to come. */
    for (uint32_t job = 0; job < claims->count && spares.count > 0; job++)
        if (claims_is_open(claims, job) && !claims_is_ready(claims, job))
            assign_spare(self, &spares, job);
    for (size_t i = 0; i < spares.count; i++)
        if (shortfall_add_surplus(self->ctx, self->shortfall, &workers->listed.at[places[i]]) < 0)
            return -1;
    return 0;
}

/* Every node gets a worker, and they stay until nothing is left to claim. */
static int compare_allocation(struct comparing *self)
{
    uint32_t job = 0;
    while (job < self->claims->count && !claims_is_ready(self->claims, job))
        job++;
    if (job == self->claims->count || workers_live(self->workers) > 0)
        return 0;
    for (uint32_t slot = 0; slot < self->vacant; slot++)
        if (want(self, job) < 0)
            return -1;
    return 0;
}

static int by_site(const void *left, const void *right, void *rows)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct job_row *jobs = rows;
    if (jobs[a].site != jobs[b].site)
        return jobs[a].site < jobs[b].site ? -1 : 1;
    return (a > b) - (a < b);
}

int shortfall_find(struct shortfall *shortfall, const struct requests *requests,
                   const struct workers *workers, const bool *busy, struct pace pace)
{
    const struct claims *claims = requests->claims;
    const struct sheaf_goal *goal = &claims->table->goal;
    uint32_t live = workers_live(workers), slots = outlook_slots(claims->table, pace);
    uint32_t vacant = slots > live ? slots - live : 0;
    struct comparing self = {claims->campaign->ctx,
                             shortfall,
                             claims,
                             requests,
                             workers,
                             pace,
                             vacant < LARGEST_BATCH ? vacant : LARGEST_BATCH};
    if (requests->in_allocation)
        return compare_allocation(&self);
    int result =
        goal->dispatch == SHEAF_DISPATCH_PULL ? compare_pull(&self, busy) : compare_fixed(&self);
    if (claims->table->mixes_sites && shortfall->wanted_count > 0)
        qsort_r(shortfall->wanted, shortfall->wanted_count, sizeof *shortfall->wanted, by_site,
                claims->table->jobs);
    return result;
}

struct sheaf_span shortfall_at_site(const struct shortfall *shortfall,
                                    const struct job_table *table, size_t first)
{
    size_t end = first;
    while (end < shortfall->wanted_count &&
           table->jobs[shortfall->wanted[end]].site == table->jobs[shortfall->wanted[first]].site)
        end++;
    return (struct sheaf_span){shortfall->wanted + first, (uint32_t)(end - first)};
}

void shortfall_free(struct shortfall *shortfall)
{
    free(shortfall->wanted);
    free(shortfall->surplus);
}

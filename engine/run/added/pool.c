/* How many workers the added tasks need, and of what shapes; and submitting those. */
#include "core/base/context.h"
#include "engine/added/agenda.h"
#include "engine/dispatch/batch.h"
#include "engine/run/added/added.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

/* The ready tasks that one shape of worker is for. */
struct demand {
    struct shape worker;
    double cores, work; /* in all; the latter in core-seconds */
    double longest;     /* seconds */
};

struct adjustment {
    struct campaign *pool;
    const struct census *census;
    enum vantage vantage;
    struct demand *demands;
    size_t demand_count, demand_capacity;
    struct member *requests; /* alike ones together */
    size_t request_count, request_capacity;
    struct member *surplus;
    size_t surplus_count, surplus_capacity;
    bool is_hopeless;
};

static double seconds_of(int64_t microseconds)
{
    return (double)microseconds / SHEAF_SECOND;
}

/* What tasks are taking, or one that is still running has taken. */
static double pace_of(const struct docket *docket)
{
    double pace = seconds_of(docket->tally.pace), now = seconds_of(wall_clock());
    for (uint32_t task = 0; task < docket->tally.tasks; task++)
        if (docket_task(docket, task)->result.state == SHEAF_RUNNING)
            pace = fmax(pace, now - docket_task(docket, task)->claimed_at - 1);
    return pace;
}

static struct shape worker_for(const struct charter *charter, struct shape task)
{
    uint32_t abreast = task.gpus > 0 ? 1 : MAX(charter->job_cores / task.cores, 1);
    return (struct shape){.cores = MAX(task.cores, charter->job_cores),
                          .gpus = task.gpus,
                          .site = task.site,
                          .memory = (int64_t)fmin((double)task.memory * abreast, MOST_BYTES)};
}

bool member_serves(const struct charter *charter, const struct member *member, struct shape task)
{
    struct shape wanted = worker_for(charter, task);
    bool is_larger = member->shape.cores > wanted.cores || member->shape.gpus > wanted.gpus;
    return member_takes(member, task) && !member->has_notice &&
           (member->has_arrived || member->takes_any || !is_larger);
}

/* Tasks share a shape of worker unless they differ in more than a factor of two in memory. */
static struct demand *demand_for(struct adjustment *self, struct shape worker)
{
    for (struct demand *demand = self->demands; demand < self->demands + self->demand_count;
         demand++) {
        struct shape *known = &demand->worker;
        if (known->cores == worker.cores && known->gpus == worker.gpus &&
            known->site == worker.site &&
            ilogb((double)known->memory + 1) == ilogb((double)worker.memory + 1)) {
            known->memory = MAX(known->memory, worker.memory);
            return demand;
        }
    }
    if (SHEAF_RESERVE(self->pool->ctx, self->demands, self->demand_capacity,
                      self->demand_count + 1) < 0)
        return NULL;
    self->demands[self->demand_count] = (struct demand){.worker = worker};
    return &self->demands[self->demand_count++];
}

static int add_demand(struct adjustment *self, struct docket *docket, uint32_t task, double pace)
{
    struct shape shape;
    uint32_t place;
    if (task_shape(docket, &self->pool->sites, task, &shape) < 0)
        return -1;
    const struct sheaf_workflow *flow = docket_flow(docket, task, &place);
    double runtime = sheaf_task_number(flow, place, SHEAF_TASK_RUNTIME, pace);
    struct demand *demand = demand_for(self, worker_for(&docket->tally.charter, shape));
    if (!demand)
        return -1;
    uint32_t cores = shape.gpus > 0 ? demand->worker.cores : shape.cores;
    demand->cores += cores;
    demand->work += runtime * cores;
    demand->longest = fmax(demand->longest, runtime);
    return 0;
}

static int survey_demand(struct adjustment *self, struct docket *docket, struct sheaf_text *record)
{
    struct agenda agenda;
    double pace = pace_of(docket);
    uint32_t task;
    int found = agenda_init(&agenda, docket);
    self->demand_count = 0;
    while (found >= 0 && (found = agenda_next(&agenda, record, &task)) > 0)
        found = add_demand(self, docket, task, pace);
    agenda_free(&agenda);
    return found;
}

/* The workers that could take a demand's tasks. */
struct supply {
    uint32_t fitting, coming;
    uint32_t all, lending; /* of any shape, the plan's included */
};

static struct supply supply_for(const struct adjustment *self, const struct tally *tally,
                                struct shape shape)
{
    struct supply supply = {.all =
                                workers_live(&self->census->plans) + (uint32_t)self->request_count};
    shape.memory /= MAX(tally->charter.job_cores, 1);
    for (const struct member *member = tally->members;
         member < tally->members + tally->member_count; member++) {
        bool fits = member_serves(&tally->charter, member, shape);
        supply.fitting += fits;
        supply.coming += fits && !member->has_arrived;
        supply.all += !member->is_guest;
        supply.lending += member->lenders > 0;
    }
    return supply;
}

static uint32_t workers_wanted(const struct adjustment *self, const struct tally *tally,
                               const struct demand *demand)
{
    struct supply supply = supply_for(self, tally, demand->worker);
    /* A task that waits for a larger one must not keep that from ever getting a worker. */
    double room =
        (double)tally->charter.slots - supply.all + (supply.fitting ? 0 : MIN(supply.lending, 1));
    if (self->pool->allocation)
        return supply.all == 0 ? tally->charter.slots : 0;
    bool was_seen = tally->overhead > 0 && !self->pool->settings.overhead_is_given;
    double overhead = seconds_of(was_seen ? tally->overhead : tally->charter.overhead);
    double usable = ceil(demand->cores / demand->worker.cores) - supply.coming;
    double worth =
        workers_worth_starting(demand->work / demand->worker.cores, overhead, supply.fitting);
    if (demand->longest == 0)
        worth = (double)FIRST_WORKERS - supply.fitting;
    else if (demand->work >= overhead * demand->cores)
        worth = usable;
    return (uint32_t)fmax(0, fmin(fmin(fmax(worth, supply.fitting == 0), usable), room));
}

static int add_requests(struct adjustment *self, struct docket *docket, const struct demand *demand)
{
    const struct tally *tally = &docket->tally;
    for (uint32_t count = workers_wanted(self, tally, demand); count > 0; count--) {
        if (SHEAF_RESERVE(docket->ctx, self->requests, self->request_capacity,
                          self->request_count + 1) < 0)
            return -1;
        struct member *request = &self->requests[self->request_count];
        *request = (struct member){
            .key = unique_number(),
            .is_worker = true,
            .takes_any = self->pool->allocation,
            .shape = demand->worker,
            .requested = wall_clock(),
            .time = MAX(tally->charter.job_time,
                        tally->charter.job_time ? sheaf_microseconds(demand->longest * 1.5) : 0),
            .number = tally->next_worker + (uint32_t)self->request_count++};
        owner_describe_self(docket->run_path, request->process);
    }
    return 0;
}

/* Those that have arrived leave by themselves. Until then the queued ones may yet be needed. */
static int find_surplus(struct adjustment *self, const struct tally *tally)
{
    self->surplus_count = 0;
    for (size_t i = 0; i < tally->member_count; i++)
        if (tally->unfinished > 0 || tally->members[i].has_arrived)
            return 0;
    if (SHEAF_RESERVE(self->pool->ctx, self->surplus, self->surplus_capacity, tally->member_count) <
        0)
        return -1;
    for (size_t i = 0; i < tally->member_count; i++)
        if (tally->members[i].is_submitted)
            self->surplus[self->surplus_count++] = tally->members[i];
    return 0;
}

static int compose_requests(struct docket *docket, void *data, struct sheaf_text *record)
{
    struct adjustment *self = data;
    const struct tally *tally = &docket->tally;
    self->request_count = 0;
    if (tally->is_cancelled ||
        strcmp(campaign_view(self->pool, HURRIED).name, tally->charter.campaign) != 0)
        return 0;
    if (survey_demand(self, docket, record) < 0 || find_surplus(self, tally) < 0)
        return -1;
    /* An owner is about to submit the plan's workers. And a worker's step would die with it. */
    bool may_submit = (!self->census->has_owner || workers_live(&self->census->plans) > 0) &&
                      (self->vantage == FROM_OUTSIDE || !self->pool->allocation);
    self->is_hopeless = tally->barren >= tally->charter.attempts && tally->member_count == 0 &&
                        self->demand_count > 0;
    for (size_t i = 0; may_submit && !self->is_hopeless && i < self->demand_count; i++)
        if (add_requests(self, docket, &self->demands[i]) < 0)
            return -1;
    for (size_t i = 0; i < self->request_count; i++)
        record_add(record, (struct entry){.type = ENTRY_MEMBER, .member = self->requests[i]});
    for (size_t i = 0; i < self->surplus_count; i++)
        record_add(record, (struct entry){.type = ENTRY_LEAVE, .key = self->surplus[i].key});
    record_add(record,
               (struct entry){.type = ENTRY_LOOK,
                              .key = (uint64_t)wall_clock(),
                              .number = self->request_count > 0 && tally->member_count == 0});
    return 0;
}

/* Submitting. */

static int make_folders(const struct campaign *pool)
{
    SHEAF_AUTOFREE char *logs = sheaf_asprintf(pool->ctx, "%s/logs", pool->path);
    const char *const folders[] = {pool->path, pool->executor_path, logs};
    for (size_t i = 0; logs && i < SHEAF_COUNT_OF(folders); i++)
        if (mkdir(folders[i], 0755) < 0 && errno != EEXIST)
            return sheaf_fail_system(pool->ctx, errno, "cannot make %s", folders[i]);
    return logs ? 0 : -1;
}

static int find_leaving(struct batch *batch, const struct docket *docket,
                        const struct census *census)
{
    const struct tally *tally = &docket->tally;
    if (!(batch->leaving = sheaf_alloc(docket->ctx, census->listed.count, sizeof *batch->leaving)))
        return -1;
    batch->view.leaving.at = batch->leaving;
    for (const struct sheaf_worker *job = census->listed.at;
         job < census->listed.at + census->listed.count; job++) {
        bool is_member = false;
        for (size_t i = 0; i < tally->member_count; i++)
            is_member |= !tally->members[i].is_guest && tally->members[i].number == job->number;
        if (job->state == SHEAF_WORKER_RUNNING && !is_member)
            batch->leaving[batch->view.leaving.count++] = job->number;
    }
    return 0;
}

/* Returns how many of these alike requests the scheduler took. */
static int64_t submit(struct adjustment *self, const struct docket *docket,
                      const struct member *first, uint32_t count)
{
    struct campaign *pool = self->pool;
    double time = seconds_of(first->time);
    struct sheaf_request request = {first->shape.cores, first->shape.gpus, first->shape.memory,
                                    time, .runtime = time};
    struct batch batch = {.executor = campaign_executor_at(pool, first->shape.site),
                          .requests = sheaf_alloc(pool->ctx, count, sizeof *batch.requests)};
    for (uint32_t i = 0; batch.requests && i < count; i++)
        batch.requests[i] = &request;
    batch.view = (struct sheaf_batch){.requests = batch.requests,
                                      .first = first->number,
                                      .count = count,
                                      .slots = docket->tally.charter.slots,
                                      .dispatch = SHEAF_DISPATCH_PULL,
                                      .environment = pool->environment};
    int bad_hosts = workers_bad_hosts(pool->ctx, &(struct workers){.listed = self->census->listed},
                                      &batch.avoid);
    batch.view.avoid = bad_hosts > 0 ? batch.avoid.data : NULL;
    bool is_ready = bad_hosts >= 0 && batch.executor && batch.requests && make_folders(pool) == 0 &&
                    batch_write_script(&batch, pool) == 0 &&
                    find_leaving(&batch, docket, self->census) == 0;
    int64_t taken =
        is_ready ? batch_submit(&batch, pool, self->vantage == FROM_WORKER ? HURRIED : PATIENT)
                 : -1;
    batch_free(&batch);
    return taken;
}

/* Where a worker could not submit, it is at once the turn of whoever waits outside. */
static int compose_outcome(struct docket *docket, void *data, struct sheaf_text *record)
{
    const struct adjustment *self = data;
    bool any_refused = false;
    for (const struct member *request = self->requests;
         request < self->requests + self->request_count; request++) {
        const struct member *member = docket_member(docket, request->key);
        if (!member || member->has_arrived)
            continue;
        struct entry entry = {.type = request->is_submitted ? ENTRY_MEMBER : ENTRY_LEAVE,
                              .key = member->key,
                              .member = *member};
        entry.member.is_submitted = true;
        record_add(record, entry);
        any_refused |= !request->is_submitted;
    }
    if (any_refused && self->vantage == FROM_WORKER)
        record_add(record, (struct entry){.type = ENTRY_LOOK});
    return 0;
}

/* That one shape is refused is no reason to go without the others. */
static int submit_all(struct adjustment *self, struct docket *docket)
{
    struct isolated failure;
    context_isolate(&failure, docket->ctx);
    for (size_t first = 0, end = 0; first < self->request_count; first = end) {
        struct member *requests = self->requests;
        while (end < self->request_count &&
               shape_holds(requests[first].shape, requests[end].shape) &&
               shape_holds(requests[end].shape, requests[first].shape))
            end++;
        int64_t taken = submit(self, docket, &requests[first], (uint32_t)(end - first));
        if (taken < 0)
            context_adopt_failure(&failure.ctx, docket->ctx);
        for (int64_t i = 0; i < taken; i++)
            requests[first + (size_t)i].is_submitted = true;
    }
    if (docket_write(docket, compose_outcome, self) < 0)
        return -1;
    return sheaf_fault(&failure.ctx) ? context_adopt_failure(docket->ctx, &failure.ctx) : 0;
}

static int cancel_surplus(const struct adjustment *self)
{
    const struct workers all = {.listed = self->census->listed};
    SHEAF_AUTOFREE const char **ids =
        sheaf_alloc(self->pool->ctx, self->surplus_count, sizeof *ids);
    size_t count = 0;
    for (size_t i = 0; ids && i < self->surplus_count; i++) {
        const struct sheaf_worker *job = workers_latest(&all, self->surplus[i].number, NULL);
        if (job && *job->id)
            ids[count++] = job->id;
    }
    struct sheaf_campaign view = campaign_view(self->pool, HURRIED);
    return !ids ? -1 : count > 0 ? executor_cancel(self->pool->executor, &view, ids, count) : 0;
}

static int explain_barrenness(const struct adjustment *self, const struct tally *tally)
{
    const struct worker_list *listed = &self->census->listed;
    const char *reason = listed->count > 0 ? listed->at[listed->count - 1].reason : "";
    return sheaf_fail_system(
        self->pool->ctx, 0,
        "workers were submitted %u times and ended without taking any work%s%s; "
        "see logs/ and scheduler/ in %s",
        tally->barren, *reason ? ": " : "", reason, self->pool->path);
}

int pool_adjust(struct docket *docket, struct campaign *pool, const struct census *census,
                enum vantage vantage)
{
    struct adjustment self = {.pool = pool, .census = census, .vantage = vantage};
    int result = docket_write(docket, compose_requests, &self);
    if (result > 0 && self.is_hopeless)
        result = explain_barrenness(&self, &docket->tally);
    else if (result > 0)
        result = submit_all(&self, docket) < 0 ? -1 : cancel_surplus(&self);
    free(self.demands);
    free(self.requests);
    free(self.surplus);
    return result < 0 ? -1 : 0;
}

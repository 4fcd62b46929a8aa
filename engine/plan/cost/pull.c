/* Simulating pull dispatch. A worker takes the first ready job that it is large enough for,
 * whenever it has cores to spare and nothing at hand. What it runs are pieces: single tasks where a
 * job's tasks share cores, and otherwise whole jobs. */
#include "engine/plan/cost/pull.h"
#include <math.h>
#include <sys/param.h>

struct job_state {
    uint32_t waiting;    /* parents that have not ended; once it is taken, its own pieces */
    uint32_t slot, turn; /* its worker, and how many jobs that had taken before */
};

struct simulation {
    struct pool pool;
    bool by_task;
    struct job_state *jobs;
    /* By task, if those are the pieces. */
    uint32_t *waiting, *place; /* parents in its job that have not ended; where it is in that job */
    struct sheaf_heap running;
};

static uint32_t job_of_piece(const struct simulation *s, uint32_t piece)
{
    return s->by_task ? s->pool.plan->job_of[piece] : piece;
}

/* What needs a share of a worker's memory or GPUs keeps that share of its cores from others. */
static uint32_t width_of(const struct simulation *s, uint32_t piece, const struct worker *worker)
{
    const struct sheaf_workflow *flow = s->pool.plan->flow;
    struct job_size has = s->pool.classes[worker->class].size;
    if (has.cores == 1)
        return 1;
    double cores, memory, gpus;
    if (s->by_task) {
        cores = sheaf_task_width(flow, piece, has.cores);
        memory = sheaf_task_number(flow, piece, SHEAF_TASK_MEMORY, 0);
        gpus = sheaf_task_number(flow, piece, SHEAF_TASK_GPUS, 0);
    } else {
        const struct job_size *job = &s->pool.costing->sizes[piece];
        cores = job->used_cores;
        memory = (double)job->memory;
        gpus = job->gpus;
    }
    double share =
        fmax(has.memory ? memory / (double)has.memory : 0, has.gpus ? gpus / has.gpus : 0);
    return (uint32_t)fmin(fmax(cores, floor(share * has.cores)), has.cores);
}

static int hand_over(struct simulation *s, uint32_t piece)
{
    const struct job_state *job = &s->jobs[job_of_piece(s, piece)];
    int64_t order = (int64_t)job->turn << 32 | (s->by_task ? s->place[piece] : 0);
    return sheaf_heap_push(s->pool.ctx, &s->pool.workers[job->slot].at_hand, order, piece);
}

static int start_pieces(struct simulation *s, uint32_t slot)
{
    struct pool *pool = &s->pool;
    struct worker *worker = &pool->workers[slot];
    const int64_t *time = s->by_task ? pool->costing->task_time : pool->costing->job_time;
    while (worker->at_hand.count > 0) {
        uint32_t piece = worker->at_hand.entries->item, width = width_of(s, piece, worker);
        if (width > worker->free_cores)
            return 0;
        sheaf_heap_pop(&worker->at_hand);
        worker->free_cores -= width;
        if (sheaf_heap_push(pool->ctx, &s->running, pool->now + time[piece], piece) < 0)
            return -1;
    }
    return worker->free_cores > 0 ? pool_rest(pool, slot) : 0;
}

static int hand_over_tasks(struct simulation *s, uint32_t job)
{
    const struct sheaf_plan *plan = s->pool.plan;
    struct sheaf_span tasks = sheaf_job_tasks(plan, job);
    s->jobs[job].waiting = tasks.count;
    for (uint32_t i = 0; i < tasks.count; i++) {
        uint32_t task = tasks.at[i];
        struct sheaf_span parents = sheaf_task_parents(plan->flow, task);
        s->place[task] = i;
        for (uint32_t p = 0; p < parents.count; p++)
            s->waiting[task] += plan->job_of[parents.at[p]] == job;
        if (s->waiting[task] == 0 && hand_over(s, task) < 0)
            return -1;
    }
    return 0;
}

/* A worker whose time would run out first makes way for a new one. */
static int offer_job(struct simulation *s, uint32_t slot, struct class_state *class)
{
    struct pool *pool = &s->pool;
    struct worker *worker = &pool->workers[slot];
    uint32_t job = class->ready.entries->item;
    if (worker->taken > 0 && pool->costing->job_time[job] > worker->expires - pool->now) {
        worker->state = DRAINING;
        return pool_rest(pool, slot);
    }
    sheaf_heap_pop(&class->ready);
    s->jobs[job] = (struct job_state){1, slot, worker->taken++};
    worker->paid_cores = MAX(worker->paid_cores, costing_cores(pool->costing, job));
    if ((s->by_task ? hand_over_tasks(s, job) : hand_over(s, job)) < 0 || start_pieces(s, slot) < 0)
        return -1;
    return --class->untaken == 0 ? pool_dismiss_unneeded(pool) : 0;
}

/* The class of the first ready job that such a worker could take, or NULL. */
static struct class_state *most_urgent_for(const struct pool *pool, uint32_t worker_class)
{
    struct class_state *found = NULL;
    for (uint32_t i = 0; i < pool->class_count; i++) {
        struct class_state *class = &pool->classes[i];
        if (class->ready.count > 0 && class_serves(pool, worker_class, i) &&
            (!found || class->ready.entries->item < found->ready.entries->item))
            found = class;
    }
    return found;
}

static int feed_workers(struct simulation *s, uint32_t class)
{
    struct sheaf_heap *hungry = &s->pool.classes[class].hungry;
    for (struct class_state *ready; hungry->count && (ready = most_urgent_for(&s->pool, class));) {
        uint32_t slot = sheaf_heap_pop(hungry).item;
        struct worker *worker = &s->pool.workers[slot];
        if (!worker->is_hungry || worker->class != class)
            continue;
        worker->is_hungry = false;
        if (worker->free_cores > 0 && worker->at_hand.count == 0 && offer_job(s, slot, ready) < 0)
            return -1;
    }
    return 0;
}

static int make_ready(struct pool *pool, uint32_t job)
{
    return sheaf_heap_push(pool->ctx, &pool->classes[class_of(pool, job)].ready, 0, job);
}

static int end_job(struct simulation *s, uint32_t job)
{
    struct pool *pool = &s->pool;
    struct sheaf_span children = sheaf_job_children(pool->plan, job);
    pool->ended++;
    pool->classes[class_of(pool, job)].work -= pool->costing->job_time[job];
    for (uint32_t i = 0; i < children.count; i++)
        if (--s->jobs[children.at[i]].waiting == 0 && make_ready(pool, children.at[i]) < 0)
            return -1;
    return 0;
}

static int end_piece(struct simulation *s, uint32_t piece)
{
    const struct sheaf_plan *plan = s->pool.plan;
    uint32_t job = job_of_piece(s, piece), slot = s->jobs[job].slot;
    s->pool.workers[slot].free_cores += width_of(s, piece, &s->pool.workers[slot]);
    struct sheaf_span children =
        s->by_task ? sheaf_task_children(plan->flow, piece) : (struct sheaf_span){0};
    for (uint32_t i = 0; i < children.count; i++) {
        uint32_t child = children.at[i];
        if (plan->job_of[child] == job && --s->waiting[child] == 0 && hand_over(s, child) < 0)
            return -1;
    }
    if (--s->jobs[job].waiting == 0 && end_job(s, job) < 0)
        return -1;
    return start_pieces(s, slot);
}

static int64_t first_time(const struct sheaf_heap *events)
{
    return events->count > 0 ? events->entries->key : INT64_MAX;
}

/* All that happens at one instant does so before any job is taken. */
static int run(struct simulation *s)
{
    struct pool *pool = &s->pool;
    while (pool->ended < pool->plan->jobs.count) {
        for (uint32_t class = 0; class < pool->class_count; class ++)
            if (feed_workers(s, class) < 0)
                return -1;
        if (pool_staff(pool) < 0)
            return -1;
        pool->now = MIN(first_time(&s->running), first_time(&pool->alarms));
        while (first_time(&pool->alarms) == pool->now)
            if (pool_wake(pool) < 0)
                return -1;
        while (first_time(&s->running) == pool->now)
            if (end_piece(s, sheaf_heap_pop(&s->running).item) < 0)
                return -1;
    }
    return 0;
}

static int prepare_classes(struct simulation *s)
{
    struct pool *pool = &s->pool;
    const struct costing *costing = pool->costing;
    uint32_t cores = pool->plan->goal.job_cores, count = (uint32_t)MAX(costing->classes.count, 1);
    if (!(pool->classes = sheaf_alloc(pool->ctx, count, sizeof *pool->classes)))
        return -1;
    pool->class_count = count;
    s->by_task = cores > 1;
    for (uint32_t i = 0; i < count; i++) {
        struct job_size size = {.cores = cores, .used_cores = cores};
        if (costing->classes.count > 0)
            size = costing->classes.at[i];
        pool->classes[i] = (struct class_state){.size = size, .is_needed = true};
        s->by_task |= size.used_cores < size.cores;
    }
    bool is_pinned = costing->destination && costing->destination->demand_hosts;
    pool->is_steady = count == 1 && !(is_pinned && pool->plan->hosts.start);
    return 0;
}

static int prepare(struct simulation *s)
{
    struct pool *pool = &s->pool;
    const struct sheaf_plan *plan = pool->plan;
    if (prepare_classes(s) < 0 ||
        !(s->jobs = sheaf_alloc(pool->ctx, plan->jobs.count, sizeof *s->jobs)) ||
        !(pool->workers = sheaf_alloc(pool->ctx, pool->slots, sizeof *pool->workers)))
        return -1;
    if (s->by_task &&
        (!(s->waiting = sheaf_alloc(pool->ctx, plan->flow->count, sizeof(uint32_t))) ||
         !(s->place = sheaf_alloc(pool->ctx, plan->flow->count, sizeof(uint32_t)))))
        return -1;
    for (uint32_t slot = 0; slot < pool->slots; slot++)
        if (sheaf_heap_push(pool->ctx, &pool->vacant, 0, slot) < 0)
            return -1;
    for (uint32_t job = 0; job < plan->jobs.count; job++) {
        struct class_state *class = &pool->classes[class_of(pool, job)];
        class->untaken++;
        class->work += pool->costing->job_time[job];
        s->jobs[job].waiting = sheaf_job_parents(plan, job).count;
        if (s->jobs[job].waiting == 0 && make_ready(pool, job) < 0)
            return -1;
    }
    return 0;
}

static void release(struct simulation *s)
{
    struct pool *pool = &s->pool;
    for (uint32_t i = 0; i < pool->class_count; i++) {
        free(pool->classes[i].ready.entries);
        free(pool->classes[i].hungry.entries);
    }
    for (uint32_t slot = 0; pool->workers && slot < pool->slots; slot++)
        free(pool->workers[slot].at_hand.entries);
    free(pool->classes);
    free(pool->workers);
    free(pool->vacant.entries);
    free(pool->alarms.entries);
    free(s->jobs);
    free(s->waiting);
    free(s->place);
    free(s->running.entries);
}

int simulate_pull(struct sheaf_ctx *ctx, const struct costing *costing, uint32_t workers,
                  struct sheaf_prediction *prediction)
{
    const struct sheaf_plan *plan = costing->plan;
    struct simulation s = {.pool = {.ctx = ctx,
                                    .costing = costing,
                                    .plan = plan,
                                    .overhead = sheaf_microseconds(plan->goal.overhead),
                                    .slots = MIN(workers, plan->jobs.count)}};
    int result = prepare(&s) < 0 ? -1 : run(&s);
    prediction->makespan = (double)s.pool.now / SHEAF_SECOND;
    prediction->core_seconds = s.pool.held / SHEAF_SECOND;
    release(&s);
    return result;
}

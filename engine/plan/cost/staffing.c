/* When simulated workers come and go. It mirrors engine/dispatch/shortfall.c and idleness.c. */
#include "engine/plan/cost/pull.h"

bool class_serves(const struct pool *pool, uint32_t worker_class, uint32_t job_class)
{
    return worker_class == job_class ||
           size_serves(pool->costing->destination->offers, pool->classes[worker_class].size,
                       pool->classes[job_class].size);
}

static int set_alarm(struct pool *pool, uint32_t slot, int64_t time)
{
    pool->workers[slot].alarm = time;
    return sheaf_heap_push(pool->ctx, &pool->alarms, time, slot);
}

static int submit(struct pool *pool, uint32_t class)
{
    uint32_t slot = sheaf_heap_pop(&pool->vacant).item, cores = pool->classes[class].size.cores;
    double limit = pool->plan->goal.job_time;
    int64_t arrives = pool->now + pool->overhead;
    pool->workers[slot] = (struct worker){
        .state = QUEUED,
        .class = class,
        .free_cores = cores,
        .paid_cores = cores,
        .born = pool->now,
        .expires = limit > 0 ? arrives + sheaf_microseconds(usable_time(limit)) : INT64_MAX,
        .at_hand = pool->workers[slot].at_hand,
    };
    pool->classes[class].queued++;
    pool->classes[class].live++;
    return set_alarm(pool, slot, arrives);
}

static int leave(struct pool *pool, uint32_t slot)
{
    struct worker *worker = &pool->workers[slot];
    pool->held += (double)(pool->now - worker->born) * worker->paid_cores;
    pool->classes[worker->class].queued -= worker->state == QUEUED;
    pool->classes[worker->class].live--;
    *worker = (struct worker){.alarm = -1, .at_hand = worker->at_hand};
    return sheaf_heap_push(pool->ctx, &pool->vacant, 0, slot);
}

/* The class of the first ready job for which a worker may yet be wanted, or SHEAF_NONE. */
static uint32_t most_urgent_shortage(const struct pool *pool)
{
    uint32_t found = SHEAF_NONE;
    for (uint32_t i = 0; i < pool->class_count; i++) {
        const struct class_state *class = &pool->classes[i];
        if (class->allowed > 0 && class->ready.count > class->room &&
            (found == SHEAF_NONE ||
             class->ready.entries->item < pool->classes[found].ready.entries->item))
            found = i;
    }
    return found;
}

/* Each ready job, in the plan's order, gets a worker that is queued or else a new one. The jobs
 * that have been seen to go into `seen`. */
static int submit_for_ready(struct pool *pool, struct sheaf_heap *seen)
{
    for (uint32_t i; pool->vacant.count > 0 && (i = most_urgent_shortage(pool)) != SHEAF_NONE;) {
        struct class_state *class = &pool->classes[i];
        if (class->room == 0) {
            if (submit(pool, i) < 0)
                return -1;
            class->allowed--;
            class->room = jobs_at_once(class->size);
        }
        class->room--;
        if (sheaf_heap_push(pool->ctx, seen, 0, sheaf_heap_pop(&class->ready).item) < 0)
            return -1;
    }
    return 0;
}

int pool_staff(struct pool *pool)
{
    bool is_first = pool->now == 0 && pool->vacant.count == pool->slots && pool->ended == 0;
    while (is_first && pool->is_steady && pool->vacant.count > 0)
        if (submit(pool, 0) < 0)
            return -1;
    if (pool->vacant.count == 0)
        return 0;
    for (struct class_state *c = pool->classes; c < pool->classes + pool->class_count; c++) {
        c->room = (uint64_t)c->queued * jobs_at_once(c->size);
        c->allowed = pool->ended == 0
                         ? pool->slots
                         : workers_worth_starting((double)c->work, (double)pool->overhead, c->live);
    }
    struct sheaf_heap seen = {0};
    int result = submit_for_ready(pool, &seen);
    for (size_t i = 0; result == 0 && i < seen.count; i++) {
        uint32_t job = seen.entries[i].item;
        result = sheaf_heap_push(pool->ctx, &pool->classes[class_of(pool, job)].ready, 0, job);
    }
    free(seen.entries);
    return result;
}

/* When a worker that stays idle will leave. It always gets one look at the ready jobs. */
static int64_t end_of_patience(const struct pool *pool, const struct worker *worker)
{
    int64_t end = pool->is_steady ? worker->expires : worker->idle_since + pool->overhead;
    return end > worker->idle_since ? end : worker->idle_since + 1;
}

int pool_rest(struct pool *pool, uint32_t slot)
{
    struct worker *worker = &pool->workers[slot];
    struct class_state *class = &pool->classes[worker->class];
    if (worker_is_idle(pool, worker)) {
        if (worker->state == DRAINING || !class->is_needed)
            return leave(pool, slot);
        worker->idle_since = pool->now;
        int64_t end = end_of_patience(pool, worker);
        if (worker->alarm < 0 && end < INT64_MAX && set_alarm(pool, slot, end) < 0)
            return -1;
    }
    if (worker->is_hungry || worker->state == DRAINING)
        return 0;
    worker->is_hungry = true;
    return sheaf_heap_push(pool->ctx, &class->hungry, -pool->now, slot);
}

int pool_dismiss_unneeded(struct pool *pool)
{
    for (uint32_t i = 0; i < pool->class_count; i++) {
        pool->classes[i].is_needed = false;
        for (uint32_t k = 0; k < pool->class_count; k++)
            pool->classes[i].is_needed |= pool->classes[k].untaken > 0 && class_serves(pool, i, k);
    }
    for (uint32_t slot = 0; slot < pool->slots; slot++) {
        const struct worker *worker = &pool->workers[slot];
        if (worker->state != VACANT && worker_is_idle(pool, worker) &&
            !pool->classes[worker->class].is_needed && leave(pool, slot) < 0)
            return -1;
    }
    return 0;
}

int pool_wake(struct pool *pool)
{
    uint32_t slot = sheaf_heap_pop(&pool->alarms).item;
    struct worker *worker = &pool->workers[slot];
    if (worker->alarm != pool->now) /* it was set for an earlier worker */
        return 0;
    worker->alarm = -1;
    if (worker->state == QUEUED) {
        worker->state = WORKING;
        pool->classes[worker->class].queued--;
        return pool_rest(pool, slot);
    }
    if (!worker_is_idle(pool, worker))
        return 0;
    int64_t end = end_of_patience(pool, worker);
    return end > pool->now ? set_alarm(pool, slot, end) : leave(pool, slot);
}

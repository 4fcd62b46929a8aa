/* The simulator. A job is ready when its parents have ended, and a free slot takes the first ready
 * job in the plan. Jobs that end at one instant all end before any slot is refilled. */
#include "engine/plan/cost/cost.h"
#include <math.h>

/* Under pull dispatch, the worker that holds a slot. */
struct worker {
    int64_t born, idle_since;
    uint32_t cores; /* 0 until its first job */
};

struct simulation {
    const struct sheaf_plan *plan;
    const int64_t *job_time;
    int64_t overhead, life, now, last_start;
    double held; /* core-microseconds */

    uint32_t *waiting; /* each job's parents that have not ended */
    uint32_t next; /* ready jobs before this one are in `ready`; the rest are found by looking */
    struct sheaf_heap ready, running;

    /* For pull dispatch only. */
    struct worker *workers;
    uint32_t *worker_of;
    struct sheaf_heap idle;
};

/* A task that asks for more cores than a job has widens its job. */
static uint32_t job_cores(const struct sheaf_plan *plan, uint32_t job)
{
    double cores = plan->goal.job_cores;
    if (!plan->flow->number[SHEAF_TASK_CORES])
        return plan->goal.job_cores;
    struct sheaf_span tasks = sheaf_job_tasks(plan, job);
    for (uint32_t i = 0; i < tasks.count; i++)
        cores = fmax(cores, sheaf_task_width(plan->flow, tasks.at[i], UINT32_MAX));
    return (uint32_t)cores;
}

static uint32_t take_ready(struct simulation *s)
{
    if (s->ready.count)
        return sheaf_heap_pop(&s->ready).item;
    while (s->next < s->plan->jobs.count)
        if (s->waiting[s->next++] == 0)
            return s->next - 1;
    return SHEAF_NONE;
}

/* Gives the job to an idle worker, and returns when it ends. A worker whose time would run out
 * first makes way for a new one, which pays the overhead again. */
static int64_t pull(struct simulation *s, uint32_t job)
{
    s->worker_of[job] = sheaf_heap_pop(&s->idle).item;
    struct worker *worker = &s->workers[s->worker_of[job]];
    int64_t start = s->now;
    if (s->life && worker->cores && start + s->job_time[job] - worker->born > s->life) {
        s->held += (double)(s->now - worker->born) * worker->cores;
        *worker = (struct worker){.born = s->now};
        start += s->overhead;
    }
    uint32_t cores = job_cores(s->plan, job);
    worker->cores = cores > worker->cores ? cores : worker->cores;
    worker->idle_since = start + s->job_time[job];
    s->last_start = s->now;
    return worker->idle_since;
}

static int64_t submit(struct simulation *s, uint32_t job)
{
    int64_t time = s->overhead + s->job_time[job];
    s->held += (double)time * job_cores(s->plan, job);
    return s->now + time;
}

static int end_job(struct sheaf_ctx *ctx, struct simulation *s, uint32_t job)
{
    struct sheaf_span children = sheaf_job_children(s->plan, job);
    for (uint32_t i = 0; i < children.count; i++) {
        uint32_t child = children.at[i];
        if (--s->waiting[child] == 0 && child < s->next &&
            sheaf_heap_push(ctx, &s->ready, 0, child) < 0)
            return -1;
    }
    return s->workers ? sheaf_heap_push(ctx, &s->idle, s->now, s->worker_of[job]) : 0;
}

static int run(struct sheaf_ctx *ctx, struct simulation *s, uint32_t slots)
{
    for (;;) {
        uint32_t job;
        while (s->running.count < slots && (job = take_ready(s)) != SHEAF_NONE) {
            int64_t end = s->workers ? pull(s, job) : submit(s, job);
            if (sheaf_heap_push(ctx, &s->running, end, job) < 0)
                return -1;
        }
        if (!s->running.count)
            return 0;
        s->now = s->running.entries[0].key;
        while (s->running.count && s->running.entries[0].key == s->now)
            if (end_job(ctx, s, sheaf_heap_pop(&s->running).item) < 0)
                return -1;
    }
}

/* All workers start together, and an idle one stays until the last job has been taken. */
static int run_workers(struct sheaf_ctx *ctx, struct simulation *s, uint32_t slots)
{
    SHEAF_AUTOFREE struct worker *workers = sheaf_alloc(ctx, slots, sizeof *workers);
    SHEAF_AUTOFREE uint32_t *worker_of = sheaf_alloc(ctx, s->plan->jobs.count, sizeof *worker_of);
    if (!workers || !worker_of)
        return -1;
    s->workers = workers;
    s->worker_of = worker_of;
    s->now = slots ? s->overhead : 0;
    for (uint32_t i = 0; i < slots; i++)
        if (sheaf_heap_push(ctx, &s->idle, 0, i) < 0)
            return -1;
    if (run(ctx, s, slots) < 0)
        return -1;
    for (uint32_t i = 0; i < slots; i++) {
        int64_t gone =
            workers[i].idle_since > s->last_start ? workers[i].idle_since : s->last_start;
        s->held += (double)(gone - workers[i].born) * workers[i].cores;
    }
    return 0;
}

int plan_simulate(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, const int64_t *job_time,
                  struct sheaf_prediction *prediction)
{
    const struct sheaf_goal *goal = &plan->goal;
    uint32_t jobs = plan->jobs.count;
    if (goal->overhead * jobs > SHEAF_MAX_WORK)
        return sheaf_fail(ctx, "the overhead of %u jobs adds up to more than %g seconds", jobs,
                          SHEAF_MAX_WORK);
    SHEAF_AUTOFREE uint32_t *waiting = sheaf_alloc(ctx, jobs, sizeof *waiting);
    if (!waiting)
        return -1;
    for (uint32_t job = 0; plan->graph.edges && job < jobs; job++)
        waiting[job] = sheaf_job_parents(plan, job).count;

    struct simulation s = {.plan = plan,
                           .job_time = job_time,
                           .overhead = sheaf_microseconds(goal->overhead),
                           .life = sheaf_microseconds(goal->job_time),
                           .waiting = waiting};
    uint32_t slots = goal->slots < jobs ? goal->slots : jobs;
    int result =
        goal->dispatch == SHEAF_DISPATCH_PULL ? run_workers(ctx, &s, slots) : run(ctx, &s, slots);
    free(s.ready.entries);
    free(s.running.entries);
    free(s.idle.entries);
    prediction->makespan = (double)s.now / SHEAF_SECOND;
    prediction->core_seconds = s.held / SHEAF_SECOND;
    return result;
}

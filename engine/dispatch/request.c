#include "engine/dispatch/request.h"
#include <math.h>
#include <sheaf/cost.h>
#include <sys/param.h>

enum {
    STARTUP_SECONDS = 60,        /* for a worker to load the plan, and to hand over at its end */
    WORKER_BYTES_PER_TASK = 200, /* it holds the whole workflow */
    NOTABLE_BYTES = 128 << 20,   /* less is left to the site's default */
};

static double task_memory(const struct requests *requests, uint32_t task)
{
    const struct sheaf_workflow *flow = requests->plan->flow;
    double peak = sheaf_task_number(flow, task, SHEAF_TASK_PEAK_MEMORY, 0);
    return sheaf_task_number(flow, task, SHEAF_TASK_MEMORY,
                             peak >= NOTABLE_BYTES ? peak * (1 + requests->margin) : 0);
}

static double task_gpus(const struct requests *requests, uint32_t task)
{
    return sheaf_task_number(requests->plan->flow, task, SHEAF_TASK_GPUS, 0);
}

typedef double amount_fn(const struct requests *requests, uint32_t task);

/* What the hungriest tasks that fit side by side need together, or -1. The runner keeps within it,
 * so it need not be the worst case. */
static int64_t amount_at_once(const struct requests *requests, struct sheaf_span tasks,
                              amount_fn *amount, struct sheaf_heap *hungriest)
{
    const struct sheaf_plan *plan = requests->plan;
    uint32_t cores = plan->goal.job_cores;
    int64_t most = 0, total = 0;
    hungriest->count = 0;
    for (uint32_t i = 0; i < tasks.count; i++) {
        int64_t own = (int64_t)fmin(ceil(amount(requests, tasks.at[i])), 0x1p50);
        most = own > most ? own : most;
        if (own > 0 && cores > 1 && sheaf_heap_push(plan->ctx, hungriest, -own, tasks.at[i]) < 0)
            return -1;
    }
    for (uint32_t vacant = cores; vacant > 0 && hungriest->count > 0 && total < INT64_MAX / 2;) {
        struct sheaf_heap_entry next = sheaf_heap_pop(hungriest);
        uint32_t width = sheaf_task_width(plan->flow, next.item, cores);
        if (width <= vacant) {
            vacant -= width;
            total -= next.key;
        }
    }
    return total > most ? total : most;
}

static double with_margin(const struct requests *requests, double runtime)
{
    return ceil(runtime * (1 + requests->margin) + STARTUP_SECONDS);
}

static double within_limit(const struct requests *requests, double seconds)
{
    double limit = requests->plan->goal.job_time;
    return limit > 0 ? fmin(seconds, limit) : seconds;
}

double job_runtime(const struct requests *requests, uint32_t job)
{
    return sheaf_plan_prediction(requests->plan) ? sheaf_job_runtime(requests->plan, job) : -1;
}

static int measure_job(struct requests *requests, uint32_t job, struct sheaf_heap *scratch)
{
    const struct sheaf_plan *plan = requests->plan;
    struct sheaf_span tasks = sheaf_job_tasks(plan, job);
    double widest = 1, total = 0, runtime = job_runtime(requests, job);
    for (uint32_t i = 0; i < tasks.count; i++) {
        double cores =
            fmax(1, ceil(sheaf_task_number(plan->flow, tasks.at[i], SHEAF_TASK_CORES, 1)));
        widest = fmax(widest, cores);
        total += cores;
    }
    int64_t memory = amount_at_once(requests, tasks, task_memory, scratch);
    int64_t gpus = amount_at_once(requests, tasks, task_gpus, scratch);
    int64_t own = (int64_t)plan->flow->count * WORKER_BYTES_PER_TASK;
    requests->jobs[job] = (struct worker_size){
        .cores = (uint32_t)fmin(fmax(widest, fmin(total, plan->goal.job_cores)), INT32_MAX),
        .gpus = (uint32_t)fmin((double)gpus, INT32_MAX),
        .memory = own >= NOTABLE_BYTES ? own + (memory ? memory : NOTABLE_BYTES) : memory,
        .time = runtime < 0 ? plan->goal.job_time
                            : within_limit(requests, with_margin(requests, runtime)),
    };
    return memory < 0 || gpus < 0 ? -1 : 0;
}

/* Jobs of a class differ in memory by less than a factor of two. */
static struct worker_size *class_of(const struct requests *requests, uint32_t job)
{
    const struct worker_size *size = &requests->jobs[job];
    uint32_t cores = (uint32_t)fmax(size->cores, requests->plan->goal.job_cores);
    for (struct worker_size *class = requests->classes;
         class < requests->classes + requests->class_count; class ++)
        if (class->cores == cores && class->gpus == size->gpus &&
            ilogb((double)class->memory + 1) == ilogb((double)size->memory + 1))
            return class;
    return NULL;
}

static int add_to_class(struct requests *requests, uint32_t job)
{
    const struct sheaf_plan *plan = requests->plan;
    const struct worker_size *size = &requests->jobs[job];
    struct worker_size *class = class_of(requests, job);
    if (!class) {
        if (SHEAF_RESERVE(plan->ctx, requests->classes, requests->class_capacity,
                          requests->class_count + 1) < 0)
            return -1;
        const struct sheaf_prediction *whole = sheaf_plan_prediction(plan);
        class = &requests->classes[requests->class_count++];
        *class = *size;
        class->cores = (uint32_t)fmax(size->cores, plan->goal.job_cores);
        if (whole)
            class->time = within_limit(requests, with_margin(requests, whole->makespan));
    }
    class->memory = size->memory > class->memory ? size->memory : class->memory;
    return 0;
}

int requests_init(struct requests *requests, const struct campaign *campaign,
                  const struct sheaf_plan *plan)
{
    *requests = (struct requests){
        .plan = plan,
        .jobs = sheaf_alloc(campaign->ctx, sheaf_job_count(plan), sizeof *requests->jobs),
        .margin = campaign->settings.margin,
        .demand_hosts = campaign->settings.demand_hosts && !campaign->allocation,
        .in_allocation = campaign->allocation != NULL,
    };
    struct sheaf_heap scratch = {0};
    int result = requests->jobs ? 0 : -1;
    for (uint32_t job = 0; result == 0 && job < sheaf_job_count(plan); job++) {
        result = measure_job(requests, job, &scratch);
        if (result == 0 && plan->goal.dispatch == SHEAF_DISPATCH_PULL)
            result = add_to_class(requests, job);
    }
    free(scratch.entries);
    return result;
}

void requests_free(struct requests *requests)
{
    free(requests->jobs);
    free(requests->classes);
    *requests = (struct requests){0};
}

/* A job that was left unfinished casts doubt on its estimate: it gets twice the time, then all. */
static double time_for(const struct requests *requests, uint32_t job, uint32_t round)
{
    double time = requests->jobs[job].time;
    if (round < 2)
        return within_limit(requests, time * (round + 1));
    return requests->plan->goal.job_time;
}

/* With 0 for no limit. */
static bool lasts(double time, double wanted)
{
    return time == 0 || (wanted > 0 && time >= wanted);
}

struct worker_size request_for(const struct requests *requests, uint32_t job, uint32_t round)
{
    const struct worker_size *class = class_of(requests, job);
    struct worker_size size = class ? *class : requests->jobs[job];
    if (!lasts(size.time, time_for(requests, job, round)))
        size.time = time_for(requests, job, round);
    return size;
}

struct worker_size request_for_any(const struct requests *requests)
{
    struct worker_size size = {0};
    for (const struct worker_size *own = requests->jobs;
         own < requests->jobs + sheaf_job_count(requests->plan); own++) {
        size.cores = MAX(size.cores, own->cores);
        size.gpus = MAX(size.gpus, own->gpus);
        size.memory = MAX(size.memory, own->memory);
        size.time += own->time;
    }
    /* By then the estimates are in doubt. */
    size.time = within_limit(requests, 2 * size.time);
    return size;
}

bool job_lies_on(const struct sheaf_plan *plan, uint32_t job, uint32_t host)
{
    struct sheaf_span hosts = sheaf_job_hosts(plan, job);
    for (uint32_t i = 0; i < hosts.count; i++)
        if (hosts.at[i] == host)
            return true;
    return false;
}

bool host_suffices(const struct requests *requests, uint32_t job, uint32_t host)
{
    return !requests->demand_hosts || sheaf_job_hosts(requests->plan, job).count == 0 ||
           job_lies_on(requests->plan, job, host);
}

bool size_suffices(const struct requests *requests, uint32_t job, uint32_t round,
                   const struct worker_size *size, uint32_t host)
{
    if (requests->in_allocation)
        return true;
    if (!host_suffices(requests, job, host))
        return false;
    /* A worker with GPUs is too dear to spend on a job that needs none. One that is already there
     * may try with the time of the round before. */
    const struct worker_size *own = &requests->jobs[job];
    return size->cores >= own->cores && size->memory >= own->memory &&
           (own->gpus ? size->gpus >= own->gpus : size->gpus == 0) &&
           lasts(size->time, time_for(requests, job, round ? round - 1 : 0));
}

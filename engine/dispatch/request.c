#include "engine/dispatch/request.h"
#include "engine/settings/settings.h"
#include <math.h>
#include <sheaf/cost.h>
#include <string.h>

enum {
    STARTUP_SECONDS = 60,        /* for a worker to load the plan, and to hand over at its end */
    WORKER_BYTES_PER_TASK = 200, /* it holds the whole workflow */
    NOTABLE_BYTES = 128 << 20,   /* less is left to the site's default */
};

static double task_memory(const struct needs *needs, uint32_t task)
{
    const struct sheaf_workflow *flow = needs->plan->flow;
    double peak = sheaf_task_number(flow, task, SHEAF_TASK_PEAK_MEMORY, 0);
    return sheaf_task_number(flow, task, SHEAF_TASK_MEMORY,
                             peak >= NOTABLE_BYTES ? peak * (1 + needs->margin) : 0);
}

static double task_gpus(const struct needs *needs, uint32_t task)
{
    return sheaf_task_number(needs->plan->flow, task, SHEAF_TASK_GPUS, 0);
}

typedef double amount_fn(const struct needs *needs, uint32_t task);

/* What the hungriest tasks that fit side by side need together, or -1. The runner keeps within it,
 * so it need not be the worst case. */
static int64_t amount_at_once(const struct needs *needs, struct sheaf_span tasks, amount_fn *amount,
                              struct sheaf_heap *hungriest)
{
    const struct sheaf_plan *plan = needs->plan;
    uint32_t cores = plan->goal.job_cores;
    int64_t most = 0, total = 0;
    hungriest->count = 0;
    for (uint32_t i = 0; i < tasks.count; i++) {
        int64_t own = (int64_t)fmin(ceil(amount(needs, tasks.at[i])), 0x1p50);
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

static double with_margin(const struct needs *needs, double runtime)
{
    return ceil(runtime * (1 + needs->margin) + STARTUP_SECONDS);
}

static double within_limit(const struct needs *needs, double seconds)
{
    double limit = needs->plan->goal.job_time;
    return limit > 0 ? fmin(seconds, limit) : seconds;
}

double needs_runtime(const struct needs *needs, uint32_t job)
{
    return sheaf_plan_prediction(needs->plan) ? sheaf_job_runtime(needs->plan, job) : -1;
}

static int measure_job(struct needs *needs, uint32_t job, struct sheaf_heap *scratch)
{
    const struct sheaf_plan *plan = needs->plan;
    struct sheaf_span tasks = sheaf_job_tasks(plan, job);
    double widest = 1, total = 0, runtime = needs_runtime(needs, job);
    for (uint32_t i = 0; i < tasks.count; i++) {
        double cores =
            fmax(1, ceil(sheaf_task_number(plan->flow, tasks.at[i], SHEAF_TASK_CORES, 1)));
        widest = fmax(widest, cores);
        total += cores;
    }
    int64_t memory = amount_at_once(needs, tasks, task_memory, scratch);
    int64_t gpus = amount_at_once(needs, tasks, task_gpus, scratch);
    int64_t own = (int64_t)plan->flow->count * WORKER_BYTES_PER_TASK;
    needs->jobs[job] = (struct shape){
        .cores = (uint32_t)fmin(fmax(widest, fmin(total, plan->goal.job_cores)), INT32_MAX),
        .gpus = (uint32_t)fmin((double)gpus, INT32_MAX),
        .memory = own >= NOTABLE_BYTES ? own + (memory ? memory : NOTABLE_BYTES) : memory,
        .time =
            runtime < 0 ? plan->goal.job_time : within_limit(needs, with_margin(needs, runtime)),
    };
    return memory < 0 || gpus < 0 ? -1 : 0;
}

/* Jobs of a sort differ in memory by less than a factor of two. */
static struct shape *sort_of(const struct needs *needs, uint32_t job)
{
    const struct shape *shape = &needs->jobs[job];
    uint32_t cores = (uint32_t)fmax(shape->cores, needs->plan->goal.job_cores);
    for (struct shape *sort = needs->sorts; sort < needs->sorts + needs->sort_count; sort++)
        if (sort->cores == cores && sort->gpus == shape->gpus &&
            ilogb((double)sort->memory + 1) == ilogb((double)shape->memory + 1))
            return sort;
    return NULL;
}

static int add_to_sort(struct needs *needs, uint32_t job)
{
    const struct sheaf_plan *plan = needs->plan;
    const struct shape *shape = &needs->jobs[job];
    struct shape *sort = sort_of(needs, job);
    if (!sort) {
        if (SHEAF_RESERVE(plan->ctx, needs->sorts, needs->sort_capacity, needs->sort_count + 1) < 0)
            return -1;
        const struct sheaf_prediction *whole = sheaf_plan_prediction(plan);
        sort = &needs->sorts[needs->sort_count++];
        *sort = *shape;
        sort->cores = (uint32_t)fmax(shape->cores, plan->goal.job_cores);
        if (whole)
            sort->time = within_limit(needs, with_margin(needs, whole->makespan));
    }
    sort->memory = shape->memory > sort->memory ? shape->memory : sort->memory;
    return 0;
}

int needs_init(struct needs *needs, struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
               bool allocated)
{
    const char *rule = sheaf_option_text(settings(ctx, SECTION_PLACEMENT), "rule");
    *needs = (struct needs){
        .plan = plan,
        .jobs = sheaf_alloc(ctx, sheaf_job_count(plan), sizeof *needs->jobs),
        .margin = sheaf_option_real(settings(ctx, SECTION_DISPATCH), "margin"),
        .demand_hosts = !allocated && strcmp(rule, "demand") == 0,
        .anything_fits = allocated,
    };
    struct sheaf_heap scratch = {0};
    int result = needs->jobs ? 0 : -1;
    for (uint32_t job = 0; result == 0 && job < sheaf_job_count(plan); job++) {
        result = measure_job(needs, job, &scratch);
        if (result == 0 && plan->goal.dispatch == SHEAF_DISPATCH_PULL)
            result = add_to_sort(needs, job);
    }
    free(scratch.entries);
    return result;
}

void needs_free(struct needs *needs)
{
    free(needs->jobs);
    free(needs->sorts);
    *needs = (struct needs){0};
}

/* A job that was left unfinished casts doubt on its estimate: it gets twice the time, then all. */
static double time_for(const struct needs *needs, uint32_t job, uint32_t round)
{
    double time = needs->jobs[job].time;
    if (round < 2)
        return within_limit(needs, time * (round + 1));
    return needs->plan->goal.job_time;
}

/* With 0 for no limit. */
static bool lasts(double time, double wanted)
{
    return time == 0 || (wanted > 0 && time >= wanted);
}

struct shape needs_request(const struct needs *needs, uint32_t job, uint32_t round)
{
    const struct shape *sort = sort_of(needs, job);
    struct shape shape = sort ? *sort : needs->jobs[job];
    if (!lasts(shape.time, time_for(needs, job, round)))
        shape.time = time_for(needs, job, round);
    return shape;
}

bool job_lies_on(const struct sheaf_plan *plan, uint32_t job, uint32_t host)
{
    struct sheaf_span hosts = sheaf_job_hosts(plan, job);
    for (uint32_t i = 0; i < hosts.count; i++)
        if (hosts.at[i] == host)
            return true;
    return false;
}

bool needs_met(const struct needs *needs, uint32_t job, uint32_t round, const struct shape *shape,
               uint32_t host)
{
    if (needs->anything_fits)
        return true;
    if (needs->demand_hosts && sheaf_job_hosts(needs->plan, job).count > 0 &&
        !job_lies_on(needs->plan, job, host))
        return false;
    /* A worker with GPUs is too dear to spend on a job that needs none. One that is already there
     * may try with the time of the round before. */
    const struct shape *own = &needs->jobs[job];
    return shape->cores >= own->cores && shape->memory >= own->memory &&
           (own->gpus ? shape->gpus >= own->gpus : shape->gpus == 0) &&
           lasts(shape->time, time_for(needs, job, round ? round - 1 : 0));
}

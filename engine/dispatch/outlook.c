#include "engine/dispatch/outlook.h"
#include <math.h>
#include <sheaf/cost.h>
#include <sys/param.h>

/* Even a job that is estimated at nothing needs a worker for a moment. */
static int64_t duration(const struct job_table *table, uint32_t job)
{
    return MAX(table->jobs[job].runtime, 1);
}

/* Lists the jobs that are not done, with the earliest start of each. Returns how many there are. */
static uint32_t find_starts(const struct claims *claims, uint32_t *jobs, int64_t *start)
{
    const struct job_table *table = claims->table;
    uint32_t count = 0;
    for (uint32_t i = 0; i < claims->count; i++) {
        uint32_t job = table->graph.order ? table->graph.order[i] : i;
        if (claims->jobs[job].state == CLAIM_DONE)
            continue;
        jobs[count++] = job;
        struct sheaf_span children = job_children(table, job);
        for (uint32_t c = 0; c < children.count; c++)
            start[children.at[c]] = MAX(start[children.at[c]], start[job] + duration(table, job));
    }
    return count;
}

int64_t outlook_width(const struct claims *claims)
{
    struct sheaf_ctx *ctx = claims->campaign->ctx;
    SHEAF_AUTOFREE uint32_t *jobs = sheaf_alloc(ctx, claims->count, sizeof *jobs);
    SHEAF_AUTOFREE int64_t *start = sheaf_alloc(ctx, claims->count, sizeof *start);
    if (!jobs || !start)
        return -1;
    uint32_t count = find_starts(claims, jobs, start);
    int result = sheaf_sort(ctx, jobs, count, start, SHEAF_ASCENDING);
    struct sheaf_heap running = {0};
    size_t most = 0;
    for (uint32_t i = 0; result == 0 && i < count; i++) {
        while (running.count > 0 && running.entries->key <= start[jobs[i]])
            sheaf_heap_pop(&running);
        result =
            sheaf_heap_push(ctx, &running, start[jobs[i]] + duration(claims->table, jobs[i]), 0);
        most = MAX(most, running.count);
    }
    free(running.entries);
    if (result < 0 || count == 0)
        return result;
    uint32_t at_once = jobs_at_once(job_size_of(claims->table, *jobs));
    return (int64_t)((most + at_once - 1) / at_once);
}

static bool is_overdue(const struct job_table *table, struct pace pace)
{
    return table->makespan >= 0 && pace.spent > OVERDUE * pace.expected + table->goal.overhead;
}

uint32_t outlook_slots(const struct job_table *table, struct pace pace)
{
    return is_overdue(table, pace) ? table->ceiling : table->goal.slots;
}

/* Seconds, in the light of the pace. */
static double work_in(const struct job_table *table, uint32_t job, struct pace pace)
{
    if (table->makespan < 0 || pace.expected <= 0)
        return fmax(job_runtime(table, job), pace.task * table->jobs[job].tasks);
    return job_runtime(table, job) * fmax(1, pace.spent / pace.expected);
}

static void count_live(const struct requests *requests, const struct workers *workers,
                       uint32_t *live)
{
    for (size_t i = 0; i < workers->listed.count; i++) {
        const struct sheaf_worker *worker = &workers->listed.at[i];
        if (!worker_is_live(workers, worker) || worker->state == SHEAF_WORKER_HELD)
            continue;
        uint32_t class = class_of_worker(requests, &workers->requested.at[worker->number]);
        if (class != SHEAF_NONE)
            live[class]++;
    }
}

uint32_t *outlook_allowances(const struct requests *requests, const struct workers *workers,
                             struct pace pace)
{
    const struct claims *claims = requests->claims;
    const struct job_table *table = claims->table;
    struct sheaf_ctx *ctx = claims->campaign->ctx;
    size_t classes = requests->classes.count;
    SHEAF_AUTOFREE double *work = sheaf_alloc(ctx, classes, sizeof *work);
    SHEAF_AUTOFREE uint32_t *live = sheaf_alloc(ctx, classes, sizeof *live);
    uint32_t *allowed = work && live ? sheaf_alloc(ctx, classes, sizeof *allowed) : NULL;
    if (!allowed)
        return NULL;
    bool can_judge =
        is_overdue(table, pace) || (claims->done > 0 && (pace.task > 0 || table->makespan >= 0));
    for (uint32_t job = 0; can_judge && job < claims->count; job++)
        if (claims->jobs[job].state != CLAIM_DONE)
            work[class_of_job(requests, job)] += work_in(table, job, pace);
    count_live(requests, workers, live);
    bool goes_by_goal = claims->campaign->settings.overhead_is_given || pace.overhead <= 0;
    double overhead = goes_by_goal ? table->goal.overhead : pace.overhead;
    for (size_t i = 0; i < classes; i++)
        allowed[i] = can_judge ? workers_worth_starting(work[i], overhead, live[i]) : UINT32_MAX;
    return allowed;
}

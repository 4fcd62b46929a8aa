#include "engine/rundir/measures.h"
#include <math.h>
#include <sheaf/cost.h>
#include <sys/param.h>

static int ascending(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Of workers queued since then. Clocks may be a little off, so a wait can seem negative. */
static uint32_t gather_waits(const struct run *run, int64_t since, int64_t *waits)
{
    uint32_t count = 0;
    for (const struct runner_record *r = run->runners; r < run->runners + run->runner_count; r++)
        if (r->queued > 0 && r->queued >= since && r->started > r->queued)
            waits[count++] = r->started - r->queued;
    return count;
}

double overhead_seen(const struct run *run, uint32_t *count)
{
    SHEAF_AUTOFREE int64_t *waits = sheaf_alloc(run->ctx, run->runner_count, sizeof *waits);
    if (!waits)
        return -1;
    uint32_t seen = gather_waits(run, run->planned_at, waits);
    if (seen == 0)
        seen = gather_waits(run, 0, waits);
    if (count)
        *count = seen;
    qsort(waits, seen, sizeof *waits, ascending);
    int64_t median = seen > 0 ? waits[seen / 2] : 0;
    return (double)median / SHEAF_SECOND;
}

static double seconds_between(int64_t begin, int64_t end)
{
    return fmax((double)end - (double)begin, 0) / SHEAF_SECOND;
}

double task_pace(const struct run *run, int64_t now)
{
    double total = 0, longest = 0;
    uint32_t ended = 0;
    for (const struct result *r = run->results; r < run->results + run->count; r++) {
        if (r->attempt == 0 || r->runner < run->first_runner)
            continue;
        if (r->state == SHEAF_RUNNING) {
            longest = fmax(longest, seconds_between(r->start, now));
        } else {
            total += seconds_between(0, r->wall);
            ended++;
        }
    }
    return fmax(total / MAX(ended, 1), longest);
}

void jobs_pace(const struct run *run, int64_t now, double *spent, double *expected)
{
    const struct sheaf_plan *plan = run->plan;
    *spent = *expected = 0;
    for (uint32_t job = 0; plan->predicted && job < sheaf_job_count(plan); job++) {
        struct sheaf_span tasks = sheaf_job_tasks(plan, job);
        double seconds = 0;
        for (uint32_t i = 0; i < tasks.count; i++) {
            const struct result *r = &run->results[tasks.at[i]];
            if (r->attempt > 0 && r->runner >= run->first_runner)
                seconds += r->state == SHEAF_RUNNING ? seconds_between(r->start, now)
                                                     : seconds_between(0, r->wall);
        }
        *spent += seconds / plan->goal.job_cores;
        *expected += seconds > 0 ? sheaf_job_runtime(plan, job) : 0;
    }
}

uint32_t attempt_cores(const struct run *run, uint32_t task, const struct result *result)
{
    double cores = task < run->count ? sheaf_task_number(run->flow, task, SHEAF_TASK_CORES, 1) : 1;
    return (uint32_t)fmax(1, fmin(ceil(cores), run->runners[result->runner].cores));
}

static uint32_t task_of_row(const struct run *run, size_t row)
{
    size_t first_earlier = run->count + run->retired_count;
    if (row >= first_earlier)
        return run->earlier[row - first_earlier].task;
    return row < run->count ? (uint32_t)row : SHEAF_NONE;
}

struct sheaf_core_time core_time(const struct run *run, int64_t now)
{
    struct sheaf_core_time time = {0};
    for (const struct runner_record *r = run->runners; r < run->runners + run->runner_count; r++)
        if (!r->is_double)
            time.held += seconds_between(r->started, r->closed ? r->ended : now) * MAX(r->cores, 1);
    for (size_t row = 0; row < run_attempt_count(run); row++) {
        const struct result *result = run_row(run, row);
        if (result->attempt == 0 || result->runner >= run->runner_count)
            continue;
        bool is_running = result->state == SHEAF_RUNNING && row < run->count;
        double seconds =
            is_running ? seconds_between(result->start, now) : seconds_between(0, result->wall);
        time.used += seconds * attempt_cores(run, task_of_row(run, row), result);
    }
    return time;
}

/* Whether core-hours could have bought time. The schedule here is a plain one, first ready and
 * first served, so the planner can be expected to do as well once cost is no object. */
#include "engine/report/timeline.h"
#include <math.h>
#include <sys/param.h>

struct schedule {
    const struct run *run;
    uint32_t *unmet;         /* by task: its parents in the plan that have not been placed */
    int64_t *ready_at;       /* by task */
    struct sheaf_heap ready; /* tasks, by since when */
    struct sheaf_heap slots; /* those that have had a task, by when they are free */
};

static bool is_planned(const struct run *run, uint32_t task)
{
    return sheaf_job_of(run->plan, task) != SHEAF_NONE;
}

/* Returns the cores of the widest task. */
static double find_ready_tasks(struct schedule *self)
{
    const struct run *run = self->run;
    double widest = 1;
    for (uint32_t task = 0; task < run->count; task++) {
        if (!is_planned(run, task))
            continue;
        struct sheaf_span parents = sheaf_task_parents(run->flow, task);
        for (uint32_t i = 0; i < parents.count; i++)
            self->unmet[task] += is_planned(run, parents.at[i]);
        if (!self->unmet[task])
            sheaf_heap_push(run->ctx, &self->ready, 0, task);
        widest = fmax(widest, ceil(sheaf_task_number(run->flow, task, SHEAF_TASK_CORES, 1)));
    }
    return widest;
}

/* Returns when the last task ends, or 0 if one has no runtime. */
static int64_t place_tasks(struct schedule *self, size_t slots)
{
    const struct run *run = self->run;
    int64_t last = 0;
    while (self->ready.count > 0 && !sheaf_fault(run->ctx)) {
        uint32_t task = sheaf_heap_pop(&self->ready).item;
        double runtime = sheaf_task_number(run->flow, task, SHEAF_TASK_RUNTIME, -1);
        if (runtime < 0 || last > INT64_MAX / 2)
            return 0;
        int64_t free_at = self->slots.count < slots ? 0 : sheaf_heap_pop(&self->slots).key;
        int64_t end = MAX(free_at, self->ready_at[task]) + sheaf_microseconds(fmin(runtime, 1e9));
        sheaf_heap_push(run->ctx, &self->slots, end, task);
        last = MAX(last, end);
        struct sheaf_span children = sheaf_task_children(run->flow, task);
        for (const uint32_t *child = children.at; child != children.at + children.count; child++) {
            self->ready_at[*child] = MAX(self->ready_at[*child], end);
            if (is_planned(run, *child) && --self->unmet[*child] == 0)
                sheaf_heap_push(run->ctx, &self->ready, self->ready_at[*child], *child);
        }
    }
    return last;
}

/* Local runs and allocations never queue, and no budget applies to them. */
static bool was_thrifty(const struct run *run)
{
    const struct sheaf_plan *plan = run->plan;
    bool has_queued = false;
    for (size_t i = run->first_runner; i < run->runner_count; i++)
        has_queued |= run->runners[i].queued > 0;
    if (!has_queued || !plan->predicted)
        return false;
    return plan->goal.dispatch == SHEAF_DISPATCH_PULL ? plan->goal.slots < plan->ceiling
                                                      : sheaf_edge_count(run->flow) > 0;
}

double time_at_any_cost(const struct timeline *timeline)
{
    const struct run *run = timeline->run;
    const struct sheaf_goal *goal = &run->plan->goal;
    if (!was_thrifty(run))
        return 0;
    SHEAF_AUTOFREE uint32_t *unmet = sheaf_alloc(run->ctx, run->count, sizeof *unmet);
    SHEAF_AUTOFREE int64_t *ready_at = sheaf_alloc(run->ctx, run->count, sizeof *ready_at);
    if (!unmet || !ready_at)
        return -1;
    struct schedule schedule = {.run = run, .unmet = unmet, .ready_at = ready_at};
    size_t per_worker = (size_t)fmax(1, goal->job_cores / find_ready_tasks(&schedule));
    double seconds = in_seconds(place_tasks(&schedule, run->plan->ceiling * per_worker));
    free(schedule.ready.entries);
    free(schedule.slots.entries);
    if (sheaf_fault(run->ctx))
        return -1;
    /* Workers queue again each time that they reach their limit. */
    double rounds = goal->job_time > 0 ? ceil(seconds / goal->job_time) : 1;
    return seconds > 0 ? seconds + rounds * goal->overhead : 0;
}

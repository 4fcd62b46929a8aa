/* The figures of a run. */
#include "engine/report/timeline.h"
#include "engine/rundir/measures.h"
#include <sys/param.h>

static int find_critical_path(struct timeline *timeline)
{
    const struct sheaf_workflow *flow = timeline->run->flow;
    struct sheaf_span order = sheaf_workflow_order(flow);
    /* The longest chain that ends with each task, and the task before it there. */
    SHEAF_AUTOFREE double *length = sheaf_alloc(timeline->ctx, order.count, sizeof *length);
    SHEAF_AUTOFREE uint32_t *before = sheaf_alloc(timeline->ctx, order.count, sizeof *before);
    if (!length || !before)
        return -1;
    uint32_t last = SHEAF_NONE, count = 0;
    for (uint32_t i = 0; i < order.count; i++) {
        uint32_t task = order.at[i];
        struct episode episode = episode_of(timeline, task + 1);
        struct sheaf_span parents = sheaf_task_parents(flow, task);
        before[task] = SHEAF_NONE;
        if (!episode.result)
            continue;
        for (uint32_t p = 0; p < parents.count; p++)
            if (length[parents.at[p]] > length[task])
                length[task] = length[before[task] = parents.at[p]];
        length[task] += in_seconds(episode.end - episode.begin);
        if (last == SHEAF_NONE || length[task] > length[last])
            last = task;
    }
    for (uint32_t task = last; task != SHEAF_NONE; task = before[task])
        count++;
    if (!(timeline->critical_path = sheaf_alloc(timeline->ctx, count, sizeof(uint32_t))))
        return -1;
    timeline->figures.critical_path = (struct sheaf_span){timeline->critical_path, count};
    timeline->figures.critical_time = count ? length[last] : 0;
    for (uint32_t task = last; task != SHEAF_NONE; task = before[task])
        timeline->critical_path[--count] = task + 1;
    return 0;
}

static float task_number(const struct timeline *timeline, const struct episode *episode,
                         enum sheaf_number_field field)
{
    if (!episode->result || episode->task == SHEAF_NONE)
        return -1;
    return (float)sheaf_task_number(timeline->run->flow, episode->task, field, -1);
}

static void measure_context(struct timeline *timeline, uint32_t context)
{
    struct episode episode = context ? episode_of(timeline, context) : (struct episode){0};
    const struct result *result = episode.result;
    bool is_measured = result && result->peak_kib;
    timeline->expected[context] = task_number(timeline, &episode, SHEAF_TASK_RUNTIME);
    timeline->memory[context] = task_number(timeline, &episode, SHEAF_TASK_MEMORY);
    timeline->timeout[context] = task_number(timeline, &episode, SHEAF_TASK_TIMEOUT);
    timeline->cpu_time[context] = is_measured ? (float)in_seconds(result->cpu) : -1;
    timeline->peak_memory[context] = is_measured ? 1024.0f * (float)result->peak_kib : -1;
    timeline->cores[context] = result ? episode_cores(timeline, &episode) : 0;
    timeline->ending[context] = result ? result->ending : SHEAF_ENDING_NONE;
}

static int measure_contexts(struct timeline *timeline)
{
    struct sheaf_ctx *ctx = timeline->ctx;
    struct sheaf_figures *figures = &timeline->figures;
    uint32_t count = timeline->contexts;
    figures->expected = timeline->expected = sheaf_alloc(ctx, count, sizeof(float));
    figures->cpu_time = timeline->cpu_time = sheaf_alloc(ctx, count, sizeof(float));
    figures->peak_memory = timeline->peak_memory = sheaf_alloc(ctx, count, sizeof(float));
    figures->memory = timeline->memory = sheaf_alloc(ctx, count, sizeof(float));
    figures->timeout = timeline->timeout = sheaf_alloc(ctx, count, sizeof(float));
    figures->cores = timeline->cores = sheaf_alloc(ctx, count, sizeof(uint32_t));
    figures->ending = timeline->ending = sheaf_alloc(ctx, count, sizeof(uint8_t));
    if (sheaf_fault(ctx))
        return -1;
    for (uint32_t context = 0; context < count; context++)
        measure_context(timeline, context);
    return 0;
}

static int find_blockers(struct timeline *timeline)
{
    const struct run *run = timeline->run;
    uint32_t *blocker = sheaf_alloc(timeline->ctx, timeline->contexts, sizeof *blocker);
    if (!(timeline->figures.blocker = timeline->blocker = blocker))
        return -1;
    struct sheaf_span order = sheaf_workflow_order(run->flow);
    for (uint32_t i = 0; i < order.count; i++) {
        uint32_t task = order.at[i];
        if (run->results[task].state != SHEAF_BLOCKED)
            continue;
        struct sheaf_span parents = sheaf_task_parents(run->flow, task);
        for (uint32_t p = 0; p < parents.count && !blocker[task + 1]; p++) {
            uint32_t parent = parents.at[p];
            bool has_failed = run->results[parent].state == SHEAF_FAILED;
            blocker[task + 1] = has_failed ? parent + 1 : blocker[parent + 1];
        }
    }
    return 0;
}

/* A runner that is killed records no end, so its attempts last only until its last record. */
static bool is_cut_off(const struct timeline *timeline)
{
    const struct sheaf_figures *figures = &timeline->figures;
    for (uint32_t context = 1; context < timeline->contexts; context++) {
        if (figures->ending[context] != SHEAF_ENDING_LOST)
            continue;
        int64_t end = episode_of(timeline, context).end * TICKS;
        for (size_t i = 1; i < figures->sitting_times; i += 2)
            if (figures->sittings[i] == end)
                return true;
    }
    return false;
}

uint32_t count_left_out(const struct run *run)
{
    uint32_t count = 0;
    for (uint32_t task = 0; task < run->count; task++)
        count += run->results[task].state == SHEAF_PENDING &&
                 sheaf_job_of(run->plan, task) == SHEAF_NONE;
    return count;
}

/* A resumed run's plan covers only what was left, so it is set beside its own runners' time. */
static void compare_with_plan(struct timeline *timeline)
{
    const struct run *run = timeline->run;
    struct sheaf_figures *figures = &timeline->figures;
    int64_t begin = INT64_MAX, end = 0;
    for (size_t i = 0; i < run->runner_count; i++) {
        const struct stay *stay = &timeline->stays[i];
        figures->live |= !run->runners[i].closed;
        if (!stay->width || MAX(run->runners[i].queued, stay->begin) < run->planned_at)
            continue;
        begin = MIN(begin, stay->queued);
        end = MAX(end, stay->end);
    }
    figures->jobs = sheaf_job_count(run->plan);
    bool has_run = figures->jobs && begin <= end;
    const struct sheaf_prediction *prediction = has_run ? sheaf_plan_prediction(run->plan) : NULL;
    figures->actual = has_run ? in_seconds(end - begin) : figures->elapsed;
    figures->predicted = prediction ? prediction->makespan : -1;
    figures->lower_bound = prediction ? prediction->lower_bound : -1;
}

int work_out_figures(struct timeline *timeline, const struct sheaf_counts *counts)
{
    timeline->figures = (struct sheaf_figures){.tasks = counts->total,
                                               .done = counts->done,
                                               .failed = counts->failed,
                                               .blocked = counts->blocked,
                                               .running = counts->running,
                                               .pending = counts->pending};
    if (account_slot_time(timeline) < 0 || find_critical_path(timeline) < 0 ||
        measure_contexts(timeline) < 0 || find_blockers(timeline) < 0)
        return -1;
    struct sheaf_core_time cores = core_time(timeline->run, timeline->now);
    timeline->figures.held = cores.held;
    timeline->figures.used = cores.used;
    compare_with_plan(timeline);
    timeline->figures.cut_off = is_cut_off(timeline);
    timeline->figures.live |= timeline->is_going && counts->pending;
    timeline->figures.stopped =
        !timeline->figures.live && counts->pending > count_left_out(timeline->run);
    sheaf_text_add_word(&timeline->directory, timeline->run->path);
    timeline->figures.directory = sheaf_text_get(timeline->ctx, &timeline->directory);
    if (!timeline->figures.directory || give_advice(timeline) < 0)
        return -1;
    return (timeline->figures.advice = sheaf_text_get(timeline->ctx, &timeline->advice)) ? 0 : -1;
}

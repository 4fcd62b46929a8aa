/* The clusterer that needs no tuning. doc/internals/auto.md explains its method. */
#include "search.h"
#include <sheaf/clusterer.h>

static int check_time_limit(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, double limit)
{
    for (uint32_t task = 0; limit > 0 && task < sheaf_task_count(flow); task++) {
        double runtime = sheaf_task_number(flow, task, SHEAF_TASK_RUNTIME, 0);
        if (runtime > limit)
            return sheaf_task_fail(
                ctx, flow, task, "takes %s, and a job may last only %s; raise --job-time",
                sheaf_show_duration(runtime).text, sheaf_show_duration(limit).text);
    }
    return 0;
}

static void note_estimates(struct sheaf_ctx *ctx, uint32_t known, uint32_t tasks, double limit)
{
    if (known == 0)
        sheaf_note(ctx, "no task has a runtime, so all get equal weights%s",
                   limit > 0 ? " and jobs may outlast the time limit" : "");
    else if (known < tasks)
        sheaf_note(ctx,
                   "no runtime for %s of %s tasks, so each gets the mean of its kind, else of all",
                   sheaf_show_count(tasks - known).text, sheaf_show_count(tasks).text);
}

/* One task to a job, the longest path to the end first. */
static int add_singles(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, bool timed,
                       struct sheaf_plan *plan)
{
    uint32_t count = sheaf_task_count(flow);
    SHEAF_AUTOFREE uint32_t *tasks = sheaf_alloc(ctx, count, sizeof *tasks);
    if (!tasks)
        return -1;
    for (uint32_t task = 0; task < count; task++)
        tasks[task] = task;
    if (timed || sheaf_edge_count(flow)) {
        SHEAF_AUTOFREE int64_t *path = sheaf_estimate_tasks(ctx, flow);
        if (!path)
            return -1;
        add_longest_paths(flow, path);
        if (sheaf_sort(ctx, tasks, count, path, SHEAF_DESCENDING) < 0)
            return -1;
    }
    if (!timed && put_largest_first(ctx, flow, tasks, count, NULL) < 0)
        return -1;
    for (uint32_t i = 0; i < count; i++)
        if (sheaf_job_add(plan, NULL, &tasks[i], 1) < 0)
            return -1;
    return 0;
}

static int add_jobs(struct problem *p, const struct draft *draft, struct sheaf_plan *plan)
{
    struct schedule s = {0};
    SHEAF_AUTOFREE uint32_t *jobs = sheaf_alloc(p->ctx, draft->jobs, sizeof *jobs);
    if (!jobs)
        return -1;
    for (uint32_t job = 0; job < draft->jobs; job++)
        jobs[job] = job;
    int result = schedule_load(p, &s, draft);
    if (result == 0)
        result = sheaf_sort(p->ctx, jobs, draft->jobs, draft->rank, SHEAF_ASCENDING);
    if (result == 0 && !p->timed)
        result = put_largest_first(p->ctx, p->flow, jobs, draft->jobs, draft->job_of);
    for (uint32_t i = 0; i < draft->jobs && result == 0; i++)
        result = sheaf_job_add(plan, NULL, tasks_of(&s, jobs[i]), s.job[jobs[i]].tasks.count);
    schedule_free(&s);
    return result;
}

static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    uint32_t tasks = sheaf_task_count(flow), known = sheaf_runtimes_known(flow);
    if (check_time_limit(ctx, flow, goal->job_time) < 0)
        return -1;
    bool singles = goal->overhead < NEXT_TO_NOTHING && goal->job_cores == 1 &&
                   goal->dispatch == SHEAF_DISPATCH_FIXED;
    if (!singles)
        note_estimates(ctx, known, tasks,
                       goal->dispatch == SHEAF_DISPATCH_FIXED ? goal->job_time : 0);
    if (singles)
        return add_singles(ctx, flow, known > 0, plan);

    struct problem p;
    struct draft draft = {0};
    int result = problem_init(&p, ctx, flow, goal);
    p.random = (uint64_t)sheaf_option_integer(ctx, "seed");
    if (result == 0)
        result = search(&p, sheaf_option_real(ctx, "effort"),
                        sheaf_option_real(ctx, "locality_delay"), &draft);
    if (result == 0)
        result = add_jobs(&p, &draft, plan);
    draft_free(&draft);
    problem_free(&p);
    return result;
}

static const struct sheaf_option options[] = {
    {"effort", SHEAF_REAL, "1",
     "How long to search: 2 is twice as long, 0 takes the first good plan"},
    {"seed", SHEAF_INTEGER, "0", "Where the search's random choices start"},
    {"locality_delay", SHEAF_REAL, "0.04",
     "Share of the predicted time to give up for bundling by host; 0 ignores hosts"},
    {0},
};
static const struct sheaf_clusterer ops = {.cluster = cluster};
SHEAF_CLUSTERER(ops, .name = "auto", .summary = "Search for the plan that ends soonest",
                .options = options);

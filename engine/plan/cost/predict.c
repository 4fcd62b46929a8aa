/* Putting the cost model's figures on a plan. */
#include "engine/plan/cost/cost.h"

static bool all_known(const struct sheaf_workflow *flow, struct sheaf_span tasks)
{
    for (uint32_t i = 0; i < tasks.count; i++)
        if (sheaf_task_number(flow, tasks.at[i], SHEAF_TASK_RUNTIME, -1) < 0)
            return false;
    return true;
}

int plan_predict(struct sheaf_ctx *ctx, struct sheaf_plan *plan)
{
    const struct sheaf_workflow *flow = plan->flow;
    free(plan->job_runtime);
    plan->job_runtime = NULL;
    plan->predicted = false;
    if (sheaf_runtimes_known(flow) == 0)
        return 0;

    SHEAF_AUTOFREE int64_t *runtime = sheaf_estimate_tasks(ctx, flow);
    if (!runtime)
        return -1;
    SHEAF_AUTOFREE int64_t *job_time =
        sheaf_estimate_jobs(ctx, flow, runtime, &plan->jobs, plan->goal.job_cores);
    if (!job_time ||
        !(plan->job_runtime = sheaf_alloc(ctx, plan->jobs.count, sizeof *plan->job_runtime)))
        return -1;
    bool complete = true;
    for (uint32_t job = 0; job < plan->jobs.count; job++) {
        bool known = all_known(flow, sheaf_job_tasks(plan, job));
        plan->job_runtime[job] = known ? (double)job_time[job] / SHEAF_SECOND : -1;
        complete &= known;
    }
    if (!complete)
        return 0;

    if (plan_simulate(ctx, plan, job_time, &plan->prediction) < 0)
        return -1;
    int64_t bound = plan_lower_bound(ctx, plan, runtime);
    if (bound < 0)
        return -1;
    plan->prediction.lower_bound = (double)bound / SHEAF_SECOND;
    plan->predicted = true;
    return 0;
}

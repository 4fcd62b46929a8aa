/* Putting the cost model's figures on a plan. */
#include "engine/plan/cost/cost.h"

static bool all_known(const struct sheaf_workflow *flow, struct sheaf_span tasks)
{
    for (uint32_t i = 0; i < tasks.count; i++)
        if (sheaf_task_number(flow, tasks.at[i], SHEAF_TASK_RUNTIME, -1) < 0)
            return false;
    return true;
}

static int predict(struct sheaf_ctx *ctx, struct sheaf_plan *plan, const struct costing *costing)
{
    const struct sheaf_goal *goal = &plan->goal;
    if (!(plan->job_runtime = sheaf_alloc(ctx, plan->jobs.count, sizeof *plan->job_runtime)))
        return -1;
    bool complete = true;
    for (uint32_t job = 0; job < plan->jobs.count; job++) {
        bool known = all_known(plan->flow, sheaf_job_tasks(plan, job));
        plan->job_runtime[job] = known ? (double)costing->job_time[job] / SHEAF_SECOND : -1;
        complete &= known;
    }
    if (!complete)
        return 0;

    if (goal->overhead * plan->jobs.count > SHEAF_MAX_WORK)
        return sheaf_fail(ctx, "the overhead of %u bundles adds up to more than %g seconds",
                          plan->jobs.count, SHEAF_MAX_WORK);
    int simulated = goal->dispatch == SHEAF_DISPATCH_PULL
                        ? simulate_pull(ctx, costing, goal->slots, &plan->prediction)
                        : simulate_fixed(ctx, costing, &plan->prediction);
    int64_t bound = simulated < 0 ? -1 : plan_lower_bound(ctx, plan, costing->task_time);
    if (bound < 0)
        return -1;
    plan->prediction.lower_bound = (double)bound / SHEAF_SECOND;
    plan->predicted = true;
    return 0;
}

int plan_predict_at(struct sheaf_ctx *ctx, struct sheaf_plan *plan,
                    const struct destination *destination)
{
    free(plan->job_runtime);
    plan->job_runtime = NULL;
    plan->predicted = false;
    if (sheaf_runtimes_known(plan->flow) == 0)
        return 0;
    struct costing costing;
    int result = costing_open(ctx, &costing, plan, destination);
    if (result == 0)
        result = predict(ctx, plan, &costing);
    costing_close(&costing);
    return result;
}

int plan_predict(struct sheaf_ctx *ctx, struct sheaf_plan *plan)
{
    return plan_predict_at(ctx, plan, NULL);
}

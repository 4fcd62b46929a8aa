#include "engine/plan/cost/cost.h"
#include "engine/resources/demand.h"
#include <sys/param.h>

static int measure_jobs(struct sheaf_ctx *ctx, struct costing *self)
{
    const struct sheaf_plan *plan = self->plan;
    self->sizes = sheaf_alloc(ctx, plan->jobs.count, sizeof *self->sizes);
    self->class = sheaf_alloc(ctx, plan->jobs.count, sizeof *self->class);
    struct demand demand = {.ctx = ctx, .plan = plan, .settings = need_settings(ctx)};
    int result = self->sizes && self->class ? 0 : -1;
    for (uint32_t job = 0; result == 0 && job < plan->jobs.count; job++) {
        struct sheaf_span tasks = sheaf_job_tasks(plan, job);
        struct job_size *size = &self->sizes[job];
        size->site = site_of(self->destination->sites, plan->flow, *tasks.at);
        if (demand_measure(&demand, tasks, &self->destination->offers->at[size->site], size) < 0 ||
            (self->class[job] = size_classes_add(ctx, &self->classes, *size)) == SHEAF_NONE)
            result = -1;
    }
    demand_free(&demand);
    return result;
}

int costing_open(struct sheaf_ctx *ctx, struct costing *costing, const struct sheaf_plan *plan,
                 const struct destination *destination)
{
    *costing = (struct costing){.plan = plan, .destination = destination};
    if (!(costing->task_time = sheaf_estimate_tasks(ctx, plan->flow)) ||
        !(costing->job_time = sheaf_estimate_jobs(ctx, plan->flow, costing->task_time, &plan->jobs,
                                                  plan->goal.job_cores)))
        return -1;
    return destination ? measure_jobs(ctx, costing) : 0;
}

void costing_close(struct costing *costing)
{
    free(costing->task_time);
    free(costing->job_time);
    free(costing->sizes);
    free(costing->class);
    free(costing->classes.at);
}

/* A task that asks for more cores than a job has widens its job. */
uint32_t costing_cores(const struct costing *costing, uint32_t job)
{
    const struct sheaf_plan *plan = costing->plan;
    if (costing->sizes)
        return costing->sizes[job].cores;
    uint32_t cores = plan->goal.job_cores;
    if (!plan->flow->number[SHEAF_TASK_CORES])
        return cores;
    struct sheaf_span tasks = sheaf_job_tasks(plan, job);
    for (uint32_t i = 0; i < tasks.count; i++)
        cores = MAX(cores, sheaf_task_width(plan->flow, tasks.at[i], UINT32_MAX));
    return cores;
}

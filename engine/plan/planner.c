#include "engine/plan/planner.h"
#include "core/host/host.h"
#include "engine/plan/cluster.h"
#include "engine/plan/cost/cost.h"
#include "engine/plan/placement/placement.h"
#include "engine/settings/settings.h"
#include <math.h>
#include <string.h>

#define ROOM_FOR_LONGEST 1.5

static int apply_defaults(const struct sheaf_ctx *run, struct sheaf_workflow *flow)
{
    static const char *const keys[] = {
        [SHEAF_TASK_RUNTIME] = "runtime",
        [SHEAF_TASK_CORES] = "cores",
        [SHEAF_TASK_MEMORY] = "memory",
        [SHEAF_TASK_GPUS] = "gpus",
    };
    for (enum sheaf_number_field field = 0; field < COUNT_OF(keys); field++) {
        if (!sheaf_option_given(run, keys[field]))
            continue;
        double value = sheaf_option_real(run, keys[field]);
        for (uint32_t task = 0; task < flow->count; task++)
            if (sheaf_task_number(flow, task, field, -1) < 0)
                sheaf_task_set_number(flow, task, field, value);
    }
    return workflow_result(flow, 0);
}

static double setting_or(const struct sheaf_ctx *run, const char *key, double otherwise)
{
    return sheaf_option_given(run, key) ? sheaf_option_real(run, key) : otherwise;
}

/* The site's usual time, or as much more as its limit allows if a task is known to need it. */
static double default_job_time(const struct planner *planner)
{
    double time = planner->site.job_time, limit = planner->site.time_limit;
    for (uint32_t task = 0; time > 0 && task < planner->flow->count; task++)
        time = fmax(time, ROOM_FOR_LONGEST *
                              sheaf_task_number(planner->flow, task, SHEAF_TASK_RUNTIME, 0));
    return limit > 0 ? fmin(time, limit) : time;
}

void planner_choose_goal(struct planner *planner)
{
    const struct sheaf_ctx *run = settings(planner->ctx, SECTION_RUN);
    const struct sheaf_site *site = &planner->site;
    struct sheaf_goal *goal = &planner->goal;
    goal->job_cores = (uint32_t)setting_or(run, "job_cores", site->job_cores ? site->job_cores : 1);
    /* A site counts its slots in jobs of its own size. */
    uint32_t slots = site->job_cores ? site->slots : site->slots / goal->job_cores;
    goal->slots = (uint32_t)setting_or(run, "slots", slots ? slots : 1);
    if (site->allocation && slots > 0 && goal->slots > slots)
        goal->slots = slots;
    goal->overhead = setting_or(run, "overhead", site->overhead);
    goal->job_time = setting_or(run, "job_time", default_job_time(planner));

    const char *dispatch = sheaf_option_text(run, "dispatch");
    bool pull = strcmp(dispatch, "auto") == 0
                    ? planner->remote && (planner->rough || !workflow_has_runtimes(planner->flow))
                    : strcmp(dispatch, "pull") == 0;
    goal->dispatch = pull || site->allocation ? SHEAF_DISPATCH_PULL : SHEAF_DISPATCH_FIXED;
}

int planner_open(struct sheaf_ctx *ctx, struct planner *planner, struct sheaf_workflow *flow)
{
    const struct sheaf_ctx *run = settings(ctx, SECTION_RUN);
    *planner = (struct planner){.ctx = ctx, .flow = flow};
    if (apply_defaults(run, flow) < 0 ||
        !(planner->executor = sheaf_open_configured(ctx, SHEAF_KIND_EXECUTOR, NULL)))
        return -1;
    const struct sheaf_executor *ops = plugin_ops(planner->executor);
    if (plugin_result(planner->executor, ops->describe(planner->executor, &planner->site)) < 0)
        return -1;
    planner->remote = ops->submit != NULL;
    planner_choose_goal(planner);
    return (planner->placement = placement_survey(ctx, flow)) ? 0 : -1;
}

struct sheaf_plan *planner_plan(struct planner *planner, const char *chain, const bool *wanted)
{
    struct sheaf_ctx *ctx = planner->ctx;
    if (!chain)
        chain = sheaf_option_text(settings(ctx, SECTION_PLUGINS), "clusterer");
    struct sheaf_plan *plan = plan_cluster_some(ctx, planner->flow, &planner->goal, chain, wanted);
    if (plan && placement_assign(ctx, planner->placement, plan) == 0 &&
        plan_predict(ctx, plan) == 0)
        return plan;
    sheaf_plan_free(plan);
    return NULL;
}

void planner_close(struct planner *planner)
{
    placement_free(planner->placement);
    sheaf_close(planner->executor);
    *planner = (struct planner){0};
}

struct sheaf_plan *sheaf_plan_make(struct sheaf_ctx *ctx, struct sheaf_workflow *flow)
{
    struct planner planner;
    struct sheaf_plan *plan =
        planner_open(ctx, &planner, flow) == 0 ? planner_plan(&planner, NULL, NULL) : NULL;
    planner_close(&planner);
    return plan;
}

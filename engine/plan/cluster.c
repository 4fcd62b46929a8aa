/* Running a chain of clusterers. Each later one sees the jobs so far as the tasks of a smaller
 * workflow, and its plan is then spelt out in the real tasks. */
#include "engine/plan/cluster.h"
#include "core/host/host.h"
#include "engine/kinds/clusterer.h"
#include "engine/plan/derive.h"
#include "engine/settings/choices.h"
#include <math.h>
#include <string.h>

static void add_merged(struct sheaf_workflow *merged, const struct sheaf_plan *plan, uint32_t job)
{
    const struct sheaf_workflow *flow = plan->flow;
    struct sheaf_span tasks = sheaf_job_tasks(plan, job);
    struct sheaf_shown buffer;
    const char *name = sheaf_job_id(plan, job, &buffer);
    uint32_t task = workflow_add_unique(merged, name, flow->line[tasks.at[0]]);
    sheaf_task_set_text(merged, task, SHEAF_TASK_KIND, name);
    sheaf_task_set_text(merged, task, SHEAF_TASK_SITE,
                        sheaf_task_text(flow, tasks.at[0], SHEAF_TASK_SITE));
    for (enum sheaf_number_field field = 0; (size_t)field < NUMBER_FIELDS; field++) {
        double value = field == SHEAF_TASK_RUNTIME ? 0 : NAN;
        for (uint32_t i = 0; i < tasks.count; i++) {
            double own = sheaf_task_number(flow, tasks.at[i], field, NAN);
            value = field == SHEAF_TASK_RUNTIME ? value + own : fmax(value, own);
        }
        if (!isnan(value))
            sheaf_task_set_number(merged, task, field, value);
    }
}

/* The workflow whose task i is the plan's job i. */
static struct sheaf_workflow *contract(const struct sheaf_plan *plan)
{
    struct sheaf_workflow *merged = workflow_derive(plan->ctx, plan->flow);
    if (!merged)
        return NULL;
    for (uint32_t job = 0; job < plan->jobs.count; job++) {
        struct sheaf_span tasks = sheaf_job_tasks(plan, job);
        if (tasks.count > 1)
            add_merged(merged, plan, job);
        else
            workflow_copy_task(merged, plan->flow, *tasks.at, sheaf_task_id(plan->flow, *tasks.at));
    }
    for (uint32_t job = 0; job < plan->jobs.count; job++) {
        struct sheaf_span parents = sheaf_job_parents(plan, job);
        for (uint32_t i = 0; i < parents.count; i++)
            sheaf_edge_add(merged, parents.at[i], job);
    }
    if (sheaf_workflow_finish(merged) == 0)
        return merged;
    sheaf_workflow_free(merged);
    return NULL;
}

/* The plan that bundles the jobs of `inner` as `outer` bundles their stand-ins. */
static struct sheaf_plan *expand(const struct sheaf_plan *inner, const struct sheaf_plan *outer)
{
    struct sheaf_plan *plan = plan_new(inner->ctx, inner->flow, &inner->goal);
    SHEAF_AUTOFREE uint32_t *tasks = sheaf_alloc(inner->ctx, inner->flow->count, sizeof *tasks);
    for (uint32_t job = 0; plan && tasks && job < outer->jobs.count; job++) {
        struct sheaf_span members = sheaf_job_tasks(outer, job);
        uint32_t count = 0;
        for (uint32_t i = 0; i < members.count; i++) {
            struct sheaf_span own = sheaf_job_tasks(inner, members.at[i]);
            memcpy(tasks + count, own.at, own.count * sizeof *tasks);
            count += own.count;
        }
        bool left_alone = members.count == 1 && count > 1;
        sheaf_job_add(plan,
                      left_alone ? plan_job_name(inner, *members.at) : plan_job_name(outer, job),
                      tasks, count);
    }
    if (plan && tasks && plan_finish(plan) == 0)
        return plan;
    sheaf_plan_free(plan);
    return NULL;
}

static struct sheaf_plan *recluster(struct sheaf_ctx *clusterer, const struct sheaf_plan *inner)
{
    struct sheaf_workflow *merged = contract(inner);
    struct sheaf_plan *outer =
        merged ? clusterer_run(inner->ctx, clusterer, merged, &inner->goal) : NULL;
    struct sheaf_plan *plan = outer ? expand(inner, outer) : NULL;
    sheaf_plan_free(outer);
    sheaf_workflow_free(merged);
    return plan;
}

struct sheaf_plan *plan_unclustered(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                    const struct sheaf_goal *goal, const bool *wanted)
{
    struct sheaf_plan *plan = plan_new(ctx, flow, goal);
    for (uint32_t task = 0; plan && task < flow->count; task++)
        if (!wanted || wanted[task])
            sheaf_job_add(plan, NULL, &task, 1);
    if (plan && plan_finish(plan) == 0)
        return plan;
    sheaf_plan_free(plan);
    return NULL;
}

struct sheaf_plan *plan_cluster_some(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                     const struct sheaf_goal *goal, const char *chain,
                                     const bool *wanted)
{
    const struct sheaf_ctx *plugins = settings(ctx, SECTION_PLUGINS);
    bool configured = strcmp(chain, sheaf_option_text(plugins, "clusterer")) == 0;
    const char *origin = configured ? option_origin(plugins, "clusterer") : NULL;
    struct sheaf_plan *plan = wanted ? plan_unclustered(ctx, flow, goal, wanted) : NULL;
    if (wanted && !plan)
        return NULL;
    do {
        size_t length = chain_link_length(chain);
        SHEAF_AUTOFREE char *choice = sheaf_asprintf(ctx, "%.*s", (int)length, chain);
        SHEAF_AUTOCLOSE struct sheaf_ctx *clusterer =
            choice ? plugin_open(ctx, SHEAF_KIND_CLUSTERER, choice, origin) : NULL;
        struct sheaf_plan *earlier = plan;
        plan = !clusterer ? NULL
               : earlier  ? recluster(clusterer, earlier)
                          : clusterer_run(ctx, clusterer, flow, goal);
        sheaf_plan_free(earlier);
        chain += length;
    } while (plan && *chain++);
    return plan;
}

struct sheaf_plan *plan_cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                const struct sheaf_goal *goal, const char *chain)
{
    return plan_cluster_some(ctx, flow, goal, chain, NULL);
}

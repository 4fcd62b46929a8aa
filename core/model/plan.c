/* Building and reading a plan. */
#include "core/model/plan.h"
#include <string.h>

struct sheaf_plan *plan_new(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                            const struct sheaf_goal *goal)
{
    struct sheaf_plan *plan = sheaf_alloc(ctx, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (struct sheaf_plan){.ctx = ctx,
                                .flow = workflow_keep(flow),
                                .goal = *goal,
                                .ceiling = goal->slots,
                                .local_share = -1};
    plan->jobs.items = sheaf_alloc(ctx, flow->count, sizeof *plan->jobs.items);
    plan->job_of = sheaf_alloc(ctx, flow->count, sizeof *plan->job_of);
    if (!plan->jobs.items || !plan->job_of ||
        SHEAF_RESERVE(ctx, plan->jobs.start, plan->start_capacity, 1) < 0) {
        sheaf_plan_free(plan);
        return NULL;
    }
    plan->jobs.start[0] = 0;
    memset(plan->job_of, 0xFF, flow->count * sizeof *plan->job_of);
    return plan;
}

void sheaf_plan_free(struct sheaf_plan *plan)
{
    if (!plan)
        return;
    sheaf_groups_free(&plan->jobs);
    sheaf_groups_free(&plan->hosts);
    sheaf_names_free(plan->names);
    sheaf_names_free(plan->host_names);
    graph_free(&plan->graph);
    free(plan->job_of);
    free(plan->name);
    free(plan->job_runtime);
    sheaf_workflow_free((struct sheaf_workflow *)plan->flow);
    free(plan);
}

/* Whether the name is how some other, unnamed job would be known. */
static bool is_anothers_default(const char *name, uint32_t job)
{
    int64_t place;
    return name[0] == 'j' && name[1] >= '1' && name[1] <= '9' &&
           sheaf_parse_integer(name + 1, &place) && place != (int64_t)job + 1;
}

static int name_job(struct sheaf_plan *plan, uint32_t job, const char *name)
{
    if (!plan->names && !(plan->names = sheaf_names_new(plan->ctx)))
        return -1;
    uint32_t fresh = sheaf_names_count(plan->names), code = 0;
    bool taken = is_anothers_default(name, job) ||
                 (code = sheaf_names_add(plan->names, name, strlen(name))) < fresh;
    for (uint64_t suffix = job + 1; taken; suffix += SHEAF_MAX_TASKS) {
        SHEAF_AUTOFREE char *other =
            sheaf_asprintf(plan->ctx, "%s_%llu", name, (unsigned long long)suffix);
        code = other ? sheaf_names_add(plan->names, other, strlen(other)) : SHEAF_NONE;
        taken = code < fresh;
    }
    plan->name[job] = code + 1;
    return code == SHEAF_NONE ? -1 : 0;
}

static int record_name(struct sheaf_plan *plan, uint32_t job, const char *name)
{
    bool named = name && *name, first = !plan->name;
    if (first && !named)
        return 0;
    if (sheaf_reserve(plan->ctx, &plan->name, &plan->name_capacity, (size_t)job + 1,
                      sizeof *plan->name) < 0)
        return -1;
    for (uint32_t unnamed = first ? 0 : job; unnamed <= job; unnamed++)
        plan->name[unnamed] = 0;
    return named ? name_job(plan, job, name) : 0;
}

int sheaf_job_add(struct sheaf_plan *plan, const char *name, const uint32_t *tasks, uint32_t count)
{
    struct sheaf_groups *jobs = &plan->jobs;
    uint32_t job = jobs->count, end = jobs->start[job];
    bool was_invalid = plan->invalid;
    plan->invalid = true;
    if (was_invalid)
        return -1;
    if (count == 0)
        return sheaf_fail(plan->ctx, "job %u has no tasks", job + 1);
    for (uint32_t i = 0; i < count; i++) {
        if (tasks[i] >= plan->flow->count)
            return sheaf_fail(plan->ctx, "job %u has task number %u, but there are only %u",
                              job + 1, tasks[i], plan->flow->count);
        if (plan->job_of[tasks[i]] != SHEAF_NONE)
            return sheaf_fail(plan->ctx, "task \"%s\" appears more than once",
                              sheaf_task_id(plan->flow, tasks[i]));
        plan->job_of[tasks[i]] = job;
        jobs->items[end++] = tasks[i];
    }
    if (SHEAF_RESERVE(plan->ctx, jobs->start, plan->start_capacity, (size_t)job + 2) < 0 ||
        record_name(plan, job, name) < 0)
        return -1;
    jobs->start[++jobs->count] = end;
    plan->invalid = false;
    return 0;
}

const struct sheaf_workflow *sheaf_plan_workflow(const struct sheaf_plan *plan)
{
    return plan->flow;
}

const struct sheaf_goal *sheaf_plan_goal(const struct sheaf_plan *plan)
{
    return &plan->goal;
}

uint32_t sheaf_job_count(const struct sheaf_plan *plan)
{
    return plan->jobs.count;
}

const char *plan_job_name(const struct sheaf_plan *plan, uint32_t job)
{
    return plan->name && plan->name[job] ? sheaf_names_text(plan->names, plan->name[job] - 1)
                                         : NULL;
}

const char *sheaf_job_id(const struct sheaf_plan *plan, uint32_t job, struct sheaf_shown *buffer)
{
    const char *name = plan_job_name(plan, job);
    if (name)
        return name;
    /* A negative number leaves room for the letter. */
    *buffer = sheaf_show_integer(-1 - (int64_t)job);
    buffer->text[0] = 'j';
    return buffer->text;
}

struct sheaf_span sheaf_job_tasks(const struct sheaf_plan *plan, uint32_t job)
{
    return sheaf_groups_get(&plan->jobs, job);
}

uint32_t sheaf_job_of(const struct sheaf_plan *plan, uint32_t task)
{
    return plan->job_of[task];
}

struct sheaf_span sheaf_job_parents(const struct sheaf_plan *plan, uint32_t job)
{
    return sheaf_groups_get(&plan->graph.parents, job);
}

struct sheaf_span sheaf_job_children(const struct sheaf_plan *plan, uint32_t job)
{
    return sheaf_groups_get(&plan->graph.children, job);
}

struct sheaf_span sheaf_plan_order(const struct sheaf_plan *plan)
{
    return (struct sheaf_span){plan->graph.order, plan->graph.ordered};
}

struct sheaf_span sheaf_job_hosts(const struct sheaf_plan *plan, uint32_t job)
{
    return sheaf_groups_get(&plan->hosts, job);
}

const char *sheaf_plan_host(const struct sheaf_plan *plan, uint32_t code)
{
    return sheaf_names_text(plan->host_names, code);
}

double sheaf_job_runtime(const struct sheaf_plan *plan, uint32_t job)
{
    return plan->job_runtime ? plan->job_runtime[job] : -1;
}

const struct sheaf_prediction *sheaf_plan_prediction(const struct sheaf_plan *plan)
{
    return plan->predicted ? &plan->prediction : NULL;
}

/* The host itself refuses an invalid plan, so these checks only have to ask for several. */
#include "cli/kit/check/check.h"
#include "core/model/plan.h"
#include "engine/plan/cluster.h"
#include <string.h>

static const struct sheaf_goal goals[] = {
    {.slots = 1, .job_cores = 1},
    {.slots = 4, .job_cores = 1, .overhead = 30},
    {.slots = 1000, .job_cores = 4, .overhead = 5, .job_time = 600},
    {.slots = 7, .job_cores = 1, .overhead = 30, .dispatch = SHEAF_DISPATCH_PULL},
};

static bool same_plan(const struct sheaf_plan *a, const struct sheaf_plan *b)
{
    size_t size = a->flow->count * sizeof(uint32_t);
    return memcmp(a->job_of, b->job_of, size) == 0 &&
           memcmp(a->jobs.items, b->jobs.items, size) == 0;
}

static int plan_twice(const struct subject *subject, const struct sheaf_workflow *flow,
                      const struct sheaf_goal *goal)
{
    struct sheaf_plan *first = plan_cluster(subject->ctx, flow, goal, subject->name);
    if (!first)
        return refused_or_failed(subject->ctx);
    struct sheaf_plan *second = plan_cluster(subject->ctx, flow, goal, subject->name);
    int result = 0;
    if (!second || !same_plan(first, second))
        result = sheaf_fail(subject->ctx, "the same input gave two different plans");
    sheaf_plan_free(first);
    sheaf_plan_free(second);
    return result;
}

/* A clusterer may refuse some goals, such as those with no time limit. */
static int plans(const struct subject *subject)
{
    struct sheaf_workflow *flow = sample_workflow(subject->ctx, (enum shape)subject->variant);
    int result = flow ? CHECK_REFUSED : -1;
    for (size_t i = 0; i < SHEAF_COUNT_OF(goals) && result >= 0; i++) {
        sheaf_recover(subject->ctx);
        int outcome = plan_twice(subject, flow, &goals[i]);
        if (outcome != CHECK_REFUSED)
            result = outcome;
    }
    sheaf_workflow_free(flow);
    return result;
}

const struct check clusterer_checks[] = {
    {"plans a single task", plans, SHAPE_SINGLE, OF_WORK},
    {"plans independent tasks", plans, SHAPE_BAG, OF_WORK},
    {"plans tasks without runtimes", plans, SHAPE_BARE_BAG, OF_WORK},
    {"plans a chain", plans, SHAPE_CHAIN, OF_WORK},
    {"plans a fan-out and fan-in", plans, SHAPE_FAN, OF_WORK},
    {"plans a graph whose children come before their parents", plans, SHAPE_TANGLE, OF_WORK},
    {0},
};

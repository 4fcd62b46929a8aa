/* The workflow and plan models, and the checker. */
#include "core/model/plan.h"
#include "engine/plan/cluster.h"
#include "tests/unit/unit.h"
#include <string.h>

static const struct sheaf_goal goal = {.slots = 2, .job_cores = 1};

/* Tasks named by letters, and edges as pairs of them: "abc", "abbc". */
static struct sheaf_workflow *build(const char *tasks, const char *edges)
{
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "w");
    for (const char *edge = edges; *edge; edge += 2)
        sheaf_edge_add_ids(flow, (char[]){edge[0], 0}, (char[]){edge[1], 0}, 9);
    for (const char *task = tasks; *task; task++)
        sheaf_task_add(flow, (char[]){*task, 0}, (uint64_t)(task - tasks) + 1);
    if (sheaf_workflow_finish(flow) == 0)
        return flow;
    sheaf_workflow_free(flow);
    return NULL;
}

/* Jobs as words of those letters: "ac b". */
static struct sheaf_plan *bundle(const struct sheaf_workflow *flow, const char *jobs)
{
    struct sheaf_plan *plan = plan_new(ctx, flow, &goal);
    while (*(jobs += strspn(jobs, " "))) {
        uint32_t tasks[8], count = 0;
        while (*jobs && *jobs != ' ')
            tasks[count++] = sheaf_task_find(flow, (char[]){*jobs++, 0});
        sheaf_job_add(plan, NULL, tasks, count);
    }
    if (plan_finish(plan) == 0)
        return plan;
    sheaf_plan_free(plan);
    return NULL;
}

START_TEST(bad_workflows)
{
    ck_assert_ptr_null(build("xabc", "xaabbccacx"));
    ck_failure("the tasks form a cycle: ");
    ck_assert_ptr_null(build("xabcy", "xaabbccacy"));
    ck_failure("w:2: the tasks form a cycle: a -> b -> c -> a");
    ck_assert_ptr_null(build("a", "aa"));
    ck_failure("cycle: a -> a");
    ck_assert_ptr_null(build("a", "za"));
    ck_failure("w:9: task \"a\" has an unknown parent \"z\"");
    ck_assert_ptr_null(build("aba", ""));
    ck_failure("w:3: the id \"a\" is repeated; it was first used on line 1");
}
END_TEST

START_TEST(order_levels_and_repeated_edges)
{
    struct sheaf_workflow *flow = build("dabc", "ababbdadcd");
    uint32_t level[4];
    ck_assert_uint_eq(sheaf_edge_count(flow), 4);
    ck_assert_mem_eq(sheaf_task_parents(flow, 0).at, ((uint32_t[]){1, 2, 3}), 3 * sizeof(uint32_t));
    ck_assert_mem_eq(sheaf_workflow_order(flow).at, ((uint32_t[]){1, 2, 3, 0}), sizeof level);
    ck_assert_uint_eq(sheaf_workflow_levels(flow, level), 3);
    ck_assert_mem_eq(level, ((uint32_t[]){2, 0, 1, 0}), sizeof level);
    sheaf_workflow_free(flow);
}
END_TEST

START_TEST(bad_plans)
{
    struct sheaf_workflow *flow = build("abc", "abbc");
    ck_assert_ptr_null(bundle(flow, "ac b"));
    ck_failure("the bundles form a cycle: a -> b -> c leaves bundle \"j1\"");
    ck_assert_ptr_null(bundle(flow, "ba c"));
    ck_failure("task \"b\" comes before its parent \"a\"");
    ck_assert_ptr_null(bundle(flow, "ab bc"));
    ck_failure("task \"b\" appears more than once");
    ck_assert_ptr_null(bundle(flow, "abcz"));
    ck_failure("but there are only 3");
    sheaf_workflow_free(flow);
}
END_TEST

START_TEST(job_edges_are_rebuilt_once_each)
{
    struct sheaf_workflow *flow = build("abcde", "acadbcbdceae");
    struct sheaf_plan *plan = bundle(flow, "e cd ab");
    ck_assert_uint_eq(sheaf_job_parents(plan, 0).count, 2);
    ck_assert_uint_eq(sheaf_job_parents(plan, 1).count, 1);
    ck_assert_mem_eq(sheaf_plan_order(plan).at, ((uint32_t[]){2, 1, 0}), 3 * sizeof(uint32_t));
    sheaf_plan_free(plan);
    sheaf_workflow_free(flow);
}
END_TEST

START_TEST(job_ids_are_unique)
{
    static const char *const given[] = {"j2", NULL, "x", "x", "x_4"};
    static const char *const ids[] = {"j2_1", "j2", "x", "x_4", "x_4_5"};
    struct sheaf_workflow *flow = build("abcde", "");
    struct sheaf_plan *plan = plan_new(ctx, flow, &goal);
    struct sheaf_shown buffer;
    for (uint32_t job = 0; job < SHEAF_COUNT_OF(given); job++) {
        ck_ok(sheaf_job_add(plan, given[job], &job, 1));
        ck_assert_str_eq(sheaf_job_id(plan, job, &buffer), ids[job]);
    }
    sheaf_plan_free(plan);
    sheaf_workflow_free(flow);
}
END_TEST

START_TEST(only_wanted_tasks_are_planned)
{
    struct sheaf_workflow *flow = build("abc", "abbc");
    struct sheaf_plan *plan =
        plan_cluster_some(ctx, flow, &goal, "none", (bool[]){false, true, true});
    ck_assert_uint_eq(sheaf_job_count(plan), 2);
    ck_assert_uint_eq(sheaf_job_of(plan, 0), SHEAF_NONE);
    ck_assert_uint_eq(sheaf_job_parents(plan, sheaf_job_of(plan, 1)).count, 0);
    ck_assert_uint_eq(sheaf_job_parents(plan, sheaf_job_of(plan, 2)).count, 1);
    sheaf_plan_free(plan);
    sheaf_workflow_free(flow);
}
END_TEST

SUITE("plan", bad_workflows, order_levels_and_repeated_edges, bad_plans,
      job_edges_are_rebuilt_once_each, job_ids_are_unique, only_wanted_tasks_are_planned);

/* Factoring, as in SystemML's parfor: each round deals half of what is left to the slots, so jobs
 * shrink toward the end. A graph is factored one level at a time. */
#include <sheaf/clusterer.h>

static int factor(struct sheaf_ctx *ctx, struct sheaf_span tasks, uint32_t slots,
                  struct sheaf_plan *plan)
{
    uint64_t least = (uint64_t)sheaf_option_integer(ctx, "min");
    uint64_t most = (uint64_t)sheaf_option_integer(ctx, "max");
    while (tasks.count) {
        uint64_t shares = 2 * (uint64_t)slots, size = (tasks.count + shares - 1) / shares;
        if (size < least)
            size = least;
        if (most && size > most)
            size = most;
        for (uint32_t slot = 0; slot < slots && tasks.count; slot++) {
            uint32_t count = size < tasks.count ? (uint32_t)size : tasks.count;
            if (sheaf_job_add(plan, NULL, tasks.at, count) < 0)
                return -1;
            tasks.at += count;
            tasks.count -= count;
        }
    }
    return 0;
}

static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    uint32_t count = sheaf_task_count(flow);
    SHEAF_AUTOFREE uint32_t *level = sheaf_alloc(ctx, count, sizeof *level);
    SHEAF_AUTOFREE uint32_t *tasks = sheaf_alloc(ctx, count, sizeof *tasks);
    SHEAF_AUTOFREE int64_t *group = sheaf_alloc(ctx, count, sizeof *group);
    if (!level || !tasks || !group)
        return -1;

    /* A job runs at one site. */
    sheaf_workflow_levels(flow, level);
    for (uint32_t task = 0; task < count; task++) {
        tasks[task] = task;
        group[task] =
            (int64_t)level[task] << 32 | sheaf_task_text_code(flow, task, SHEAF_TASK_SITE);
    }
    if (sheaf_sort(ctx, tasks, count, group, SHEAF_ASCENDING) < 0)
        return -1;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && group[tasks[end]] == group[tasks[first]])
            end++;
        if (factor(ctx, (struct sheaf_span){tasks + first, end - first}, goal->slots, plan) < 0)
            return -1;
    }
    return 0;
}

static int check_options(struct sheaf_ctx *ctx)
{
    int64_t least = sheaf_option_integer(ctx, "min"), most = sheaf_option_integer(ctx, "max");
    if (most && most < least)
        return sheaf_option_fail(ctx, "max", "must be at least min, which is %lld",
                                 (long long)least);
    return 0;
}

static const struct sheaf_option options[] = {
    {"min", SHEAF_COUNT, "1", "Fewest tasks in a bundle, but for the last"},
    {"max", SHEAF_COUNT, NULL, "Most tasks in a bundle"},
    {0},
};
static const struct sheaf_clusterer ops = {.cluster = cluster};
SHEAF_CLUSTERER(ops, .name = "factoring",
                .summary = "Consecutive tasks, in bundles that shrink toward the end",
                .options = options, .open = check_options);

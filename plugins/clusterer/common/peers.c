#include "peers.h"

/* Equal for tasks of one kind and site, and ordered by kind first. */
static int64_t kind_and_site(const struct sheaf_workflow *flow, uint32_t task)
{
    return (int64_t)sheaf_task_text_code(flow, task, SHEAF_TASK_KIND) *
               sheaf_text_code_limit(flow, SHEAF_TASK_SITE) +
           sheaf_task_text_code(flow, task, SHEAF_TASK_SITE);
}

static bool has_kinds_or_sites(const struct sheaf_workflow *flow)
{
    return sheaf_text_code_limit(flow, SHEAF_TASK_KIND) > 1 ||
           sheaf_text_code_limit(flow, SHEAF_TASK_SITE) > 1;
}

/* Splits one level, whose tasks are `tasks`, by `key`; without keys it is one group. */
static int bundle_level(struct sheaf_ctx *ctx, struct peers *peers, uint32_t *tasks, uint32_t count,
                        const int64_t *key, peers_fn *bundle)
{
    if (key && sheaf_sort(ctx, tasks, count, key, SHEAF_ASCENDING) < 0)
        return -1;
    for (uint32_t start = 0, end; start < count; start = end) {
        end = key ? start + 1 : count;
        while (end < count && key[tasks[end]] == key[tasks[start]])
            end++;
        peers->tasks = (struct sheaf_span){tasks + start, end - start};
        if (bundle(ctx, peers) < 0)
            return -1;
    }
    return 0;
}

static int gather_levels(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                         struct sheaf_groups *levels)
{
    uint32_t count = sheaf_task_count(flow);
    SHEAF_AUTOFREE uint32_t *level = sheaf_alloc(ctx, count, sizeof *level);
    if (!level)
        return -1;
    return sheaf_groups_build(ctx, levels, level, count, sheaf_workflow_levels(flow, level));
}

int for_each_peer_group(struct sheaf_ctx *ctx, struct sheaf_plan *plan, peers_fn *bundle)
{
    const struct sheaf_workflow *flow = sheaf_plan_workflow(plan);
    SHEAF_AUTOFREE int64_t *key = NULL;
    if (has_kinds_or_sites(flow)) {
        uint32_t count = sheaf_task_count(flow);
        key = sheaf_alloc(ctx, count, sizeof *key);
        if (!key)
            return -1;
        for (uint32_t task = 0; task < count; task++)
            key[task] = kind_and_site(flow, task);
    }

    struct job_namer namer = {.ctx = ctx, .plan = plan};
    struct peers peers = {.flow = flow, .namer = &namer};
    struct sheaf_groups levels = {0};
    int result = gather_levels(ctx, flow, &levels);
    for (; result == 0 && peers.level < levels.count; peers.level++) {
        const uint32_t *start = &levels.start[peers.level];
        result =
            bundle_level(ctx, &peers, levels.items + start[0], start[1] - start[0], key, bundle);
    }
    sheaf_groups_free(&levels);
    sheaf_text_free(&namer.name);
    return result;
}

int read_peer_count(struct sheaf_ctx *ctx, const struct peers *peers, const char *key,
                    uint32_t *count)
{
    const char *text = sheaf_task_property(peers->flow, peers->tasks.at[0], key);
    if (!text)
        return 0;
    int64_t value;
    if (!sheaf_parse_integer(text, &value) || value < 1 || value > UINT32_MAX)
        return sheaf_task_fail(ctx, peers->flow, peers->tasks.at[0],
                               "has %s \"%s\", which is not a whole number above 0", key, text);
    *count = (uint32_t)value;
    return 0;
}

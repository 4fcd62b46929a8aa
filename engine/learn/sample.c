/* Choosing the tasks to measure first. */
#include "engine/learn/learner.h"
#include "engine/resources/kind.h"
#include <string.h>

static bool can_start(const struct sheaf_workflow *flow, const bool *wanted, uint32_t task)
{
    struct sheaf_span parents = sheaf_task_parents(flow, task);
    for (uint32_t i = 0; i < parents.count; i++)
        if (wanted[parents.at[i]])
            return false;
    return wanted[task];
}

/* Gathers the tasks that can start by kind, or all together if there are over `most` kinds. */
static int group_candidates(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                            const bool *wanted, uint32_t most, struct sheaf_groups *groups)
{
    SHEAF_AUTOFREE uint32_t *kind = sheaf_alloc(ctx, flow->count, sizeof *kind);
    struct sheaf_names *kinds = kind ? sheaf_names_new(ctx) : NULL;
    if (!kinds)
        return -1;
    bool failed = false;
    for (uint32_t task = 0; task < flow->count && !failed; task++) {
        bool candidate = can_start(flow, wanted, task);
        kind[task] = candidate ? kind_code(kinds, flow, task) : SHEAF_NONE;
        failed = candidate && kind[task] == SHEAF_NONE;
    }
    uint32_t count = sheaf_names_count(kinds);
    sheaf_names_free(kinds);
    for (uint32_t task = 0; count > most && task < flow->count; task++)
        kind[task] = kind[task] == SHEAF_NONE ? SHEAF_NONE : 0;
    return failed ? -1
                  : sheaf_groups_build(ctx, groups, kind, flow->count, count > most ? 1 : count);
}

int64_t choose_sample(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t size,
                      bool *wanted)
{
    struct sheaf_groups groups = {0};
    if (group_candidates(ctx, flow, wanted, size, &groups) < 0)
        return -1;
    memset(wanted, 0, flow->count * sizeof *wanted);

    /* Each kind gets one place, and a share of the rest by its size. */
    uint64_t candidates = 0, others = 0, given = 0;
    for (uint32_t g = 0; g < groups.count; g++)
        candidates += sheaf_groups_get(&groups, g).count;
    uint64_t places = size < candidates ? size : candidates;
    for (uint32_t g = 0; g < groups.count; g++) {
        struct sheaf_span tasks = sheaf_groups_get(&groups, g);
        others += tasks.count - 1;
        uint64_t due = others ? (places - groups.count) * others / (candidates - groups.count) : 0;
        uint64_t share = 1 + due - given;
        given = due;
        for (uint64_t i = 0; i < share; i++)
            wanted[tasks.at[(2 * i + 1) * tasks.count / (2 * share)]] = true;
    }
    sheaf_groups_free(&groups);
    return (int64_t)places;
}

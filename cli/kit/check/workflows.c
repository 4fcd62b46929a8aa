/* Small workflows, the same every time. */
#include "cli/kit/check/check.h"
#include "core/model/workflow.h"
#include <sheaf/split.h>
#include <stdio.h>

enum { TASKS = 60 };

static const char *const awkward[] = {
    "it's \"quoted\"", "$(date) `id` \\ ${HOME}",         "</a><b c='&amp;'>]]>",
    "{a: [b, #c]} %s", "\xC3\xA9\xE2\x82\xAC; tab\there",
};

static void add_task(struct sheaf_workflow *flow, enum shape shape, uint32_t task, uint64_t *seed)
{
    char id[64];
    if (shape == SHAPE_PIECES)
        snprintf(id, sizeof id, "%u", task + 1);
    else
        snprintf(id, sizeof id, "t%u%s", task, shape == SHAPE_AWKWARD ? awkward[task] : "");
    sheaf_task_add(flow, id, task + 1);
    SHEAF_AUTOTEXT struct sheaf_text command = {0};
    sheaf_text_add(&command, "/bin/echo ");
    sheaf_text_add_word(&command, id);
    const char *text = sheaf_text_get(flow->ctx, &command);
    workflow_result(flow, text ? sheaf_task_set_text(flow, task, SHEAF_TASK_COMMAND, text) : -1);
    if (shape == SHAPE_BARE_BAG)
        return;
    sheaf_task_set_text(flow, task, SHEAF_TASK_KIND, task % 3 ? "common" : "rare");
    sheaf_task_set_number(flow, task, SHEAF_TASK_RUNTIME, (double)random_below(seed, 20) * 2.5);
}

static void add_edges(struct sheaf_workflow *flow, enum shape shape, uint32_t task, uint64_t *seed)
{
    uint32_t last = sheaf_task_count(flow) - 1;
    if (shape == SHAPE_CHAIN && task > 0)
        sheaf_edge_add(flow, task - 1, task);
    if (shape == SHAPE_FAN && task > 0 && task < last) {
        sheaf_edge_add(flow, 0, task);
        sheaf_edge_add(flow, task, last);
    }
    if (shape == SHAPE_TANGLE && task < last)
        for (uint64_t parents = random_below(seed, 4); parents > 0; parents--)
            sheaf_edge_add(flow, last - (uint32_t)random_below(seed, last - task), task);
}

static void add_splits(struct sheaf_workflow *flow)
{
    enum { PIECE = 100 };
    struct sheaf_split_types *types = sheaf_split_types_new(flow->ctx);
    workflow_result(flow, types ? 0 : -1);
    for (uint32_t task = 0; task < flow->count && !flow->failed; task++) {
        struct sheaf_extent extent = {"hdfs:///data", (int64_t)task * PIECE, PIECE};
        sheaf_task_set_split(flow, task, sheaf_split_new(types, "file", &extent, 1, NULL));
    }
    sheaf_split_types_free(types);
}

static uint32_t task_count(enum shape shape)
{
    if (shape == SHAPE_SINGLE)
        return 1;
    return shape == SHAPE_AWKWARD ? SHEAF_COUNT_OF(awkward) : TASKS;
}

struct sheaf_workflow *sample_workflow(struct sheaf_ctx *ctx, enum shape shape)
{
    uint32_t count = task_count(shape);
    uint64_t seed = shape;
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "sample");
    if (!flow)
        return NULL;
    for (uint32_t task = 0; task < count; task++)
        add_task(flow, shape, task, &seed);
    if (shape == SHAPE_PIECES)
        add_splits(flow);
    for (uint32_t task = 0; task < count && !flow->failed; task++)
        add_edges(flow, shape, task, &seed);
    if (sheaf_workflow_finish(flow) == 0)
        return flow;
    sheaf_workflow_free(flow);
    return NULL;
}

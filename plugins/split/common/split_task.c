#include "split_task.h"

struct binding {
    struct sheaf_workflow *flow;
    uint32_t task;
};

static int count_extent(void *listener, const struct sheaf_extent *extent)
{
    (void)extent;
    ++*(size_t *)listener;
    return 0;
}

static int bind_extent(void *listener, const struct sheaf_extent *extent)
{
    const struct binding *to = listener;
    const char *local = sheaf_local_path(extent->path);
    sheaf_task_bind(to->flow, to->task, "path", local ? local : extent->path);
    sheaf_task_bind(to->flow, to->task, "start", sheaf_show_integer(extent->start).text);
    return sheaf_task_bind(to->flow, to->task, "length", sheaf_show_integer(extent->length).text);
}

int split_task_add(struct sheaf_ctx *ctx, struct sheaf_workflow *flow, const char *id,
                   struct sheaf_split *split)
{
    if (!split)
        return -1;
    sheaf_split_set_feeding(split, sheaf_option_bool(ctx, "feed"),
                            (uint32_t)sheaf_option_integer(ctx, "header"));
    uint32_t task = sheaf_task_add(flow, id, 0);
    size_t count = 0;
    if (sheaf_task_set_split(flow, task, split) < 0 ||
        sheaf_split_extents(ctx, split, count_extent, &count) < 0)
        return -1;
    if (count == 1)
        return sheaf_split_extents(ctx, split, bind_extent, &(struct binding){flow, task});
    if (sheaf_workflow_wants(flow, "path") || sheaf_workflow_wants(flow, "start") ||
        sheaf_workflow_wants(flow, "length"))
        return sheaf_task_fail(ctx, flow, task,
                               "combines %zu files, so it has no one {path}, {start} or {length}; "
                               "read standard input instead",
                               count);
    return 0;
}

/* A loop: one task for each number of FROM:TO[:STEP]. */
#include <sheaf/format.h>

static int read_range(struct sheaf_ctx *ctx, const char *argument, struct sheaf_workflow *flow)
{
    struct sheaf_range range;
    if (!sheaf_parse_range(argument, &range))
        return sheaf_fail(ctx,
                          "\"%s\" is not a range; write FROM:TO or FROM:TO:STEP in whole "
                          "numbers, such as 1:1000:5 or 10:1:-1",
                          argument);
    if (range.count == 0)
        return sheaf_fail(ctx, "the range %s is empty; to count down, give a step below 0",
                          argument);
    if (range.count > SHEAF_MAX_TASKS)
        return sheaf_fail(ctx, "the range %s holds %s numbers; the limit is %s tasks", argument,
                          sheaf_show_count(range.count).text,
                          sheaf_show_count(SHEAF_MAX_TASKS).text);

    for (uint64_t i = 0; i < range.count; i++) {
        /* Unsigned, because the product may overflow where the sum does not. */
        uint64_t value = (uint64_t)range.from + i * (uint64_t)range.step;
        struct sheaf_shown number = sheaf_show_integer((int64_t)value);
        uint32_t task = sheaf_task_add(flow, number.text, 0);
        if (task == SHEAF_NONE || sheaf_task_bind(flow, task, "", number.text) < 0 ||
            sheaf_task_bind(flow, task, "i", number.text) < 0 ||
            sheaf_task_append_pair(flow, task, SHEAF_TASK_VALUES, "i", number.text) < 0)
            return -1;
    }
    return 0;
}

static const struct sheaf_format ops = {.read_argument = read_range};
SHEAF_FORMAT(ops, .name = "range", .summary = "One task for each number of FROM:TO[:STEP]");

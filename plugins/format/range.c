/* A loop: one task for each number of FROM:TO[:STEP]. */
#include <sheaf/format.h>

static int read_range(struct sheaf_ctx *ctx, const char *argument, struct sheaf_workflow *flow)
{
    struct sheaf_sequence sequence;
    if (!sheaf_parse_sequence(argument, &sequence))
        return sheaf_fail(ctx,
                          "\"%s\" is not a range; write FROM:TO or FROM:TO:STEP, such as "
                          "1:1000:5, 10:1:-1 or 0:1:0.25",
                          argument);
    /* Scripts rely on that. */
    if (sequence.width > 0 && sequence.decimals == 0 && !sheaf_option_bool(ctx, "pad")) {
        if (!sheaf_option_given(ctx, "pad"))
            sheaf_warn(ctx, "the range %s drops its leading zeros; --from range,pad=yes keeps them",
                       argument);
        sequence.width = 0;
    }
    struct sheaf_range range = sequence.range;
    if (range.count == 0)
        return sheaf_fail(ctx, "the range %s is empty; to count down, give a step below 0",
                          argument);
    if (range.count > SHEAF_MAX_TASKS)
        return sheaf_fail(ctx, "the range %s holds %s numbers; the limit is %s tasks", argument,
                          sheaf_show_count(range.count).text,
                          sheaf_show_count(SHEAF_MAX_TASKS).text);

    for (uint64_t i = 0; i < range.count; i++) {
        struct sheaf_shown number = sheaf_sequence_value(&sequence, i);
        uint32_t task = sheaf_task_add(flow, number.text, 0);
        if (task == SHEAF_NONE || sheaf_task_bind(flow, task, "", number.text) < 0 ||
            sheaf_task_bind(flow, task, "i", number.text) < 0 ||
            sheaf_task_append_pair(flow, task, SHEAF_TASK_VALUES, "i", number.text) < 0)
            return -1;
    }
    return 0;
}

static const struct sheaf_option options[] = {
    {"pad", SHEAF_BOOL, "no", "Keep leading zeros, as in 001:100"},
    {0},
};
static const struct sheaf_format ops = {.read_argument = read_range};
SHEAF_FORMAT(ops, .name = "range", .summary = "One task for each number of FROM:TO[:STEP]",
             .options = options);

/* Doubles a number until it passes 100, with a task for each step, in the run "doubling".
 *
 *     cc add.c $(pkg-config --cflags --libs sheaf) -o add && ./add */
#include <sheaf/run.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns the task's number, or SHEAF_NONE. */
static uint32_t add_command(struct sheaf_ctx *ctx, struct sheaf_adder *adder, const char *command)
{
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "doubling");
    if (!flow)
        return SHEAF_NONE;
    sheaf_task_set_text(flow, sheaf_task_add_numbered(flow, 0), SHEAF_TASK_COMMAND, command);
    struct sheaf_add_options options = {.size = sizeof options, .answered = true};
    uint32_t task =
        sheaf_workflow_finish(flow) < 0 ? SHEAF_NONE : sheaf_adder_add(adder, flow, &options);
    sheaf_workflow_free(flow);
    return task;
}

/* Returns what the task printed, or -1. */
static long double_it(struct sheaf_ctx *ctx, struct sheaf_adder *adder, long number)
{
    char text[64];
    snprintf(text, sizeof text, "expr %ld + %ld", number, number);
    uint32_t task = add_command(ctx, adder, text);
    const struct sheaf_event *event = task == SHEAF_NONE ? NULL : sheaf_adder_next(adder, -1);
    if (!event || sheaf_adder_seek(adder, task) < 0)
        return -1;
    int stream;
    const char *bytes;
    ssize_t length = sheaf_adder_read(adder, &stream, &bytes);
    if (length <= 0 || sheaf_adder_result(adder, task)->state != SHEAF_DONE)
        return sheaf_fail(ctx, "task %s gave no number", sheaf_adder_id(adder, task));
    snprintf(text, sizeof text, "%.*s", (int)length, bytes);
    printf("task %s: %s", sheaf_adder_id(adder, task), text);
    return strtol(text, NULL, 10);
}

int main(void)
{
    struct sheaf_ctx *ctx = sheaf_host_new(NULL);
    if (!ctx)
        return EXIT_FAILURE;
    sheaf_host_set(ctx, "run", "linger", "1s", "add.c");
    struct sheaf_adder *adder = sheaf_adder_open(ctx, "doubling");
    long number = adder ? 15 : -1;
    while (number > 0 && number <= 100)
        number = double_it(ctx, adder, number);
    if (number < 0)
        fprintf(stderr, "%s\n", sheaf_error(ctx));
    sheaf_adder_close(adder);
    sheaf_host_free(ctx);
    return number < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

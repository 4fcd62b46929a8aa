/* Builds a workflow in memory, runs it, and prints each task's output as it ends. Run it again,
 * and it resumes: run [EXECUTOR]
 *
 * cc run.c $(pkg-config --cflags --libs sheaf) -o run */
#include <sheaf/run.h>
#include <signal.h>
#include <stdio.h>

static struct sheaf_run *run;

static void interrupt(int number)
{
    (void)number;
    sheaf_run_stop(run); /* NOLINT(bugprone-signal-handler): it is safe here */
}

/* Three squares, and then their sum. A failure in building is reported by the finish. */
static struct sheaf_workflow *build(struct sheaf_ctx *ctx)
{
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, "squares");
    if (!flow)
        return NULL;
    uint32_t sum = sheaf_task_add(flow, "sum", 0);
    sheaf_task_set_text(flow, sum, SHEAF_TASK_COMMAND, "awk '{ s += $1 } END { print s }' square*");
    for (int n = 1; n <= 3; n++) {
        char id[16], command[64];
        snprintf(id, sizeof id, "square%d", n);
        snprintf(command, sizeof command, "echo $((%d * %d)) | tee %s", n, n, id);
        uint32_t square = sheaf_task_add(flow, id, 0);
        sheaf_task_set_text(flow, square, SHEAF_TASK_COMMAND, command);
        sheaf_edge_add(flow, square, sum);
    }
    return flow;
}

static void print_task(struct sheaf_log *log, uint32_t task)
{
    printf("%s is %s: ", sheaf_task_id(sheaf_run_workflow(run), task),
           sheaf_state_name(sheaf_run_result(run, task)->state));
    int stream;
    const char *bytes;
    sheaf_log_seek(log, task);
    for (ssize_t length; (length = sheaf_log_read(log, &stream, &bytes)) > 0;)
        fwrite(bytes, 1, (size_t)length, stdout);
}

/* Returns whether all is done. */
static bool follow(void)
{
    struct sheaf_log *log = sheaf_log_open(run);
    signal(SIGINT, interrupt);
    const struct sheaf_event *event;
    while (log && (event = sheaf_run_next(run, -1)) && event->type != SHEAF_EVENT_END)
        if (event->type == SHEAF_EVENT_TASK)
            print_task(log, event->task);
    signal(SIGINT, SIG_DFL);
    sheaf_log_close(log);
    const struct sheaf_counts *counts = sheaf_run_counts(run);
    printf("%u of %u done\n", counts->done, counts->total);
    return counts->done == counts->total;
}

int main(int argc, char **argv)
{
    struct sheaf_ctx *ctx = sheaf_host_new(NULL);
    if (!ctx)
        return EXIT_FAILURE;
    struct sheaf_workflow *flow = build(ctx);
    bool all_done = false;
    if (flow && sheaf_workflow_finish(flow) == 0 && sheaf_host_read_defaults(ctx) == 0 &&
        (argc < 2 || sheaf_host_set(ctx, "plugins", "executor", argv[1], "the argument") == 0) &&
        (run = sheaf_run_start(ctx, flow, NULL)))
        all_done = follow();
    if (sheaf_fault(ctx))
        fprintf(stderr, "%s\n", sheaf_error(ctx));
    sheaf_run_close(run);
    sheaf_workflow_free(flow);
    sheaf_host_free(ctx);
    return all_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

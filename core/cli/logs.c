/* sheaf logs: what tasks wrote, each stream to its own. */
#include "core/base/system.h"
#include "core/cli/directory.h"
#include "core/run/output.h"
#include <errno.h>
#include <unistd.h>

struct printing {
    struct sheaf_ctx *ctx;
    struct sheaf_output *out;
};

static int print_chunk(void *data, int stream, const char *bytes, size_t length)
{
    struct printing *printing = data;
    if (stream == STDOUT_FILENO) {
        sheaf_output_write(printing->out, bytes, length);
        return sheaf_fault(printing->ctx) ? -1 : 0;
    }
    /* The two may well go to one place. */
    if (sheaf_output_flush(printing->out) < 0)
        return -1;
    if (write_all(STDERR_FILENO, bytes, length) < 0)
        return sheaf_fail_system(printing->ctx, errno, "cannot write to stderr");
    return 0;
}

/* Marks the tasks that --task names; all of them if it names none. */
static bool *choose_tasks(const struct run *run, const struct call *call)
{
    SHEAF_AUTOFREE const char **ids = flag_values(run->ctx, call, "task");
    bool *chosen = ids ? sheaf_alloc(run->ctx, run->count, sizeof *chosen) : NULL;
    for (uint32_t task = 0; chosen && !*ids && task < run->count; task++)
        chosen[task] = true;
    for (const char **id = ids; chosen && *id; id++) {
        uint32_t task = sheaf_task_find(run->flow, *id);
        if (task == SHEAF_NONE) {
            sheaf_fail(run->ctx, "--task: %s has no task \"%s\"", run->flow->source, *id);
            free(chosen);
            return NULL;
        }
        chosen[task] = true;
    }
    return chosen;
}

static int print_logs(const struct run *run, const struct call *call)
{
    SHEAF_AUTOFREE bool *chosen = choose_tasks(run, call);
    struct output_reader *reader = chosen ? output_reader_new(run) : NULL;
    struct printing printing = {run->ctx, reader ? sheaf_output_open(run->ctx, "-") : NULL};
    bool only_failed = flag_value(call, "failed");
    int result = printing.out ? 0 : -1;
    for (uint32_t task = 0; result == 0 && task < run->count; task++)
        if (chosen[task] && (!only_failed || run->results[task].state == TASK_FAILED))
            result = output_read(reader, &run->results[task], print_chunk, &printing);
    if (printing.out && sheaf_output_close(printing.out) < 0)
        result = -1;
    output_reader_free(reader);
    return result;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    SHEAF_AUTOFREE char *path = directory_of_call(ctx, call);
    struct run *inspected = path ? inspect_run(ctx, path, NULL) : NULL;
    int result = inspected ? print_logs(inspected, call) : -1;
    run_free(inspected);
    return result;
}

static const struct flag flags[] = {
    {"task", 0, "ID", "Only this task; may repeat"},
    {"failed", 0, NULL, "Only tasks that failed"},
    {0},
};

const struct command logs_command = {
    .name = "logs",
    .summary = "Print the tasks' output in task order, during or after a run",
    .examples = "sheaf logs > all.txt\nsheaf logs --task 17\nsheaf logs --failed 2>&1 | less\n",
    .takes = TAKES_DIRECTORY,
    .flags = flags,
    .run = run,
};

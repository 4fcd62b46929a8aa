/* sheaf logs: what tasks wrote, each stream to its own. */
#include "cli/directory.h"
#include "core/base/system.h"
#include "engine/rundir/output.h"
#include <errno.h>
#include <unistd.h>

static int print_task(const struct run *run, struct output_reader *reader, uint32_t task,
                      struct sheaf_output *out)
{
    struct output_piece piece;
    output_seek(reader, &run->results[task]);
    while (!sheaf_fault(run->ctx) && output_next(reader, &piece) > 0) {
        if (piece.stream == STDOUT_FILENO)
            sheaf_output_write(out, piece.bytes, piece.length);
        /* Flushed first, since the two may well go to one place. */
        else if (sheaf_output_flush(out) == 0 &&
                 write_all(STDERR_FILENO, piece.bytes, piece.length) < 0)
            sheaf_fail_system(run->ctx, errno, "cannot write to stderr");
    }
    return sheaf_fault(run->ctx) ? -1 : 0;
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
    struct sheaf_output *out = reader ? sheaf_output_open(run->ctx, "-") : NULL;
    bool only_failed = flag_value(call, "failed");
    int result = out ? 0 : -1;
    for (uint32_t task = 0; result == 0 && task < run->count; task++)
        if (chosen[task] && (!only_failed || run->results[task].state == TASK_FAILED))
            result = print_task(run, reader, task, out);
    if (out && sheaf_output_close(out) < 0)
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

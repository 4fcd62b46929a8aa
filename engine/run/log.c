/* Reading what tasks wrote. */
#include "engine/run/state.h"
#include "engine/rundir/excerpt.h"

struct sheaf_log {
    const struct run *run;
    struct output_reader *reader;
    struct sheaf_groups earlier; /* places in the run's, by task, as there were `indexed` of them */
    size_t indexed;
};

struct sheaf_log *sheaf_log_open(const struct sheaf_run *run)
{
    struct sheaf_log *log = sheaf_alloc(run->ctx, 1, sizeof *log);
    if (!log)
        return NULL;
    *log = (struct sheaf_log){.run = run->run, .reader = output_reader_new(run->run)};
    if (log->reader)
        return log;
    free(log);
    return NULL;
}

void sheaf_log_close(struct sheaf_log *log)
{
    if (!log)
        return;
    output_reader_free(log->reader);
    sheaf_groups_free(&log->earlier);
    free(log);
}

int sheaf_log_seek(struct sheaf_log *log, uint32_t task)
{
    const struct result *result = result_of(log->run, task);
    return result ? output_seek(log->reader, result) : -1;
}

static int index_earlier(struct sheaf_log *log)
{
    const struct run *run = log->run;
    SHEAF_AUTOFREE uint32_t *tasks = sheaf_alloc(run->ctx, run->earlier_count, sizeof *tasks);
    for (size_t i = 0; tasks && i < run->earlier_count; i++)
        tasks[i] = run->earlier[i].task;
    sheaf_groups_free(&log->earlier);
    log->indexed = run->earlier_count;
    return tasks ? sheaf_groups_build(run->ctx, &log->earlier, tasks, log->indexed, run->count)
                 : -1;
}

static bool is_attempt(const struct run *run, size_t place, uint32_t task, uint32_t attempt)
{
    return place < run->earlier_count && run->earlier[place].task == task &&
           run->earlier[place].result.attempt == attempt;
}

/* In a live run it is nearly always among the last, which are not yet worth indexing. */
static const struct result *find_earlier(struct sheaf_log *log, uint32_t task, uint32_t attempt)
{
    enum { MOST_UNINDEXED = 4096 };
    const struct run *run = log->run;
    if (task >= run->count ||
        (run->earlier_count - log->indexed > MOST_UNINDEXED && index_earlier(log) < 0))
        return NULL;
    for (size_t place = run->earlier_count; place > log->indexed; place--)
        if (is_attempt(run, place - 1, task, attempt))
            return &run->earlier[place - 1].result;
    struct sheaf_span own =
        task < log->earlier.count ? sheaf_groups_get(&log->earlier, task) : (struct sheaf_span){0};
    for (uint32_t i = 0; i < own.count; i++)
        if (is_attempt(run, own.at[i], task, attempt))
            return &run->earlier[own.at[i]].result;
    return NULL;
}

int sheaf_log_seek_on(struct sheaf_log *log, uint32_t task, uint32_t attempt, uint64_t *position)
{
    static const struct result none;
    const struct result *result = result_of(log->run, task);
    if (result && result->attempt != attempt)
        result = find_earlier(log, task, attempt);
    if (sheaf_fault(log->run->ctx) ||
        output_seek_on(log->reader, result ? result : &none, position) < 0)
        return -1;
    return result != NULL;
}

ssize_t sheaf_log_read(struct sheaf_log *log, int *stream, const char **bytes)
{
    struct output_piece piece;
    int found = output_next(log->reader, &piece);
    if (found <= 0)
        return found;
    *stream = piece.stream;
    *bytes = piece.bytes;
    return (ssize_t)piece.length;
}

int sheaf_log_tail(struct sheaf_log *log, uint32_t task, unsigned lines, struct sheaf_text *text)
{
    const struct result *result = result_of(log->run, task);
    return result ? add_excerpt(log->run->ctx, log->reader, result, lines, text) : -1;
}

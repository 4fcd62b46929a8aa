/* A run in memory, and how a record changes it. */
#include "engine/rundir/run.h"
#include "core/base/context.h"
#include <stdio.h>
#include <string.h>

struct run *run_new(struct sheaf_ctx *ctx, const char *path)
{
    struct run *run = sheaf_alloc(ctx, 1, sizeof *run);
    if (!run)
        return NULL;
    run->ctx = ctx;
    if ((run->path = sheaf_strdup(ctx, path)) && (run->runner_names = sheaf_names_new(ctx)) &&
        (run->retired_ids = sheaf_names_new(ctx)))
        return run;
    run_free(run);
    return NULL;
}

void run_forget_plan(struct run *run)
{
    sheaf_plan_free(run->plan);
    sheaf_workflow_free(run->flow);
    run->plan = NULL;
    run->flow = NULL;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    run_forget_plan(run);
    sheaf_names_free(run->retired_ids);
    sheaf_names_free(run->discarded);
    free(run->dropped);
    free(run->stamps);
    free(run->template);
    sheaf_names_free(run->runner_names);
    free(run->ended);
    free(run->starved);
    free(run->keys);
    free(run->addings);
    free(run->results);
    free(run->earlier);
    free(run->retired);
    free(run->runners);
    free(run->path);
    free(run);
}

char *run_path(const struct run *run, const char *format, ...)
{
    char name[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return sheaf_asprintf(run->ctx, "%s/%s", run->path, name);
}

uint32_t run_add_runner(struct run *run, const struct runner_record *record)
{
    if (SHEAF_RESERVE(run->ctx, run->runners, run->runner_capacity, run->runner_count + 1) < 0)
        return SHEAF_NONE;
    uint32_t runner = sheaf_names_add(run->runner_names, record->name, strlen(record->name));
    if (runner == run->runner_count)
        run->runners[run->runner_count++] = *record;
    return runner;
}

uint32_t run_find_runner(const struct run *run, const char *name)
{
    return sheaf_names_find(run->runner_names, name, strlen(name));
}

void run_close_runner(struct run *run, uint32_t runner)
{
    run->runners[runner].closed = true;
}

size_t run_attempt_count(const struct run *run)
{
    return run->count + run->retired_count + run->earlier_count;
}

struct result *run_row(const struct run *run, size_t row)
{
    if (row < run->count)
        return &run->results[row];
    row -= run->count;
    return row < run->retired_count ? &run->retired[row].result
                                    : &run->earlier[row - run->retired_count].result;
}

int run_drop_output(struct run *run, struct result *result)
{
    if (!result->output)
        return 0;
    if (SHEAF_RESERVE(run->ctx, run->dropped, run->dropped_capacity, run->dropped_count + 1) < 0)
        return -1;
    run->dropped[run->dropped_count++] = *result;
    result->output = 0;
    return 0;
}

int run_add_stamps(struct run *run, struct result *result, const uint64_t *stamps, size_t count)
{
    result->stamps = 0;
    if (count == 0 || run->take || run->stamp_count + count >= UINT32_MAX)
        return 0;
    if (SHEAF_RESERVE(run->ctx, run->stamps, run->stamp_capacity, run->stamp_count + 1 + count) < 0)
        return -1;
    run->stamps[run->stamp_count++] = count;
    result->stamps = (uint32_t)run->stamp_count;
    memcpy(run->stamps + run->stamp_count, stamps, count * sizeof *stamps);
    run->stamp_count += count;
    return 0;
}

uint64_t *run_stamps_of(const struct run *run, const struct result *result, size_t *count)
{
    *count = result->stamps ? run->stamps[result->stamps - 1] : 0;
    return result->stamps ? run->stamps + result->stamps : NULL;
}

uint32_t run_added_number(const struct run *run, uint32_t task)
{
    return run->addings && task < run->count ? run->addings[task].number : SHEAF_NONE;
}

static int keep_earlier(struct run *run, uint32_t task, const struct result *result)
{
    if (SHEAF_RESERVE(run->ctx, run->earlier, run->earlier_capacity, run->earlier_count + 1) < 0)
        return -1;
    struct attempt *attempt = &run->earlier[run->earlier_count++];
    *attempt = (struct attempt){task, *result};
    if (result->state == SHEAF_RUNNING) {
        attempt->result.state = SHEAF_PENDING;
        attempt->result.ending = SHEAF_ENDING_LOST;
    }
    return 0;
}

/* Attempts are ordered by their numbers, never by clocks. Two share a number only if the later
 * runner could not see the earlier one's record; then a success is what counts. */
static bool supersedes(const struct result *result, const struct result *current)
{
    if (result->attempt != current->attempt)
        return result->attempt > current->attempt;
    return current->state != SHEAF_DONE && result->state != SHEAF_PENDING &&
           (current->state != SHEAF_FAILED || result->state == SHEAF_DONE);
}

static int keep_if_starved(struct run *run, uint32_t task, const struct result *result)
{
    if (result->ending != SHEAF_ENDING_MEMORY || result->state != SHEAF_PENDING ||
        !run->keeps_ended || run->starved_count == MOST_STARVED)
        return 0;
    if (SHEAF_RESERVE(run->ctx, run->starved, run->starved_capacity, run->starved_count + 1) < 0)
        return -1;
    run->starved[run->starved_count++] = (struct attempt){task, *result};
    return 0;
}

int run_apply(struct run *run, uint32_t task, const struct result *result)
{
    run->has_news = true;
    struct runner_record *runner = &run->runners[result->runner];
    if (result->start + result->wall > runner->ended)
        runner->ended = result->start + result->wall;
    if (run->take)
        return run->take(run->taker, task, result);
    if (keep_if_starved(run, task, result) < 0)
        return -1;
    struct result *current = &run->results[task];
    bool continues = result->attempt == current->attempt && result->runner == current->runner;
    if (!continues && !supersedes(result, current))
        return result->state == SHEAF_RUNNING ? 0 : keep_earlier(run, task, result);
    if (!continues && current->attempt && keep_earlier(run, task, current) < 0)
        return -1;
    struct result before = *current;
    *current = *result;
    return run_note_change(run, task, &before);
}

int run_note_change(struct run *run, uint32_t task, const struct result *before)
{
    const struct result *now = &run->results[task];
    bool is_new = now->attempt != before->attempt;
    bool ends = result_is_final(now) && (is_new || !result_is_final(before));
    if (!run->keeps_ended || !(ends || (is_new && now->state == SHEAF_RUNNING)))
        return 0;
    if (SHEAF_RESERVE(run->ctx, run->ended, run->ended_capacity, run->ended_count + 1) < 0)
        return -1;
    run->ended[run->ended_count++] = ends ? task : task | ONLY_STARTED;
    return 0;
}

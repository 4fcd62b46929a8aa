/* Reading a run's results. */
#include "core/base/system.h"
#include "engine/report/trace.h"
#include "engine/run/state.h"
#include "engine/rundir/measures.h"
#include "engine/rundir/retired.h"

const char *sheaf_run_directory(const struct sheaf_run *run)
{
    return run->path;
}

const struct sheaf_workflow *sheaf_run_workflow(const struct sheaf_run *run)
{
    return run->run->flow;
}

const struct sheaf_plan *sheaf_run_plan(const struct sheaf_run *run)
{
    return run->run->plan;
}

const struct result *result_of(const struct run *run, uint32_t task)
{
    if (task < run->count + run->retired_count)
        return run_row(run, task);
    sheaf_fail(run->ctx, "%s has no task number %u", run->path, task);
    return NULL;
}

uint32_t sheaf_run_former_count(const struct sheaf_run *run)
{
    return (uint32_t)run->run->retired_count;
}

const char *sheaf_run_task_id(const struct sheaf_run *run, uint32_t task)
{
    const struct run *records = run->run;
    if (task < records->count)
        return sheaf_task_id(records->flow, task);
    return result_of(records, task) ? retired_id(records, &records->retired[task - records->count])
                                    : NULL;
}

bool is_left_out(const struct sheaf_run *self, uint32_t task)
{
    return self->left_out && task < self->input->count && self->left_out[task] &&
           self->run->results[task].state == SHEAF_PENDING;
}

bool is_old_news(const struct sheaf_run *self, const struct run *run, uint32_t task)
{
    const struct adding *adding = self->input && run->addings ? &run->addings[task] : NULL;
    return adding && (adding->is_answered ||
                      (adding->number < self->added_before && self->ended_before[adding->number]));
}

bool is_excused(const struct sheaf_run *self, uint32_t task)
{
    const struct run *run = self->run;
    const struct adding *adding = run->addings ? &run->addings[task] : NULL;
    if (!adding || adding->has_key || run->results[task].state <= SHEAF_DONE)
        return false;
    return adding->is_answered || adding->is_superseded ||
           (run->results[task].ending == SHEAF_ENDING_CANCELLED && is_old_news(self, run, task));
}

const struct sheaf_result *sheaf_run_result(struct sheaf_run *run, uint32_t task)
{
    const struct result *result = result_of(run->run, task);
    if (!result)
        return NULL;
    run->result = result_publish(run->run, result);
    run->result.is_left_out = is_left_out(run, task);
    run->result.is_added = run_added_number(run->run, task) != SHEAF_NONE;
    return &run->result;
}

const struct sheaf_counts *sheaf_run_counts(struct sheaf_run *run)
{
    run->counts = run_count(run->run);
    for (uint32_t task = 0; run->left_out && task < run->run->count; task++)
        run->counts.left_out += is_left_out(run, task);
    for (uint32_t task = 0; run->run->addings && task < run->run->count; task++)
        run->counts.excused += is_excused(run, task);
    return &run->counts;
}

int64_t sheaf_run_choose_own(const struct sheaf_run *run, bool *chosen)
{
    const struct run *records = run->run;
    SHEAF_AUTOFREE char *real = realpath(run->path, NULL);
    struct caller caller = real ? caller_of_self(real) : (struct caller){0};
    int64_t count = 0;
    for (uint32_t task = 0; caller.member && records->addings && task < records->count; task++) {
        const struct adding *adding = &records->addings[task];
        bool is_own =
            adding->origin == caller.origin && adding->mark == caller.mark && !adding->is_answered;
        chosen[task] |= is_own;
        count += is_own;
    }
    return caller.member ? count : -1;
}

const struct sheaf_core_time *sheaf_run_core_time(struct sheaf_run *run)
{
    run->core_time = core_time(run->run, wall_clock());
    return &run->core_time;
}

const char *sheaf_run_owner(const struct sheaf_run *run, int64_t *pid)
{
    *pid = run->owner.pid;
    return run->owner.state == OWNER_NONE ? NULL : run->owner.host;
}

const struct sheaf_workers *sheaf_run_workers(const struct sheaf_run *run)
{
    return run->workers.executor ? &run->workers : NULL;
}

int sheaf_run_trace(struct sheaf_run *run, const struct sheaf_listener *listener)
{
    if (run->backend.state)
        return sheaf_fail(run->ctx, "%s is still going; open it to trace it", run->path);
    if (run->run->plan)
        return run_trace(run->run, sheaf_run_counts(run), run->outcome == SHEAF_RUN_GOING,
                         wall_clock(), listener);
    /* It was up to date, and so never loaded its plan. */
    struct run *stored = run_open(run->ctx, run->path, RUN_PLAN);
    if (!stored)
        return -1;
    struct sheaf_counts counts = run_settle(stored);
    int result = run_trace(stored, &counts, false, wall_clock(), listener);
    run_free(stored);
    return result;
}

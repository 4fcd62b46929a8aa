#include "engine/rundir/adopt.h"
#include "core/base/printable.h"
#include "engine/rundir/keys.h"
#include "engine/rundir/retired.h"
#include "engine/rundir/snapshot.h"
#include "engine/rundir/traits.h"
#include <string.h>

static bool has_keys(const struct run *run, const struct key *keys, uint32_t count)
{
    return count == run->count && (!count || memcmp(keys, run->keys, count * sizeof *keys) == 0);
}

/* Spares most starts the loading of the stored plan. */
static bool is_unchanged(const struct run *run, struct digests digests, const struct key *keys,
                         uint32_t count)
{
    if (count != run->count || digests.ids != run->digests.ids)
        return false;
    return run->digests.content ? digests.content == run->digests.content
                                : has_keys(run, keys, count);
}

/* Without it tasks are known by their keys alone, which is better than not going on. */
int run_load_old_plan(struct run *run)
{
    enum plan_file_state state = run->flow || !run->count ? PLAN_FILE_READ : plan_file_read(run);
    if (state == PLAN_FILE_READ)
        return 0;
    if (state == PLAN_FILE_FAILED && sheaf_fault(run->ctx) == SHEAF_FAULT_SYSTEM)
        return -1;
    sheaf_recover(run->ctx);
    run_forget_plan(run);
    return 0;
}

int run_has_tasks(struct run *run, const struct sheaf_workflow *flow, struct key *keys)
{
    if (is_unchanged(run, workflow_digests(flow, keys), keys, flow->count))
        return 1;
    struct match match = {0};
    int result = run_load_old_plan(run) < 0 ? -1 : match_input(&match, run, flow, keys);
    match_free(&match);
    return result < 0 ? -1 : has_keys(run, keys, flow->count);
}

static int carry_earlier(struct run *run, const struct match *match)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->earlier_count; i++) {
        struct attempt attempt = {match->tasks[run->earlier[i].task], run->earlier[i].result};
        if (attempt.task != SHEAF_NONE)
            run->earlier[kept++] = attempt;
        else if (run_drop_output(run, &attempt.result) < 0)
            return -1;
    }
    run->earlier_count = kept;
    return 0;
}

static int carry_results(struct run *run, const struct match *match,
                         const struct sheaf_workflow *flow, struct result *results)
{
    if (match->renamed > 0)
        sheaf_note(run->ctx,
                   "%s task%s, such as \"%s\", took the result of the same command under what may "
                   "have been another id; if the id matters to it, add --rerun",
                   sheaf_show_count(match->renamed).text, plural(match->renamed),
                   sheaf_task_id(flow, match->first_renamed));
    doubt_returning(run, match, flow);
    for (uint32_t task = 0; task < flow->count; task++)
        if (match->rows[task] != SHEAF_NONE)
            results[task] = *run_row(run, match->rows[task]);
    return carry_earlier(run, match) < 0 ? -1 : retire_absent(run, match, flow);
}

static int rearrange(struct run *run, const struct sheaf_workflow *flow, struct key *keys)
{
    if (run_load_old_plan(run) < 0)
        return -1;
    run_settle(run);
    struct result *results = sheaf_alloc(run->ctx, flow->count, sizeof *results);
    if (!results)
        return -1;
    struct match match = {0};
    bool is_first = run->count == 0 && run->retired_count == 0;
    bool carried = is_first || (match_input(&match, run, flow, keys) == 0 &&
                                carry_results(run, &match, flow, results) == 0);
    match_free(&match);
    if (!carried) {
        free(results);
        return -1;
    }
    free(run->results);
    run->results = results;
    run->count = flow->count;
    return 0;
}

/* Whether it has identical tasks with values, which a plan of version 1 would not tell apart. */
static bool needs_values_stored(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                const struct key *keys)
{
    SHEAF_AUTOTEXT struct sheaf_text scratch = {0};
    struct key base;
    for (uint32_t task = 0; task < flow->count; task++)
        if (sheaf_task_list(flow, task, SHEAF_TASK_VALUES).count > 0 &&
            task_key(ctx, flow, task, keys, 0, &scratch, &base) == 0 && base.low != keys[task].low)
            return true;
    return false;
}

int run_adopt(struct run *run, struct sheaf_workflow *flow, struct key *keys)
{
    struct digests digests = workflow_digests(flow, keys);
    bool same = is_unchanged(run, digests, keys, flow->count);
    bool lacks_values = same && !run->digests.content && needs_values_stored(run->ctx, flow, keys);
    uint64_t stored_id = 0;
    int result = same ? plan_file_identify(run, &stored_id) : rearrange(run, flow, keys);
    run_forget_plan(run);
    run->flow = flow;
    run->digests = digests;
    free(same ? keys : run->keys);
    if (!same)
        run->keys = keys;
    if (result < 0 || sheaf_fault(run->ctx))
        return -1;
    /* Every result is written, so that the memory which the run will need is taken now. */
    for (uint32_t task = 0; task < run->count; task++) {
        uint8_t *state = &run->results[task].state;
        *(volatile uint8_t *)state =
            *state == SHEAF_FAILED || *state == SHEAF_BLOCKED ? SHEAF_PENDING : *state;
    }
    return !same || lacks_values || stored_id != run->plan_id || run->plan_epoch == 0;
}

void run_redo(struct run *run, uint32_t task)
{
    if (run->results[task].state != SHEAF_DONE)
        return;
    run->results[task].state = SHEAF_PENDING;
    run->has_news = true;
}

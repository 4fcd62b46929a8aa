#include "engine/run/reasons.h"
#include <string.h>

int reasons_remember(struct reasons *reasons)
{
    const struct run *run = reasons->run;
    if (!run->flow)
        return 0;
    reasons->old = workflow_keep(run->flow);
    reasons->had_started = sheaf_alloc(run->ctx, run->count, sizeof *reasons->had_started);
    for (uint32_t task = 0; reasons->had_started && task < run->count; task++)
        reasons->had_started[task] = run->results[task].attempt > 0;
    return reasons->had_started ? 0 : -1;
}

void reasons_free(struct reasons *reasons)
{
    sheaf_workflow_free(reasons->old);
    free(reasons->had_started);
}

static bool explain_by_parent(const struct run *run, uint32_t task, struct sheaf_text *text)
{
    struct sheaf_span parents = sheaf_task_parents(run->flow, task);
    for (uint32_t i = 0; i < parents.count; i++) {
        if (run->results[parents.at[i]].state != SHEAF_DONE) {
            sheaf_text_printf(text, "a parent runs: %s", sheaf_task_id(run->flow, parents.at[i]));
            return true;
        }
    }
    return false;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* An edited task has lost its result, but the one that had its id tells what changed. An id that is
 * only a position tells nothing. */
static void explain_unstarted(const struct reasons *self, uint32_t task, struct sheaf_text *text)
{
    const struct sheaf_workflow *flow = self->run->flow, *old = self->old;
    uint32_t was = old && flow->has_own_ids && !flow->sweeps
                       ? sheaf_task_find(old, sheaf_task_id(flow, task))
                       : SHEAF_NONE;
    bool had_started = was != SHEAF_NONE && self->had_started[was];
    if (!had_started) {
        sheaf_text_add(text, "new");
        return;
    }
    bool same_command = same_text(sheaf_task_text(old, was, SHEAF_TASK_COMMAND),
                                  sheaf_task_text(flow, task, SHEAF_TASK_COMMAND));
    bool same_list = stamp_of_list(old, was) == stamp_of_list(flow, task);
    if (!same_command)
        sheaf_text_add(text,
                       same_list ? "command changed" : "command changed, and its list of inputs");
    else if (!same_list)
        sheaf_text_add(text, "its list of inputs changed");
    else if (!explain_by_parent(self->run, task, text))
        sheaf_text_add(text, "its parents, variables or directory changed");
}

static int explain_stale(const struct reasons *self, uint32_t task, struct sheaf_text *text)
{
    static const char *const causes[] = {
        [IS_CURRENT] = "it left the input for a while, in which its files may have changed",
        [OUTPUT_MISSING] = "output missing: ",
        [INPUTS_UNRECORDED] = "it last ran without --files, so its inputs may have changed",
        [LIST_CHANGED] = "its list of inputs changed",
        [INPUT_CHANGED] = "input changed: ",
        [INPUT_MISSING] = "input missing: "};
    struct staleness stale;
    if (survey_judge(self->survey, self->run, task, &stale) < 0)
        return -1;
    bool may_be_parent = stale.cause == IS_CURRENT || stale.cause == INPUT_MISSING;
    if (may_be_parent && explain_by_parent(self->run, task, text))
        return 0;
    if (stale.cause == IS_CURRENT && run_basis(self->run, task) != self->run->results[task].basis)
        sheaf_text_add(text, "a parent has run since");
    else
        sheaf_text_printf(text, "%s%s", causes[stale.cause], stale.path ? stale.path : "");
    return 0;
}

int reasons_explain(const struct reasons *reasons, uint32_t task, struct sheaf_text *text)
{
    const struct run *run = reasons->run;
    struct sheaf_result result = result_publish(run, &run->results[task]);
    bool was_cut_short = result.ending == SHEAF_ENDING_INTERRUPTED ||
                         result.ending == SHEAF_ENDING_LOST || result.ending == SHEAF_ENDING_NONE;
    sheaf_text_printf(text, "%s: ", sheaf_task_id(run->flow, task));
    if (result.attempts == 0) {
        explain_unstarted(reasons, task, text);
    } else if (was_cut_short) {
        sheaf_text_add(text, "it was interrupted");
    } else if (result.ending != SHEAF_ENDING_EXIT || result.status != 0) {
        sheaf_text_add(text, "failed: ");
        sheaf_result_describe(&result, text);
    } else if (reasons->rerun && reasons->rerun[task]) {
        sheaf_text_add(text, "--rerun names it");
    } else {
        return explain_stale(reasons, task, text);
    }
    return 0;
}

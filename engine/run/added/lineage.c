/* Which task added which, and so which failures still matter. */
#include "engine/run/added/added.h"

static bool any_has_failed(const struct run *view)
{
    for (uint32_t task = 0; task < view->count; task++)
        if (view->addings[task].origin && view->results[task].state > SHEAF_DONE)
            return true;
    return false;
}

static uint64_t origin_of_task(const struct run *view, uint32_t task)
{
    const struct adding *adding = &view->addings[task];
    return adding->number == SHEAF_NONE || adding->has_key
               ? origin_of_id(sheaf_task_id(view->flow, task))
               : origin_of_added(adding->number);
}

/* An adder comes before what it adds. */
int lineage_trace(struct run *view)
{
    if (!any_has_failed(view))
        return 0;
    struct sheaf_names *origins = sheaf_names_new(view->ctx);
    SHEAF_AUTOFREE uint32_t *task_of = sheaf_alloc(view->ctx, view->count, sizeof *task_of);
    for (uint32_t task = 0; origins && task_of && task < view->count; task++) {
        struct adding *adding = &view->addings[task];
        uint32_t code =
            sheaf_names_find(origins, member_name(adding->origin).text, RUNNER_NAME_SIZE - 1);
        if (adding->origin && code != SHEAF_NONE) {
            uint32_t adder = task_of[code];
            adding->adder = adder + 1;
            adding->is_superseded = (uint64_t)view->results[adder].start != adding->mark ||
                                    view->addings[adder].is_superseded;
        }
        code = sheaf_names_add(origins, member_name(origin_of_task(view, task)).text,
                               RUNNER_NAME_SIZE - 1);
        if (code == SHEAF_NONE)
            break;
        task_of[code] = task;
    }
    sheaf_names_free(origins);
    return sheaf_fault(view->ctx) ? -1 : 0;
}

/* Trying failures again. */

/* A task of the input that has not succeeded is about to run, too. */
static bool runs_again(const struct run *view, const bool *retried, uint32_t task)
{
    const struct adding *adding = &view->addings[task];
    return adding->number == SHEAF_NONE || adding->has_key ? view->results[task].state != SHEAF_DONE
                                                           : retried[adding->number];
}

bool may_be_retried(const struct docket *docket, uint32_t task)
{
    const struct addition *addition = &docket_addition(docket, task)->addition;
    const struct result *result = &docket_task(docket, task)->result;
    return result->state > SHEAF_DONE && result->ending != SHEAF_ENDING_CANCELLED &&
           !addition->is_answered && addition->keys.length == 0;
}

/* What a task added is left to its next attempt, which may well add something else. */
static int leave_to_adders(struct docket *docket, bool *retried)
{
    struct run *view = view_open(docket->ctx, docket->run_path);
    for (uint32_t task = 0; view && view->addings && task < view->count; task++) {
        const struct adding *adding = &view->addings[task];
        if (adding->number < docket->tally.tasks && adding->adder &&
            (adding->is_superseded || runs_again(view, retried, adding->adder - 1)))
            retried[adding->number] = false;
    }
    run_free(view);
    return view ? 0 : -1;
}

static int compose_retries(struct docket *docket, void *data, struct sheaf_text *record)
{
    (void)data;
    SHEAF_AUTOFREE bool *retried = sheaf_alloc(docket->ctx, docket->tally.tasks, sizeof *retried);
    bool any_has_adder = false;
    for (uint32_t task = 0; retried && task < docket->tally.tasks; task++) {
        retried[task] = may_be_retried(docket, task);
        any_has_adder |= retried[task] && docket_addition(docket, task)->addition.caller.origin;
    }
    if (!retried || (any_has_adder && leave_to_adders(docket, retried) < 0))
        return -1;
    for (uint32_t task = 0; task < docket->tally.tasks; task++)
        if (retried[task])
            record_add(record, (struct entry){.type = ENTRY_RESET, .task = task});
    return 0;
}

int lineage_retry(struct docket *docket)
{
    return docket_write(docket, compose_retries, NULL) < 0 ? -1 : 0;
}

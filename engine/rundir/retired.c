#include "engine/rundir/retired.h"
#include "engine/rundir/keys.h"
#include "engine/rundir/stamp.h"
#include "engine/rundir/traits.h"
#include <string.h>
#include <sys/param.h>

const char *retired_id(const struct run *run, const struct retired *retired)
{
    return retired->id ? sheaf_names_text(run->retired_ids, retired->id - 1) : "";
}

int retired_set_id(struct run *run, struct retired *retired, const char *id)
{
    retired->id = *id ? sheaf_names_add(run->retired_ids, id, strlen(id)) + 1 : 0;
    return *id && !retired->id ? -1 : 0;
}

void doubt_retired(struct run *run)
{
    for (size_t i = 0; i < run->retired_count; i++)
        if (run->retired[i].result.state == SHEAF_DONE)
            run->retired[i].result.state = SHEAF_PENDING;
}

void doubt_returning(struct run *run, const struct match *match, const struct sheaf_workflow *flow)
{
    uint32_t runners = 0; /* up to the last that started an absent task */
    for (uint32_t row = 0; row < run->count + run->retired_count; row++) {
        const struct result *result = run_row(run, row);
        if (match->tasks[row] == SHEAF_NONE && result->attempt)
            runners = MAX(runners, result->runner + 1);
    }
    for (size_t i = 0; i < run->retired_count; i++) {
        struct retired *retired = &run->retired[i];
        uint32_t task = match->tasks[run->count + i];
        if (task != SHEAF_NONE && retired->left < runners &&
            (!retired->outputs || retired->outputs != stamp_of_outputs(flow, task)))
            retired->result.state = SHEAF_PENDING;
    }
}

/* The forms of the tasks that enter the input. */
struct newcomers {
    struct key *forms;
    struct key_index index;
    uint32_t *earlier_form_left; /* when the latest did; 0 until one is found */
};

static int gather_newcomers(struct newcomers *self, const struct run *run,
                            const struct match *match, const struct sheaf_workflow *flow)
{
    uint32_t count = 0;
    for (uint32_t task = 0; task < flow->count; task++)
        count += match->rows[task] >= run->count;
    if (!(self->forms = sheaf_alloc(run->ctx, count, sizeof *self->forms)) ||
        !(self->earlier_form_left = sheaf_alloc(run->ctx, count, sizeof(uint32_t))))
        return -1;
    for (uint32_t task = 0, next = 0; task < flow->count; task++)
        if (match->rows[task] >= run->count)
            self->forms[next++].low = task_form(flow, task) >> 1;
    return key_index_build(run->ctx, &self->index, self->forms, count);
}

static uint32_t newcomer_with(const struct newcomers *newcomers, uint64_t form)
{
    return form ? key_index_find(&newcomers->index, (struct key){.low = form >> 1}) : SHEAF_NONE;
}

/* A line's number says that a task is an edit of another only if it takes that line at once. */
static uint64_t form_on_leaving(const struct run *run, uint32_t task,
                                const struct newcomers *newcomers)
{
    uint64_t form = task_form(run->flow, task);
    return run->flow->has_own_ids || newcomer_with(newcomers, form) != SHEAF_NONE ? form : 0;
}

static int retire(struct run *run, uint32_t task, const struct traits *traits,
                  const struct newcomers *newcomers)
{
    if (run->retired_count == SHEAF_MAX_TASKS)
        return sheaf_fail(run->ctx,
                          "%s would hold more than %s tasks that have left the input; add "
                          "--fresh, or give another -d",
                          run->path, sheaf_show_count(SHEAF_MAX_TASKS).text);
    if (SHEAF_RESERVE(run->ctx, run->retired, run->retired_capacity, run->retired_count + 1) < 0)
        return -1;
    struct retired *retired = &run->retired[run->retired_count++];
    *retired = (struct retired){.key = run->keys[task],
                                .traits = *traits,
                                .left = (uint32_t)run->runner_count,
                                .result = run->results[task]};
    if (!run->flow)
        return 0;
    retired->outputs = stamp_of_outputs(run->flow, task);
    retired->form = form_on_leaving(run, task, newcomers);
    return retired_set_id(run, retired, sheaf_task_id(run->flow, task));
}

/* The row stays for a while, as the record that it started. A line of a plain list may as well have
 * been another task as an earlier form, so it stays for good if it is done and has no output. */
static int forget(struct run *run, struct retired *retired)
{
    const struct traits *traits = &retired->traits;
    bool is_plain = !traits->id && !traits->parameters && !traits->cells;
    if (is_plain && retired->result.state == SHEAF_DONE && !retired->result.output)
        return 0;
    retired->result.state = SHEAF_PENDING;
    retired->form = retired->id = 0;
    return run_drop_output(run, &retired->result);
}

static int forget_older_forms(struct run *run, struct newcomers *newcomers)
{
    for (size_t i = run->retired_count; i-- > 0;) {
        struct retired *retired = &run->retired[i];
        uint32_t newcomer = newcomer_with(newcomers, retired->form);
        if (newcomer == SHEAF_NONE)
            continue;
        uint32_t *latest = &newcomers->earlier_form_left[newcomer];
        *latest = MAX(*latest, retired->left);
        retired->was_edited = true;
        if (retired->left < *latest && forget(run, retired) < 0)
            return -1;
    }
    return 0;
}

/* A forgotten row matters only to a done one that left before it started. */
static void remove_forgotten(struct run *run)
{
    uint32_t first_to_leave = UINT32_MAX;
    for (size_t i = 0; i < run->retired_count; i++)
        if (run->retired[i].result.state == SHEAF_DONE)
            first_to_leave = MIN(first_to_leave, run->retired[i].left);
    size_t kept = 0;
    for (size_t i = 0; i < run->retired_count; i++) {
        const struct retired *retired = &run->retired[i];
        const struct result *result = &retired->result;
        bool is_forgotten = result->state != SHEAF_DONE && !result->output && !retired->id;
        if (!is_forgotten || (result->attempt && result->runner >= first_to_leave))
            run->retired[kept++] = *retired;
    }
    run->retired_count = kept;
}

int retire_absent(struct run *run, const struct match *match, const struct sheaf_workflow *flow)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->retired_count; i++)
        if (match->tasks[run->count + i] == SHEAF_NONE)
            run->retired[kept++] = run->retired[i];
    run->retired_count = kept;

    struct newcomers newcomers = {0};
    int result = gather_newcomers(&newcomers, run, match, flow);
    for (uint32_t task = 0; result == 0 && task < run->count; task++)
        if (match->tasks[task] == SHEAF_NONE && run->results[task].attempt)
            result = retire(run, task, &match->traits[task], &newcomers);
    if (result == 0)
        result = forget_older_forms(run, &newcomers);
    remove_forgotten(run);
    free(newcomers.forms);
    free(newcomers.index.slots);
    free(newcomers.earlier_form_left);
    return result;
}

/* Added tasks that wait for the input's. */
#include "engine/run/added/added.h"
#include "engine/rundir/keys.h"
#include "engine/rundir/survivors.h"

struct checking {
    struct run *view;
    struct key_index index;
    bool *needed; /* by task of the view: it is waited for, and not in the docket */
    bool any_needed;
    uint32_t tasks; /* in the docket, when the view was made */
    struct draft draft;
};

static void checking_free(struct checking *self)
{
    run_free(self->view);
    free(self->index.slots);
    free(self->needed);
    draft_free(&self->draft);
}

static int checking_open(struct checking *self, struct docket *docket)
{
    *self = (struct checking){.tasks = docket->tally.tasks,
                              .view = view_open(docket->ctx, docket->run_path)};
    if (!self->view ||
        !(self->needed = sheaf_alloc(docket->ctx, self->view->count, sizeof *self->needed)))
        return -1;
    return key_index_build(docket->ctx, &self->index, self->view->keys, self->view->count);
}

/* What a task's gates come to. */
struct verdict {
    bool is_waiting, is_blocked;
    uint32_t basis;
};

static void judge_gate(struct checking *self, struct key key, struct verdict *verdict)
{
    uint32_t parent = key_index_find(&self->index, key);
    const struct result *result = parent == SHEAF_NONE ? NULL : &self->view->results[parent];
    if (!result || result->state == SHEAF_FAILED || result->state == SHEAF_BLOCKED) {
        verdict->is_blocked = true;
    } else if (result->state == SHEAF_DONE) {
        verdict->basis += completion_hash(result);
    } else {
        verdict->is_waiting = true;
        self->any_needed |= self->needed[parent] = self->view->addings[parent].number == SHEAF_NONE;
    }
}

static int judge_addition(struct checking *self, const struct docket *docket,
                          const struct addition *addition, struct sheaf_text *record)
{
    struct verdict common = {0};
    SHEAF_AUTOFREE struct verdict *own = sheaf_alloc(docket->ctx, addition->count, sizeof *own);
    for (struct coder gates = {.in = addition->gates};
         own && gates.in.length > 0 && !gates.failed;) {
        struct gate gate = {0};
        code_gate(&gates, &gate);
        if (gate.task == SHEAF_NONE)
            judge_gate(self, gate.key, &common);
        else if (gate.task < addition->count &&
                 docket_task(docket, addition->first + gate.task)->is_gated)
            judge_gate(self, gate.key, &own[gate.task]);
    }
    for (uint32_t i = 0; own && i < addition->count; i++) {
        uint32_t task = addition->first + i;
        if (!docket_task(docket, task)->is_gated)
            continue;
        if (common.is_blocked || own[i].is_blocked)
            record_end_unrun(record, docket, task, SHEAF_BLOCKED, SHEAF_ENDING_NONE);
        else if (!common.is_waiting && !own[i].is_waiting)
            record_add(record, (struct entry){ENTRY_OPEN_GATE, task,
                                              .number = common.basis + own[i].basis});
    }
    return own ? 0 : -1;
}

static int compose_verdicts(struct docket *docket, void *data, struct sheaf_text *record)
{
    struct checking *self = data;
    for (size_t i = 0; i < docket->addition_count; i++) {
        const struct kept_addition *kept = &docket->additions[i];
        if (kept->unfinished > 0 && kept->addition.gates.length > 0 &&
            kept->addition.first < self->tasks &&
            judge_addition(self, docket, &kept->addition, record) < 0)
            return -1;
    }
    return 0;
}

/* Taking on the input's tasks. */

static void add_ancestors(struct checking *self)
{
    const struct run *view = self->view;
    struct sheaf_span order = sheaf_workflow_order(view->flow);
    for (uint32_t i = order.count; i-- > 0;) {
        struct sheaf_span parents = sheaf_task_parents(view->flow, order.at[i]);
        for (uint32_t k = 0; self->needed[order.at[i]] && k < parents.count; k++)
            self->needed[parents.at[k]] = view->results[parents.at[k]].state != SHEAF_DONE &&
                                          view->addings[parents.at[k]].number == SHEAF_NONE;
    }
}

/* Their attempts go on from those that they have had. */
static int compose_borrowing(struct docket *docket, void *data, struct sheaf_text *record)
{
    const struct checking *self = data;
    record_add(record, (struct entry){.type = ENTRY_ADD, .addition = self->draft.addition});
    for (uint32_t task = 0, number = docket->tally.tasks; task < self->view->count; task++) {
        uint32_t attempts = self->view->results[task].attempt;
        if (self->needed[task] && attempts > 0)
            record_add(record, (struct entry){ENTRY_RELEASE, number, .result.attempt = attempts});
        number += self->needed[task];
    }
    return 0;
}

/* They run where the plan would have run them. */
static int borrow(struct checking *self, struct docket *docket)
{
    add_ancestors(self);
    struct campaign *pool = charter_campaign(docket);
    struct draft *draft = &self->draft;
    bool is_drafted = pool && campaign_join(pool) == 0 &&
                      draft_input_tasks(draft, docket, pool, self->view->flow, self->view->keys,
                                        self->needed) == 0 &&
                      (draft->directory = sheaf_strdup(docket->ctx, pool->directory)) &&
                      draft_seal(draft, docket->ctx) == 0;
    campaign_free(pool);
    return is_drafted ? docket_write(docket, compose_borrowing, self) : -1;
}

/* As the owner, so that nothing else can start them; and so with a new look at what is done. */
static int borrow_as_owner(struct docket *docket)
{
    struct campaign *campaign;
    int live = find_live_campaign(docket->ctx, docket->run_path, false, &campaign);
    if (live > 0)
        campaign_free(campaign);
    if (live != 0 || docket_read(docket) < 0)
        return live > 0 ? 0 : -1;
    struct checking self;
    int result = checking_open(&self, docket);
    if (result == 0 &&
        (end_all_survivors(self.view) < 0 || docket_write(docket, compose_verdicts, &self) < 0))
        result = -1;
    if (result == 0 && self.any_needed)
        result = borrow(&self, docket);
    checking_free(&self);
    return result;
}

static int check_once(struct docket *docket, bool *any_needed)
{
    struct checking self;
    int changed =
        checking_open(&self, docket) < 0 ? -1 : docket_write(docket, compose_verdicts, &self);
    *any_needed = self.any_needed;
    checking_free(&self);
    return changed;
}

int gates_check(struct docket *docket, bool is_unattended)
{
    bool any_needed;
    int changed = check_once(docket, &any_needed);
    if (changed < 0 || !any_needed || !is_unattended)
        return changed;
    struct ownership *ownership = owner_claim_briefly(docket->ctx, docket->run_path);
    if (!ownership) {
        sheaf_recover(docket->ctx);
        return changed;
    }
    int borrowed = borrow_as_owner(docket);
    owner_release(ownership);
    /* Their own gates are open already. */
    if (borrowed > 0 && docket->gated > 0 && check_once(docket, &any_needed) < 0)
        return -1;
    return borrowed != 0 ? borrowed : changed;
}

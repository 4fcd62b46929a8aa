/* A run with its added tasks, as status, logs, results and reports see it. */
#include "engine/added/server.h"
#include "engine/plan/derive.h"
#include "engine/run/added/added.h"
#include "engine/rundir/keys.h"
#include <string.h>

int docket_visit_keyed(const struct docket *docket, keyed_fn *visit, void *data)
{
    for (size_t i = 0; i < docket->addition_count; i++) {
        const struct addition *addition = &docket->additions[i].addition;
        struct coder keys = {.in = addition->keys};
        for (uint32_t task = addition->first;
             keys.in.length > 0 && task < addition->first + addition->count; task++) {
            struct key key = {0};
            code_key(&keys, &key);
            if (!docket_task(docket, task)->is_handed_back && visit(data, task, key) < 0)
                return -1;
        }
    }
    return 0;
}

/* Results. */

/* The docket says whether a task has ended. Journals add what is running, and earlier attempts. */
static int reconcile_result(struct run *run, const struct added_task *task, struct result *result)
{
    if (!task_has_ended(task)) {
        bool is_held =
            task->result.state == SHEAF_RUNNING && result->attempt > task->result.attempt;
        if (!is_held && result->state == SHEAF_RUNNING)
            result->ending = SHEAF_ENDING_LOST;
        if (!is_held)
            result->state = SHEAF_PENDING;
        return 0;
    }
    if (!task->member) {
        result->state = task->result.state;
        result->ending = task->result.ending;
        return 0;
    }
    struct runner_record runner = {.closed = true};
    memcpy(runner.name, member_name(task->member).text, sizeof runner.name);
    uint32_t stamps = result->attempt == task->result.attempt ? result->stamps : 0;
    *result = task->result;
    result->stamps = stamps;
    result->runner = run_add_runner(run, &runner);
    return result->runner == SHEAF_NONE ? -1 : 0;
}

struct run *view_of_docket(struct docket *docket)
{
    struct run *run = docket_run(docket);
    if (run && (run->results = sheaf_alloc(run->ctx, docket->tally.tasks, sizeof *run->results)))
        run->count = docket->tally.tasks;
    int result = run && run->results ? run_read_journals(run) : -1;
    for (uint32_t task = 0; result == 0 && task < run->count; task++)
        result = reconcile_result(run, docket_task(docket, task), &run->results[task]);
    bool is_copy = docket_is_copy(docket);
    for (size_t i = 0; result == 0 && i < run->runner_count; i++) {
        struct runner_record *runner = &run->runners[i];
        runner->closed |= !docket_member(docket, strtoull(runner->name, NULL, 16)) || is_copy;
        runner->is_added = true;
    }
    if (result == 0)
        return run;
    run_free(run);
    return NULL;
}

/* Tasks. */

struct extension {
    struct run *run;
    struct docket *docket;
    struct key_index index;
    uint32_t own_count, count;
    uint32_t *place; /* in the run, of each of the docket's tasks; SHEAF_NONE if it is hidden */
    struct key *keys;
    struct adding *addings;
    struct sheaf_workflow *flow;
};

static int place_keyed(void *data, uint32_t task, struct key key)
{
    struct extension *self = data;
    self->place[task] = key_index_find(&self->index, key);
    self->keys[self->own_count + task] = key;
    return 0;
}

/* A task that is also the input's takes the place of that one. */
static int place_tasks(struct extension *self)
{
    const struct docket *docket = self->docket;
    for (uint32_t task = 0; task < docket->tally.tasks; task++) {
        self->place[task] = SHEAF_NONE;
        uint64_t seed = task;
        self->keys[self->own_count + task] = (struct key){sheaf_random(&seed), sheaf_random(&seed)};
    }
    for (uint32_t task = 0; task < self->own_count; task++) {
        self->keys[task] = self->run->keys[task];
        self->addings[task].number = SHEAF_NONE;
    }
    if (key_index_build(docket->ctx, &self->index, self->keys, self->own_count) < 0 ||
        docket_visit_keyed(docket, place_keyed, self) < 0)
        return -1;
    self->count = self->own_count;
    for (uint32_t task = 0; task < docket->tally.tasks; task++) {
        const struct addition *addition = &docket_addition(docket, task)->addition;
        if (docket_task(docket, task)->is_handed_back)
            continue;
        if (self->place[task] == SHEAF_NONE) {
            self->keys[self->count] = self->keys[self->own_count + task];
            self->place[task] = self->count++;
        }
        self->addings[self->place[task]] = (struct adding){.number = task,
                                                           .is_answered = addition->is_answered,
                                                           .has_key = addition->keys.length > 0,
                                                           .origin = addition->caller.origin,
                                                           .mark = addition->caller.mark};
    }
    free(self->index.slots);
    return key_index_build(docket->ctx, &self->index, self->keys, self->count);
}

static void copy_fields(struct sheaf_workflow *flow, uint32_t copy,
                        const struct sheaf_workflow *from, uint32_t task)
{
    for (enum sheaf_text_field field = 0; (size_t)field < TEXT_FIELDS; field++)
        if (sheaf_task_text(from, task, field))
            sheaf_task_set_text(flow, copy, field, sheaf_task_text(from, task, field));
    for (enum sheaf_number_field field = 0; (size_t)field < NUMBER_FIELDS; field++)
        if (sheaf_task_number(from, task, field, -1) >= 0)
            sheaf_task_set_number(flow, copy, field, sheaf_task_number(from, task, field, -1));
    for (enum sheaf_list_field field = 0; (size_t)field < LIST_FIELDS; field++) {
        struct sheaf_span items = sheaf_task_list(from, task, field);
        for (uint32_t i = 0; i < items.count; i++)
            sheaf_task_append(flow, copy, field, sheaf_list_text(from, field, items.at[i]));
    }
}

/* The input may since have taken an added task's id. */
static uint32_t add_task(struct extension *self, uint32_t task, const char *own_id)
{
    struct sheaf_shown buffer;
    const char *id = own_id ? own_id : docket_id(self->docket, task, &buffer);
    if (sheaf_task_find(self->flow, id) == SHEAF_NONE)
        return sheaf_task_add(self->flow, id, 0);
    SHEAF_AUTOTEXT struct sheaf_text other = {0};
    sheaf_text_printf(&other, ADDED_ID_PREFIX "%u", task + 1);
    while (!other.failed && sheaf_task_find(self->flow, other.data) != SHEAF_NONE)
        sheaf_text_add(&other, "+");
    return sheaf_text_get(self->docket->ctx, &other) ? sheaf_task_add(self->flow, other.data, 0)
                                                     : SHEAF_NONE;
}

static void add_edge(struct extension *self, uint32_t parent, uint32_t child)
{
    if (parent != SHEAF_NONE && child != SHEAF_NONE && child >= self->own_count)
        sheaf_edge_add(self->flow, parent, child);
}

static void add_edges(struct extension *self, const struct addition *addition,
                      const struct sheaf_workflow *flow)
{
    const uint32_t *place = self->place + addition->first;
    for (uint32_t task = 0; task < addition->count; task++) {
        struct sheaf_span parents = sheaf_task_parents(flow, task);
        for (uint32_t i = 0; i < parents.count; i++)
            add_edge(self, place[parents.at[i]], place[task]);
        for (struct coder after = {.in = addition->after}; after.in.length > 0 && !after.failed;) {
            uint32_t parent = 0;
            CODE(&after, parent);
            add_edge(self, parent < addition->first ? self->place[parent] : SHEAF_NONE,
                     place[task]);
        }
    }
    for (struct coder gates = {.in = addition->gates}; gates.in.length > 0 && !gates.failed;) {
        struct gate gate = {0};
        code_gate(&gates, &gate);
        uint32_t parent = key_index_find(&self->index, gate.key);
        for (uint32_t task = 0; gate.task == SHEAF_NONE && task < addition->count; task++)
            add_edge(self, parent, place[task]);
        if (gate.task < addition->count)
            add_edge(self, parent, place[gate.task]);
    }
}

static int add_addition(struct extension *self, struct kept_addition *kept)
{
    const struct addition *addition = &kept->addition;
    uint32_t unused;
    const struct sheaf_workflow *flow = docket_flow(self->docket, addition->first, &unused);
    for (uint32_t i = 0; flow && i < addition->count; i++) {
        uint32_t task = addition->first + i;
        if (self->place[task] == SHEAF_NONE || self->place[task] < self->own_count)
            continue;
        uint32_t copy =
            add_task(self, task, addition->keys.length > 0 ? sheaf_task_id(flow, i) : NULL);
        if (copy == SHEAF_NONE)
            return -1;
        copy_fields(self->flow, copy, flow, i);
    }
    if (!flow)
        return -1;
    add_edges(self, addition, flow);
    sheaf_workflow_free(kept->flow);
    kept->flow = NULL;
    return 0;
}

static int build_flow(struct extension *self)
{
    struct sheaf_ctx *ctx = self->docket->ctx;
    const struct sheaf_workflow *own = self->run->flow;
    if (!(self->flow = workflow_derive(ctx, own)))
        return -1;
    for (uint32_t task = 0; task < self->own_count; task++)
        workflow_copy_task(self->flow, own, task, sheaf_task_id(own, task));
    for (uint32_t task = 0; task < self->own_count; task++) {
        struct sheaf_span parents = sheaf_task_parents(own, task);
        for (uint32_t i = 0; i < parents.count; i++)
            sheaf_edge_add(self->flow, parents.at[i], task);
    }
    for (size_t i = 0; i < self->docket->addition_count; i++)
        if (add_addition(self, &self->docket->additions[i]) < 0)
            return -1;
    return sheaf_workflow_finish(self->flow);
}

/* Added tasks are in no job of the plan. */
static int grow(struct extension *self)
{
    struct run *run = self->run;
    struct result *results = sheaf_alloc(run->ctx, self->count, sizeof *results);
    uint32_t *job_of = sheaf_alloc(run->ctx, self->count, sizeof *job_of);
    if (!results || !job_of) {
        free(results);
        free(job_of);
        return -1;
    }
    for (uint32_t task = 0; task < self->count; task++) {
        results[task] = task < self->own_count ? run->results[task] : (struct result){0};
        job_of[task] = task < self->own_count ? sheaf_job_of(run->plan, task) : SHEAF_NONE;
    }
    free(run->plan->job_of);
    run->plan->job_of = job_of;
    sheaf_workflow_free((struct sheaf_workflow *)run->plan->flow);
    run->plan->flow = workflow_keep(self->flow);
    sheaf_workflow_free(run->flow);
    run->flow = workflow_keep(self->flow);
    free(run->results);
    free(run->keys);
    run->results = results;
    run->keys = self->keys;
    run->addings = self->addings;
    self->keys = NULL;
    self->addings = NULL;
    run->count = self->count;
    run->added_count = self->count - self->own_count;
    return 0;
}

static int take_results(struct extension *self, const struct run *added)
{
    struct run *run = self->run;
    uint32_t first = (uint32_t)run->runner_count;
    for (size_t i = 0; i < added->runner_count; i++) {
        struct runner_record record = added->runners[i];
        record.is_double = record.queued == GUEST_QUEUED;
        record.queued = record.is_double ? 0 : record.queued;
        if (run_add_runner(run, &record) == SHEAF_NONE)
            return -1;
    }
    if (SHEAF_RESERVE(run->ctx, run->earlier, run->earlier_capacity,
                      run->earlier_count + added->earlier_count) < 0)
        return -1;
    for (size_t row = 0; row < run_attempt_count(added); row++) {
        bool is_latest = row < added->count;
        uint32_t number = is_latest ? (uint32_t)row : added->earlier[row - added->count].task;
        struct attempt attempt = {self->place[number], *run_row(added, row)};
        attempt.result.runner += attempt.result.attempt > 0 ? first : 0;
        attempt.result.stamps = 0;
        if (attempt.task == SHEAF_NONE)
            continue;
        struct result *own = &run->results[attempt.task];
        if (!is_latest)
            run->earlier[run->earlier_count++] = attempt;
        else if (attempt.task >= self->own_count || attempt.result.attempt > own->attempt)
            *own = attempt.result;
        else if (!task_has_ended(docket_task(self->docket, number)))
            own->state = SHEAF_PENDING;
    }
    return 0;
}

/* A runner records that only when it comes to the task. */
static void show_withdrawn(struct run *run, const struct docket *docket)
{
    for (uint32_t task = 0; docket->withdrawn && task < run->count - run->added_count; task++) {
        struct result *result = &run->results[task];
        if (result->state == SHEAF_PENDING && docket_withdraws(docket, run->plan_id, task)) {
            result->state = SHEAF_FAILED;
            result->ending = SHEAF_ENDING_CANCELLED;
        }
    }
}

int view_extend(struct run *run, struct docket *docket)
{
    struct sheaf_ctx *ctx = run->ctx;
    size_t most = (size_t)run->count + docket->tally.tasks;
    struct extension self = {.run = run,
                             .docket = docket,
                             .own_count = run->count,
                             .place = sheaf_alloc(ctx, docket->tally.tasks, sizeof *self.place),
                             .keys = sheaf_alloc(ctx, most, sizeof *self.keys),
                             .addings = sheaf_alloc(ctx, most, sizeof *self.addings)};
    struct run *added = self.place && self.keys && self.addings ? view_of_docket(docket) : NULL;
    bool is_extended = added && place_tasks(&self) == 0 && build_flow(&self) == 0 &&
                       grow(&self) == 0 && take_results(&self, added) == 0 &&
                       lineage_trace(run) == 0;
    if (is_extended)
        show_withdrawn(run, docket);
    run_free(added);
    sheaf_workflow_free(self.flow);
    free(self.index.slots);
    free(self.place);
    free(self.keys);
    free(self.addings);
    return is_extended ? 0 : -1;
}

struct run *view_open(struct sheaf_ctx *ctx, const char *run_path)
{
    struct docket *docket = NULL;
    struct run *run = run_open(ctx, run_path, RUN_PLAN | RUN_JOURNALS);
    int result = run ? docket_open(ctx, run_path, DOCKET_WHOLE, &docket) : -1;
    if (result > 0)
        result = view_extend(run, docket);
    docket_close(docket);
    if (result < 0) {
        run_free(run);
        return NULL;
    }
    run_settle(run);
    return run;
}

/* Adding tasks to a run. */
#include "engine/run/added/adder.h"
#include "core/base/system.h"
#include "engine/added/agenda.h"
#include "engine/plan/prepare.h"
#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

enum { ADDERS_PATIENCE = 2 * SHEAF_SECOND, WITHDRAWAL_PAUSE = SHEAF_SECOND / 20 };

void sheaf_adder_close(struct sheaf_adder *adder)
{
    if (!adder)
        return;
    if (adder->is_lending && !sheaf_fault(adder->ctx) &&
        loan_end(adder->ctx, adder->docket->run_path, adder->stop_fd) < 0)
        sheaf_recover(adder->ctx);
    output_reader_free(adder->reader);
    run_free(adder->outputs);
    campaign_free(adder->pool);
    docket_close(adder->docket);
    close_fd(&adder->stop_fd);
    free(adder->tasks);
    free(adder->own);
    free(adder->ended);
    free(adder);
}

static int open_docket(struct sheaf_adder *self, const char *directory)
{
    SHEAF_AUTOFREE char *real = realpath(directory, NULL);
    if (real)
        self->caller = caller_of_self(real);
    /* Only a task's retry has earlier additions to look for. */
    self->docket =
        docket_ensure(self->ctx, directory, self->caller.attempt > 1 ? DOCKET_WORK : DOCKET_RECENT);
    if (!self->docket || !(self->pool = charter_campaign(self->docket)))
        return -1;
    self->docket->hear = adder_hear;
    self->docket->listener = self;
    if (!real)
        remember_directory(directory, false);
    return campaign_join(self->pool);
}

struct sheaf_adder *sheaf_adder_open(struct sheaf_ctx *ctx, const char *directory)
{
    struct sheaf_adder *self = sheaf_alloc(ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    self->ctx = ctx;
    if ((self->stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        sheaf_fail_system(ctx, errno, "cannot open a run");
    else if (open_docket(self, directory) == 0)
        return self;
    sheaf_adder_close(self);
    return NULL;
}

const char *sheaf_adder_setting(const struct sheaf_adder *adder, const char *section,
                                const char *key)
{
    return sheaf_host_get(adder->pool->ctx, section, key);
}

/* One addition. */

struct adding_call {
    struct sheaf_adder *adder;
    const struct sheaf_workflow *flow;
    struct draft draft;
    struct run *view; /* once the input's ids have been needed */
    uint32_t first;
    bool has_ids, must_wait;
};

/* Those of a range or a one-liner only follow from its values, and another may have the same. */
static bool has_chosen_ids(const struct sheaf_workflow *flow)
{
    return flow->has_own_ids &&
           (!flow->input || strcmp(flow->input, "-") == 0 || access(flow->input, F_OK) == 0);
}

/* Gives SHEAF_NONE if the input has no task of that id. */
static int find_in_input(struct adding_call *call, const char *id, uint32_t *task)
{
    const struct docket *docket = call->adder->docket;
    *task = SHEAF_NONE;
    if (!docket->tally.charter.has_input)
        return 0;
    if (!call->view && !(call->view = view_open(docket->ctx, docket->run_path)))
        return -1;
    uint32_t found = sheaf_task_find(call->view->flow, id);
    if (found != SHEAF_NONE &&
        (found < call->view->count - call->view->added_count || call->view->addings[found].has_key))
        *task = found;
    return 0;
}

static int refuse_own_task(const struct adding_call *call, const char *id, uint64_t origin)
{
    if (!call->draft.addition.is_answered || origin != call->adder->caller.origin)
        return 0;
    return sheaf_fail(call->adder->ctx, "--after: task \"%s\" would wait for itself", id);
}

static int add_parent(struct adding_call *call, const char *id)
{
    struct docket *docket = call->adder->docket;
    uint32_t task = SHEAF_NONE;
    if (strncmp(id, ADDED_ID_PREFIX, strlen(ADDED_ID_PREFIX)) != 0 &&
        find_in_input(call, id, &task) < 0)
        return -1;
    if (task != SHEAF_NONE) {
        code_gate(&(struct coder){.out = &call->draft.gates},
                  &(struct gate){SHEAF_NONE, call->view->keys[task]});
        return refuse_own_task(call, id, origin_of_id(id));
    }
    if (docket_find(docket, id, &task) < 0)
        return -1;
    if (task == SHEAF_NONE)
        return sheaf_fail(docket->ctx, "--after: %s has no task \"%s\"", docket->run_path, id);
    CODE(&(struct coder){.out = &call->draft.after}, task);
    return refuse_own_task(call, id, origin_of_added(task));
}

/* Returns 1 if an earlier attempt at the caller added it, and so this one may have its id. */
static int is_from_earlier_attempt(const struct sheaf_adder *adder, uint32_t task)
{
    const struct caller *now = &adder->caller;
    struct docket *whole = NULL, *docket = adder->docket;
    if (!now->origin)
        return 0;
    if (!docket_task(docket, task) &&
        docket_open(adder->ctx, docket->run_path, DOCKET_WORK, &whole) <= 0)
        return sheaf_fault(adder->ctx) ? -1 : 0;
    const struct caller *then = &docket_addition(whole ? whole : docket, task)->addition.caller;
    int is_earlier = then->origin == now->origin && then->mark != now->mark;
    docket_close(whole);
    return is_earlier;
}

static int refuse_taken_ids(struct adding_call *call)
{
    struct docket *docket = call->adder->docket;
    for (uint32_t task = 0; call->has_ids && task < call->flow->count; task++) {
        const char *id = sheaf_task_id(call->flow, task);
        uint32_t added, planned;
        if (docket_find(docket, id, &added) < 0 || find_in_input(call, id, &planned) < 0)
            return -1;
        int is_free = added == SHEAF_NONE ? 1 : is_from_earlier_attempt(call->adder, added);
        if (is_free < 0)
            return -1;
        if (!is_free || planned != SHEAF_NONE)
            return sheaf_fail(docket->ctx, "%s already has a task \"%s\"", docket->run_path, id);
        if (strncmp(id, ADDED_ID_PREFIX, strlen(ADDED_ID_PREFIX)) == 0)
            return sheaf_fail(docket->ctx,
                              "the id \"%s\" is of the form that sheaf gives; choose another", id);
    }
    return 0;
}

/* The first with this content that an earlier attempt at the caller added, and this one has not. */
static const struct kept_addition *find_earlier(const struct docket *docket,
                                                const struct addition *addition)
{
    const struct caller *caller = &addition->caller;
    for (size_t i = 0; caller->attempt > 1 && i < docket->addition_count; i++) {
        const struct addition *earlier = &docket->additions[i].addition;
        if (earlier->caller.origin == caller->origin && earlier->caller.mark != caller->mark &&
            earlier->content == addition->content)
            return &docket->additions[i];
    }
    return NULL;
}

/* What succeeded, or is still going, stands. The rest runs again, under the same ids. */
static int compose_again(struct adding_call *call, const struct kept_addition *kept,
                         struct sheaf_text *record)
{
    struct docket *docket = call->adder->docket;
    const struct addition *now = &call->draft.addition;
    bool is_void = kept->is_forgotten || kept->addition.caller.life != now->caller.life;
    SHEAF_AUTOTEXT struct sheaf_text redone = {0};
    call->first = kept->addition.first;
    for (uint32_t task = call->first; task < call->first + now->count; task++) {
        const struct added_task *added = docket_task(docket, task);
        uint64_t origin = origin_of_added(task);
        uint32_t basis;
        call->must_wait |= added->is_withdrawn;
        if (task_basis(docket, task, &basis) < 0)
            return -1;
        if (task_has_ended(added) &&
            (is_void || added->result.state != SHEAF_DONE || added->result.basis != basis))
            record_add(record, (struct entry){.type = ENTRY_RESET, .task = task});
        if (is_void)
            CODE(&(struct coder){.out = &redone}, origin);
    }
    record_add(record, (struct entry){.type = ENTRY_ADD_AGAIN,
                                      .addition = {.first = call->first,
                                                   .caller = now->caller,
                                                   .variables = now->variables}});
    if (is_void)
        record_add(record, (struct entry){.type = ENTRY_FORGET, .bytes = bytes_of(&redone)});
    if (call->must_wait)
        sheaf_text_clear(record);
    return sheaf_text_get(docket->ctx, &redone) ? 0 : -1;
}

static int compose_addition(struct docket *docket, void *data, struct sheaf_text *record)
{
    struct adding_call *call = data;
    const struct addition *addition = &call->draft.addition;
    const struct kept_addition *earlier = find_earlier(docket, addition);
    call->must_wait = false;
    if (docket->tally.is_cancelled)
        return fail_as_cancelled(docket->ctx, docket->run_path);
    if (earlier)
        return compose_again(call, earlier, record);
    if (addition->count > SHEAF_MAX_TASKS - docket->tally.tasks)
        return sheaf_fail(docket->ctx, "%s would have more than the limit of %s added tasks",
                          docket->run_path, sheaf_show_count(SHEAF_MAX_TASKS).text);
    call->first = docket->tally.tasks;
    record_add(record, (struct entry){.type = ENTRY_ADD, .addition = *addition});
    return refuse_taken_ids(call);
}

static int make_draft(struct adding_call *call, const struct sheaf_add_options *options)
{
    struct sheaf_adder *adder = call->adder;
    struct draft *draft = &call->draft;
    struct file_index files;
    draft->addition.is_answered = options->answered;
    draft->addition.caller = adder->caller;
    struct sheaf_workflow *prepared = workflow_prepare(adder->ctx, call->flow, &files);
    int result = prepared ? draft_tasks(draft, adder->docket, adder->pool, prepared) : -1;
    sheaf_workflow_free(prepared);
    file_index_free(&files);
    for (const char *const *id = options->after; result == 0 && id && *id; id++)
        result = add_parent(call, *id);
    for (uint32_t task = 0; call->has_ids && task < call->flow->count; task++) {
        const char *id = sheaf_task_id(call->flow, task);
        sheaf_text_add_bytes(&draft->ids, id, strlen(id) + 1);
    }
    return result < 0 ? -1 : draft_seal(draft, adder->ctx);
}

/* What an earlier attempt withdrew must have ended before it can be taken up again. */
static int enter(struct adding_call *call)
{
    struct docket *docket = call->adder->docket;
    int written;
    while ((written = docket_write(docket, compose_addition, call)) == 0)
        if (usleep(WITHDRAWAL_PAUSE) == 0 &&
            added_see_to(docket, NULL, docket->tally.charter.poll) < 0)
            return -1;
    for (uint32_t i = 0; written > 0 && i < call->flow->count; i++)
        if (adder_await(call->adder, call->first + i) < 0)
            return -1;
    return written < 0 ? -1 : pages_sync(&docket->pages);
}

/* A task's own runner will see what it has added. */
static int see_to_runners(struct adding_call *call)
{
    struct docket *docket = call->adder->docket;
    if (call->adder->caller.member)
        return 0;
    bool is_plain = call->flow->count == 1 && call->draft.gates.length == 0;
    if (is_plain || !docket->tally.charter.has_workers)
        return added_see_to(docket, &call->draft.shape, ADDERS_PATIENCE);
    return added_tend(docket->ctx, docket->run_path, FROM_OUTSIDE) < 0 || docket_read(docket) < 0
               ? -1
               : 0;
}

static int compose_retraction(struct docket *docket, void *data, struct sheaf_text *record)
{
    const struct adding_call *call = data;
    for (uint32_t i = 0; i < call->flow->count; i++)
        record_withdrawal(record, docket, call->first + i);
    return 0;
}

/* If nobody can be had for the tasks, the caller hears of it, and they are not left to run later.
 */
static int excuse_or_retract(struct adding_call *call)
{
    struct docket *docket = call->adder->docket;
    struct isolated cause;
    context_adopt_failure(context_isolate(&cause, docket->ctx), docket->ctx);
    int result = docket_read(docket);
    for (size_t i = 0;
         result >= 0 && docket->tally.charter.has_workers && i < docket->tally.member_count; i++) {
        if (member_takes(&docket->tally.members[i], call->draft.shape)) {
            sheaf_warn(docket->ctx, "%s; going on with the workers that there are",
                       sheaf_error(&cause.ctx));
            return 0;
        }
    }
    if (result >= 0)
        docket_write(docket, compose_retraction, call);
    sheaf_recover(docket->ctx);
    return context_adopt_failure(docket->ctx, &cause.ctx);
}

uint32_t sheaf_adder_add(struct sheaf_adder *adder, const struct sheaf_workflow *flow,
                         const struct sheaf_add_options *options)
{
    struct sheaf_add_options whole = {0};
    if (options && options->size == 0) {
        sheaf_fail(adder->ctx, "the size of struct sheaf_add_options must be set");
        return SHEAF_NONE;
    }
    if (options)
        memcpy(&whole, options, MIN(options->size, sizeof whole));
    struct adding_call call = {.adder = adder, .flow = flow, .has_ids = has_chosen_ids(flow)};
    uint32_t first = (uint32_t)adder->count;
    int result = check_runnable(adder->ctx, flow);
    if (result == 0 && flow->count > 0) {
        result = make_draft(&call, &whole) < 0 ? -1 : enter(&call);
        if (result == 0 && see_to_runners(&call) < 0)
            result = excuse_or_retract(&call);
    }
    draft_free(&call.draft);
    run_free(call.view);
    return result < 0 ? SHEAF_NONE : first;
}

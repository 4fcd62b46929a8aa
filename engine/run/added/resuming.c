/* What starting a run again does about its added tasks. */
#include "core/base/context.h"
#include "engine/run/added/added.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/keys.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Taking back the input's tasks. */

struct taking {
    const struct docket *docket;
    struct sheaf_text *record;
    bool any_running;
};

static int take_back(void *data, uint32_t task, struct key key)
{
    (void)key;
    struct taking *self = data;
    const struct added_task *added = docket_task(self->docket, task);
    self->any_running |= added->result.state == SHEAF_RUNNING;
    if (added->result.state == SHEAF_PENDING)
        record_end_unrun(self->record, self->docket, task, SHEAF_FAILED, SHEAF_ENDING_CANCELLED);
    if (added->result.state != SHEAF_DONE)
        record_add(self->record, (struct entry){.type = ENTRY_HAND_BACK, .task = task});
    return 0;
}

/* There is always a record, so that whoever was about to add to the old plan looks again. */
static int compose_taking_back(struct docket *docket, void *data, struct sheaf_text *record)
{
    struct taking *self = data;
    *self = (struct taking){docket, record, false};
    docket_visit_keyed(docket, take_back, self);
    if (self->any_running)
        sheaf_text_clear(record);
    else
        record_add(record, (struct entry){.type = ENTRY_NOTHING});
    return 0;
}

int added_take_back(struct sheaf_run *handle)
{
    struct docket *docket;
    struct taking taking = {0};
    int result = docket_open(handle->ctx, handle->path, DOCKET_WORK, &docket);
    if (result > 0)
        result = members_disown(docket);
    if (docket && result == 0)
        result = members_check(docket);
    if (docket && result >= 0)
        result = docket_write(docket, compose_taking_back, &taking);
    docket_close(docket);
    return result < 0 ? -1 : taking.any_running;
}

/* Importing their results. */

struct import {
    struct run *run, *added;
    struct key_index index;
    uint32_t
        *runner; /* 1 + the run's own record for each of the docket's runners, once it has one */
    bool is_preview;
    struct sheaf_text spent; /* the entries that hand back what needs no importing */
};

/* Its output file gets a second name, so that the run can prune it as its own. */
static uint32_t import_runner(struct import *self, uint32_t runner)
{
    struct run *run = self->run;
    if (self->runner[runner])
        return self->runner[runner] - 1;
    const struct runner_record *source = &self->added->runners[runner];
    struct runner_record record = {.cores = source->cores,
                                   .started = source->started,
                                   .ended = source->started,
                                   .closed = true,
                                   .folded = true};
    memcpy(record.name, member_name(unique_number()).text, sizeof record.name);
    memcpy(record.host, source->host, sizeof record.host);
    SHEAF_AUTOFREE char *from = run_path(self->added, OUTPUTS "/%s", source->name);
    SHEAF_AUTOFREE char *to = run_path(run, OUTPUTS "/%s", record.name);
    if (!from || !to)
        return SHEAF_NONE;
    if (!self->is_preview && link(from, to) < 0 && errno != ENOENT) {
        sheaf_fail_system(run->ctx, errno, "cannot link %s", to);
        return SHEAF_NONE;
    }
    self->runner[runner] = run_add_runner(run, &record) + 1;
    return self->runner[runner] - 1;
}

/* A result stays in the docket until a later start finds it safe in a snapshot. */
static int import_result(void *data, uint32_t number, struct key key)
{
    struct import *self = data;
    struct run *run = self->run;
    struct result result = self->added->results[number];
    uint32_t task = key_index_find(&self->index, key);
    if (result.state != SHEAF_DONE)
        return 0;
    if (task == SHEAF_NONE || result.attempt <= run->results[task].attempt) {
        record_add(&self->spent, (struct entry){.type = ENTRY_HAND_BACK, .task = number});
        return 0;
    }
    size_t count;
    const uint64_t *stamps = run_stamps_of(self->added, &result, &count);
    if ((result.runner = import_runner(self, result.runner)) == SHEAF_NONE ||
        run_add_stamps(run, &result, stamps, count) < 0)
        return -1;
    return run_apply(run, task, &result);
}

static int note_keyed(void *any, uint32_t task, struct key key)
{
    (void)task;
    (void)key;
    return *(bool *)any = true;
}

static int compose_spent(struct docket *docket, void *spent, struct sheaf_text *record)
{
    return bytes_keep(docket->ctx, record, bytes_of(spent));
}

static int import_all(struct run *run, struct docket *docket, bool is_preview)
{
    struct import self = {.run = run, .added = view_of_docket(docket), .is_preview = is_preview};
    bool is_done =
        self.added &&
        (self.runner = sheaf_alloc(run->ctx, self.added->runner_count, sizeof *self.runner)) &&
        key_index_build(run->ctx, &self.index, run->keys, run->count) == 0 &&
        docket_visit_keyed(docket, import_result, &self) == 0 &&
        (is_preview || docket_write(docket, compose_spent, &self.spent) >= 0);
    run_free(self.added);
    free(self.index.slots);
    free(self.runner);
    sheaf_text_free(&self.spent);
    return is_done ? 0 : -1;
}

int added_import(struct sheaf_run *handle)
{
    struct docket *docket;
    bool any = false;
    int result = docket_open(handle->ctx, handle->path, DOCKET_WORK, &docket);
    if (result > 0)
        docket_visit_keyed(docket, note_keyed, &any);
    if (any)
        result = import_all(handle->run, docket, !handle->ownership);
    docket_close(docket);
    return result < 0 ? -1 : 0;
}

/* Trying failures again. */

int note_ended_before(struct sheaf_run *handle, const struct docket *docket)
{
    if (!(handle->ended_before = sheaf_alloc(handle->ctx, docket->tally.tasks, sizeof(bool))))
        return -1;
    handle->added_before = docket->tally.tasks;
    handle->has_added_left = docket->tally.unfinished > 0;
    for (uint32_t task = 0; task < docket->tally.tasks; task++)
        handle->ended_before[task] = task_has_ended(docket_task(docket, task));
    return 0;
}

/* A start with nothing of its own to do has made no plan, and so no charter. */
static int ensure_charter(struct sheaf_run *handle)
{
    return handle->charter.storage.length > 0 ||
                   (charter_for_added(handle->ctx, &handle->charter) == 0 &&
                    charter_store(handle->ctx, handle->path, &handle->charter) == 0)
               ? 0
               : -1;
}

/* Before anything is tried again, or an idle runner would take it under the old one. */
static int take_charter(struct sheaf_run *handle, struct docket *docket)
{
    bool has_work = docket->tally.unfinished > 0;
    for (uint32_t task = 0; !has_work && task < docket->tally.tasks; task++)
        has_work = may_be_retried(docket, task);
    if (has_work && ensure_charter(handle) < 0)
        return -1;
    const struct charter *charter =
        handle->charter.storage.length > 0 ? &handle->charter.charter : NULL;
    int is_set = docket_set_charter(docket, charter, true);
    if (is_set == 0)
        sheaf_note(handle->ctx,
                   "the added tasks that are at work keep the settings that they were given");
    return is_set < 0 ? -1 : 0;
}

static int resume(struct sheaf_run *handle, struct docket *docket, const struct sheaf_text *redone)
{
    struct entry forget = {.type = ENTRY_FORGET, .bytes = bytes_of(redone)};
    if ((redone->length > 0 && docket_note(docket, forget) < 0) || take_charter(handle, docket) < 0)
        return -1;
    return lineage_retry(docket) < 0 ? -1 : note_ended_before(handle, docket);
}

/* The tasks can run without a charter, so a full disk is no reason to stop here. */
static int store_charter(struct sheaf_run *handle)
{
    struct sheaf_ctx *ctx = handle->ctx;
    if (handle->charter.storage.length == 0)
        return 0;
    if (charter_remember(ctx, handle->path, &handle->old_charter) == 0 &&
        charter_store(ctx, handle->path, &handle->charter) == 0)
        return 0;
    if (!is_lack_of_room(ctx->diagnostics->error_number))
        return -1;
    sheaf_recover(ctx);
    return 0;
}

int added_resume(struct sheaf_run *handle, const struct sheaf_text *redone, bool is_fresh)
{
    struct docket *docket;
    if ((is_fresh && docket_erase(handle->ctx, handle->path) < 0) || store_charter(handle) < 0)
        return -1;
    int result = docket_open(handle->ctx, handle->path, DOCKET_WORK, &docket);
    if (result > 0)
        result = resume(handle, docket, redone);
    docket_close(docket);
    return result < 0 ? -1 : 0;
}

/* Running an input again that has only grown, while its run is live. The new tasks are added, and
 * keep their keys, so that a later start finds them done. */
#include "core/base/printable.h"
#include "engine/run/added/added.h"
#include "engine/rundir/keys.h"
#include <string.h>

struct growth {
    struct sheaf_run *handle;
    const struct owner *owner;
    uint32_t tasks; /* in the docket, when the new ones were chosen */
    struct draft draft;
    bool is_outdated;
};

/* Whether the stored plan is the one that this owner is running. Until it has written its charter,
 * it may be about to store another, with the very tasks that seem new. */
static int is_settled(struct sheaf_run *handle, const struct owner *owner)
{
    struct stored_charter stored = {0};
    struct owner now, writer;
    if (!owner)
        return 1;
    int found = owner_find(handle->ctx, handle->path, &now) < 0
                    ? -1
                    : charter_load(handle->ctx, handle->path, &stored);
    if (found > 0)
        found = now.generation == owner->generation && now.state != OWNER_NONE &&
                owner_judge(handle->path, stored.writer, &writer) != OWNER_NONE &&
                writer.pid == now.pid && strcmp(writer.host, now.host) == 0;
    sheaf_text_free(&stored.storage);
    return found;
}

static int compose_growth(struct docket *docket, void *data, struct sheaf_text *record)
{
    struct growth *self = data;
    int settled = is_settled(self->handle, self->owner);
    self->is_outdated = settled == 0;
    for (size_t i = 0; i < docket->addition_count; i++)
        self->is_outdated |= docket->additions[i].addition.first >= self->tasks &&
                             docket->additions[i].addition.keys.length > 0;
    if (!self->is_outdated)
        record_add(record, (struct entry){.type = ENTRY_ADD, .addition = self->draft.addition});
    return settled < 0 ? -1 : 0;
}

enum { HAS_SHRUNK = -2 };

/* Marks the input's tasks that the run lacks, and returns how many; or HAS_SHRUNK. */
static int64_t find_new(const struct sheaf_run *handle, const struct run *view,
                        const struct key *keys, bool *is_new)
{
    struct key_index index;
    if (key_index_build(handle->ctx, &index, view->keys, view->count) < 0)
        return -1;
    uint32_t count = 0, kept = 0, own = view->count - view->added_count;
    for (uint32_t task = 0; task < handle->input->count; task++) {
        uint32_t known = key_index_find(&index, keys[task]);
        kept += known < own;
        count += is_new[task] =
            known == SHEAF_NONE && !(handle->left_out && handle->left_out[task]);
    }
    free(index.slots);
    return kept == own ? (int64_t)count : HAS_SHRUNK;
}

static int add_new(struct growth *self, const struct key *keys, const bool *is_new)
{
    struct sheaf_run *handle = self->handle;
    struct docket *docket = docket_ensure(handle->ctx, handle->path, DOCKET_WORK);
    struct campaign *pool = docket ? charter_campaign(docket) : NULL;
    bool is_drafted =
        pool && campaign_join(pool) == 0 &&
        draft_input_tasks(&self->draft, docket, pool, handle->input, keys, is_new) == 0 &&
        draft_place(&self->draft, docket, pool, handle->input) == 0 &&
        draft_seal(&self->draft, handle->ctx) == 0;
    int added = is_drafted && note_ended_before(handle, docket) == 0
                    ? docket_write(docket, compose_growth, self)
                    : -1;
    if (added > 0 && pages_sync(&docket->pages) < 0)
        added = -1;
    draft_free(&self->draft);
    campaign_free(pool);
    docket_close(docket);
    return added;
}

/* Returns as attach_by_adding() does. */
static int grow(struct sheaf_run *handle, const struct key *keys, const struct owner *owner,
                bool must_attach)
{
    int settled = is_settled(handle, owner);
    if (settled <= 0)
        return settled;
    struct docket *docket;
    int found = docket_open(handle->ctx, handle->path, DOCKET_RECENT, &docket);
    struct growth self = {handle, owner, .tasks = docket ? docket->tally.tasks : 0};
    docket_close(docket);
    struct run *view = found < 0 ? NULL : view_open(handle->ctx, handle->path);
    SHEAF_AUTOFREE bool *is_new = sheaf_alloc(handle->ctx, handle->input->count, sizeof *is_new);
    int64_t count = view && is_new ? find_new(handle, view, keys, is_new) : -1;
    bool has_grown = view && handle->input->count > view->count - view->added_count;
    run_free(view);
    if (count <= 0)
        return count == -1 ? -1 : count == 0 && (has_grown || must_attach);
    int added = add_new(&self, keys, is_new);
    if (added > 0)
        sheaf_note(handle->ctx, "added the input's %s new task%s to its live run",
                   sheaf_show_count((uint64_t)count).text, plural((uint64_t)count));
    return added;
}

int attach_by_adding(struct sheaf_run *handle, const struct key *keys, const struct owner *owner,
                     bool must_attach)
{
    int grown = grow(handle, keys, owner, must_attach);
    if (grown <= 0)
        return grown;
    owner_release(handle->ownership);
    handle->ownership = NULL;
    free(handle->left_out);
    handle->left_out = NULL;
    run_free(handle->run);
    handle->run = NULL;
    if (added_tend(handle->ctx, handle->path, FROM_OUTSIDE) < 0 || handle_inspect(handle) < 0)
        return -1;
    handle->outcome = handle->detach ? SHEAF_RUN_DETACHED : SHEAF_RUN_GOING;
    return handle->detach || follow_added(handle) == 0 ? 1 : -1;
}

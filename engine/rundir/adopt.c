/* Carrying results over to the input as it is now. */
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/keys.h"
#include "engine/rundir/snapshot.h"
#include <string.h>

struct transfer {
    struct key_index index; /* of the new keys */
    struct result *results;
    uint32_t *moved; /* each old task's new index, or SHEAF_NONE */
    uint32_t matched;
};

static uint32_t carry(struct transfer *transfer, struct key key, const struct result *result)
{
    uint32_t task = key_index_find(&transfer->index, key);
    if (task != SHEAF_NONE) {
        transfer->results[task] = *result;
        transfer->matched++;
    }
    return task;
}

/* A finished task that is only left out for a while stays done. But a new task may be an edited
 * form of it, and overwrite what it made: so when any appears, those left out are forgotten, and
 * undoing the edit runs them again. */
static int carry_results(struct run *run, struct transfer *transfer, uint32_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->retired_count; i++)
        if (carry(transfer, run->retired[i].key, &run->retired[i].result) == SHEAF_NONE)
            run->retired[kept++] = run->retired[i];
    run->retired_count = kept;
    for (uint32_t old = 0; old < run->count; old++)
        transfer->moved[old] = carry(transfer, run->keys[old], &run->results[old]);
    if (transfer->matched < count) {
        run->retired_count = 0;
        return 0;
    }
    /* Unfinished ones too, or putting them back would look like an edit. */
    for (uint32_t old = 0; old < run->count; old++) {
        if (transfer->moved[old] != SHEAF_NONE)
            continue;
        if (SHEAF_RESERVE(run->ctx, run->retired, run->retired_capacity, run->retired_count + 1) <
            0)
            return -1;
        run->retired[run->retired_count++] = (struct retired){run->keys[old], run->results[old]};
    }
    return 0;
}

static void carry_earlier(struct run *run, const uint32_t *moved)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->earlier_count; i++) {
        run->earlier[kept] = run->earlier[i];
        run->earlier[kept].task = moved[run->earlier[i].task];
        kept += run->earlier[kept].task != SHEAF_NONE;
    }
    run->earlier_count = kept;
}

static int rearrange(struct run *run, const struct key *keys, uint32_t count)
{
    struct transfer transfer = {.results = sheaf_alloc(run->ctx, count, sizeof(struct result)),
                                .moved = sheaf_alloc(run->ctx, run->count, sizeof(uint32_t))};
    bool first = run->count == 0 && run->retired_count == 0;
    bool good = transfer.results && transfer.moved &&
                (first || (key_index_build(run->ctx, &transfer.index, keys, count) == 0 &&
                           carry_results(run, &transfer, count) == 0));
    if (good) {
        carry_earlier(run, transfer.moved);
        struct result *old = run->results;
        run->results = transfer.results;
        transfer.results = old;
        run->count = count;
    }
    free(transfer.results);
    free(transfer.moved);
    free(transfer.index.slots);
    return good ? 0 : -1;
}

bool run_has_keys(const struct run *run, const struct key *keys, uint32_t count)
{
    return count == run->count && (!count || memcmp(keys, run->keys, count * sizeof *keys) == 0);
}

int run_adopt(struct run *run, struct sheaf_workflow *flow, struct key *keys)
{
    sheaf_plan_free(run->plan);
    sheaf_workflow_free(run->flow);
    run->plan = NULL;
    run->flow = flow;
    bool same_keys = run_has_keys(run, keys, flow->count);
    int result = same_keys ? 0 : rearrange(run, keys, flow->count);
    free(run->keys);
    run->keys = keys;
    uint64_t stored_id = 0, ids_digest = workflow_ids_digest(flow);
    if (result < 0 || (same_keys && plan_file_identify(run, &stored_id) < 0))
        return -1;
    bool unchanged = same_keys && ids_digest == run->ids_digest && stored_id == run->plan_id &&
                     run->plan_epoch != 0;
    run->ids_digest = ids_digest;
    /* Every result is written, so that the memory which the run will need is taken now. */
    for (uint32_t task = 0; task < run->count; task++) {
        uint8_t *state = &run->results[task].state;
        *(volatile uint8_t *)state =
            *state == SHEAF_FAILED || *state == SHEAF_BLOCKED ? SHEAF_PENDING : *state;
    }
    return !unchanged;
}

void run_redo(struct run *run, uint32_t task)
{
    if (run->results[task].state == SHEAF_DONE)
        run->results[task].state = SHEAF_PENDING;
}

#include "engine/resources/poll.h"
#include "engine/resources/kind.h"
#include <sys/param.h>
#include <xxhash.h>

enum { NEXT_TO_NOTHING = 16 << 20 };

int poll_add(struct sheaf_ctx *ctx, struct poll *poll, const struct sheaf_workflow *flow,
             uint32_t task, struct evidence evidence)
{
    if (!poll->kinds && !(poll->kinds = sheaf_names_new(ctx)))
        return -1;
    uint32_t known = sheaf_names_count(poll->kinds), kind = kind_code(poll->kinds, flow, task);
    if (kind == SHEAF_NONE ||
        SHEAF_RESERVE(ctx, poll->voters, poll->voter_capacity, (size_t)kind + 1) < 0)
        return -1;
    poll->voters[kind] = kind == known ? 1 : poll->voters[kind] + 1;
    if (evidence.peak >= NEXT_TO_NOTHING &&
        sheaf_heap_push(ctx, &poll->peaks, -evidence.peak, kind) < 0)
        return -1;
    if (evidence.starved > 0 && sheaf_heap_push(ctx, &poll->kills, -evidence.starved, kind) < 0)
        return -1;
    return 0;
}

/* Takes votes, the greatest first, until one completes its kind's majority. */
static bool next_majority(const struct poll *poll, struct sheaf_heap *votes, uint32_t *counted,
                          struct sheaf_heap_entry *vote)
{
    while (votes->count > 0) {
        *vote = sheaf_heap_pop(votes);
        if (counted[vote->item]++ == poll->voters[vote->item] / 2)
            return true;
    }
    return false;
}

int poll_count(struct sheaf_ctx *ctx, struct poll *poll)
{
    uint32_t kinds = sheaf_names_count(poll->kinds);
    SHEAF_AUTOFREE uint32_t *peaks = sheaf_alloc(ctx, kinds, sizeof *peaks);
    SHEAF_AUTOFREE uint32_t *kills = sheaf_alloc(ctx, kinds, sizeof *kills);
    if (!peaks || !kills || !(poll->most = sheaf_alloc(ctx, kinds, sizeof *poll->most)))
        return -1;
    struct sheaf_heap_entry vote;
    while (next_majority(poll, &poll->peaks, peaks, &vote))
        poll->most[vote.item].peak = -vote.key;
    while (next_majority(poll, &poll->kills, kills, &vote))
        poll->most[vote.item].starved = -vote.key;
    return 0;
}

static struct evidence for_task(struct evidence of_kind, const struct sheaf_workflow *flow,
                                uint32_t task)
{
    if (sheaf_task_number(flow, task, SHEAF_TASK_MEMORY, 0) > 0)
        of_kind.peak = 0;
    return of_kind;
}

struct evidence poll_result(const struct poll *poll, const struct sheaf_workflow *flow,
                            uint32_t task)
{
    if (!poll->kinds)
        return (struct evidence){0};
    size_t length;
    const char *name = sheaf_task_kind(flow, task, &length);
    uint32_t kind = sheaf_names_find(poll->kinds, name, length);
    return kind == SHEAF_NONE ? (struct evidence){0} : for_task(poll->most[kind], flow, task);
}

void poll_free(struct poll *poll)
{
    sheaf_names_free(poll->kinds);
    free(poll->voters);
    free(poll->peaks.entries);
    free(poll->kills.entries);
    free(poll->most);
    *poll = (struct poll){0};
}

uint32_t kind_hash(const char *name, size_t length)
{
    return (uint32_t)XXH3_64bits(name, length) >> 1;
}

static struct raised_kind *find_raised(const struct raised_kinds *raised, uint32_t hash)
{
    for (size_t i = 0; i < raised->count; i++)
        if (raised->at[i].hash == hash)
            return &raised->at[i];
    return NULL;
}

int raised_kinds_add(struct sheaf_ctx *ctx, struct raised_kinds *raised, struct raised_kind kind)
{
    struct raised_kind *known = find_raised(raised, kind.hash);
    if (known && known->most.starved >= kind.most.starved && known->most.peak >= kind.most.peak)
        return 0;
    if (known) {
        known->most.starved = MAX(known->most.starved, kind.most.starved);
        known->most.peak = MAX(known->most.peak, kind.most.peak);
        return 1;
    }
    if (SHEAF_RESERVE(ctx, raised->at, raised->capacity, raised->count + 1) < 0)
        return -1;
    raised->at[raised->count++] = kind;
    return 1;
}

struct evidence raised_kinds_find(const struct raised_kinds *raised,
                                  const struct sheaf_workflow *flow, uint32_t task)
{
    if (raised->count == 0)
        return (struct evidence){0};
    size_t length;
    const char *name = sheaf_task_kind(flow, task, &length);
    const struct raised_kind *kind = find_raised(raised, kind_hash(name, length));
    return kind ? for_task(kind->most, flow, task) : (struct evidence){0};
}

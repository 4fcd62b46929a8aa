#include "engine/dispatch/held_job.h"
#include <sys/param.h>

struct making {
    struct held_job *held;
    struct claimant *claimant;
    struct piece piece;
    struct bundle *bundle;
    uint32_t *place; /* by task of the segment: 1 + its place in the bundle; 0 if it is left out */
    struct pairs edges;
};

/* Sees to it that the ledger has all that there is to know of the piece's parents. One journal
 * often answers for many. Returns a piece_offer or -1. */
static int learn_parents(struct making *self)
{
    const struct segment *segment = self->piece.segment;
    const uint32_t *start = segment->outside.start;
    if (!start)
        return PIECE_GIVEN;
    for (uint32_t i = start[self->piece.first]; i < start[self->piece.first + self->piece.count];
         i++) {
        uint32_t job = segment->outside_job[i];
        if (job >= self->claimant->claims->count ||
            entry_is_final(ledger_find(self->claimant->ledger, segment->outside.items[i])))
            continue;
        if (job == self->held->job && self->held->bundles > 0)
            return PIECE_NONE;
        int seen = job == self->held->job ? 1 : claimant_learn(self->claimant, job);
        if (seen <= 0)
            return seen < 0 ? -1 : PIECE_UNSEEN;
    }
    return PIECE_GIVEN;
}

/* Returns whether the parent is done. */
static bool count_parent(const struct ledger *ledger, uint32_t number, struct bundle_task *child,
                         bool *follows_others)
{
    struct ledger_entry parent = ledger_find(ledger, number);
    if (parent.state != SHEAF_DONE)
        return false;
    child->basis += parent.completion;
    *follows_others |= !parent.is_own;
    return true;
}

/* Returns how many parents it has in the bundle, or SHEAF_NONE if another is not done. */
static uint32_t count_parents(struct making *self, struct bundle_task *task)
{
    const struct segment *segment = self->piece.segment;
    const struct ledger *ledger = self->claimant->ledger;
    bool *follows_others = &self->bundle->follows_others;
    struct sheaf_span outside = sheaf_groups_get(&segment->outside, task->task);
    for (uint32_t i = 0; i < outside.count; i++)
        if (!count_parent(ledger, outside.at[i], task, follows_others))
            return SHEAF_NONE;
    struct sheaf_span inside = sheaf_task_parents(segment->flow, task->task);
    uint32_t waiting = 0;
    for (uint32_t i = 0; i < inside.count; i++) {
        if (self->place[inside.at[i]])
            waiting++;
        else if (!count_parent(ledger, segment->number[inside.at[i]], task, follows_others))
            return SHEAF_NONE;
    }
    return waiting;
}

static int add_to_bundle(struct making *self, struct bundle_task task, struct ledger_entry entry)
{
    struct bundle *bundle = self->bundle;
    uint32_t place = bundle->ready.count++;
    task.attempts = MAX(task.attempts, entry.attempt);
    task.kills = entry.kills;
    task.starved_kib = kibibytes(entry_evidence(entry).starved);
    task.suspicion = blame_suspicion(&self->held->blame, entry);
    bundle->tasks[place] = task;
    /* A basis from before the plan also comes from others. */
    bundle->follows_others |= task.attempts > 0 || self->piece.segment->basis[task.task] != 0;
    self->place[task.task] = place + 1;
    struct sheaf_span parents = sheaf_task_parents(bundle->flow, task.task);
    for (uint32_t i = 0; i < parents.count; i++)
        if (self->place[parents.at[i]] &&
            pairs_add(bundle->flow->ctx, &self->edges, self->place[parents.at[i]] - 1, place) < 0)
            return -1;
    return 0;
}

/* Tasks that are done or failed are left out, and so are those below a failure. */
static int consider(struct making *self, uint32_t index)
{
    const struct segment *segment = self->piece.segment;
    struct claimant *claimant = self->claimant;
    struct bundle_task task = {.task = index,
                               .number = segment->number[index],
                               .attempts = segment->attempts[index],
                               .basis = segment->basis[index]};
    struct ledger_entry entry = ledger_find(claimant->ledger, task.number);
    uint32_t waiting = entry_is_final(entry) ? SHEAF_NONE : count_parents(self, &task);
    if (waiting == SHEAF_NONE)
        return 0;
    if (waiting == 0 && self->held->blame.verdict != BLAME_NONE) {
        struct accused accused = {
            segment->flow, self->held->job, index, task.number, MAX(task.attempts, entry.attempt),
            entry};
        if (blame_apply(&self->held->blame, claimant->claims, claimant->journal, &accused) < 0)
            return -1;
        entry = ledger_find(claimant->ledger, task.number);
    }
    return entry_is_final(entry) ? 0 : add_to_bundle(self, task, entry);
}

static int make_bundle(struct making *self)
{
    const struct piece *piece = &self->piece;
    struct sheaf_workflow *flow = piece->segment->flow;
    if (!(self->place = sheaf_alloc(flow->ctx, flow->count, sizeof *self->place)) ||
        !(self->bundle = bundle_new(flow->ctx, self->held->job, flow, piece->count)))
        return -1;
    for (uint32_t index = piece->first; index < piece->first + piece->count; index++)
        if (consider(self, index) < 0)
            return -1;
    return bundle_link(flow->ctx, self->bundle, &self->edges);
}

int held_job_next(struct held_job *held, struct claimant *claimant, struct bundle **bundle)
{
    if (held->waits || held->given == claimant->claims->table->jobs[held->job].tasks)
        return PIECE_NONE;
    struct making making = {.held = held, .claimant = claimant};
    if (piece_read(claimant->segments, held->job, held->given, &making.piece) < 0)
        return -1;
    int offer = learn_parents(&making);
    held->waits = offer == PIECE_NONE;
    if (offer != PIECE_GIVEN)
        return offer;
    int result = make_bundle(&making);
    free(making.place);
    free(making.edges.at);
    if (result < 0) {
        if (making.bundle)
            bundle_free(making.bundle);
        return -1;
    }
    held->given += making.piece.count;
    held->bundles++;
    *bundle = making.bundle;
    return PIECE_GIVEN;
}

/* Enough for as many of them at once as the job has cores for, if any node has that. */
static int64_t memory_wanted(const struct job_table *table, const struct held_job *held)
{
    const struct job_row *row = &table->jobs[held->job];
    const struct oversized *left = &held->oversized;
    int64_t largest = largest_memory(&table->offers.at[row->site], row->cores, row->gpus);
    int64_t at_once = MIN(left->count, row->cores / left->cores);
    at_once = MIN(at_once, (largest > 0 ? largest : INT64_MAX) / left->memory);
    return left->memory * MAX(at_once, 1);
}

int held_job_finish(struct held_job *held, struct claimant *claimant, const struct bundle *bundle)
{
    struct claims *claims = claimant->claims;
    oversized_add(&held->oversized, bundle->oversized);
    held->waits = false;
    if (--held->bundles > 0 || held->given < claims->table->jobs[held->job].tasks)
        return 0;
    if (journal_sync(claimant->journal, NULL) < 0)
        return -1;
    bool is_done = held->oversized.count == 0;
    claims->jobs[held->job].read = is_done;
    if (!is_done &&
        claims_note_need(claims, held->job, held->round, memory_wanted(claims->table, held)) < 0)
        return -1;
    return claims_mark(claims, held->job, held->round, is_done ? CLAIM_DONE : CLAIM_LEFT) < 0 ? -1
                                                                                              : 1;
}

/* Claiming added tasks, and recording their ends. Short ones are claimed many at a time. */
#include "core/base/system.h"
#include "engine/added/server_state.h"
#include "engine/exec/variables.h"
#include <string.h>
#include <sys/param.h>

enum {
    BUNDLE_TIME = SHEAF_SECOND / 4,
    LARGEST_BUNDLE = 256,
    /* After this, a bundle's ends are recorded and its other tasks are handed back. */
    BUNDLE_PATIENCE = 2 * BUNDLE_TIME,
};

struct writing {
    struct server *server;
    bool claims;
    struct sheaf_text last; /* the record that was offered before */
};

/* Never more than a half of its share, so that a pool ends together. */
static size_t bundle_size(const struct server *self)
{
    size_t share = self->agenda.candidates.count / (2 * self->docket->tally.member_count);
    size_t by_time = self->pace > 0 ? (size_t)(BUNDLE_TIME / self->pace) : 1;
    return MAX(MIN(MIN(share, by_time), LARGEST_BUNDLE), 1);
}

/* A local run has the machine's slots to itself. */
static bool gives_way(const struct server *self)
{
    const struct tally *tally = &self->docket->tally;
    const struct member *own = &self->setup.member;
    if (own->is_guest || own->is_worker || runner_lenders(self->runner) > 0)
        return false;
    for (size_t i = 0; i < tally->member_count; i++)
        if (tally->members[i].is_guest && !tally->members[i].is_worker)
            return true;
    return false;
}

static int add_claims(struct server *self, struct sheaf_text *record)
{
    uint32_t task;
    for (size_t wanted = bundle_size(self); wanted > 0;) {
        int found = agenda_next(&self->agenda, record, &task);
        struct shape shape;
        if (found <= 0 || task_shape(self->docket, self->setup.sites, task, &shape) < 0)
            return found == 0 ? 0 : -1;
        if (!member_takes(&self->setup.member, shape)) {
            self->passed_over++;
            continue;
        }
        record_add(record, (struct entry){.type = ENTRY_CLAIM,
                                          .task = task,
                                          .number = (uint32_t)(wall_clock() / SHEAF_SECOND),
                                          .key = self->held.member});
        /* Somebody is waiting for its end, which must not wait for those of others. */
        wanted = docket_addition(self->docket, task)->addition.is_answered ? 0 : wanted - 1;
    }
    return 0;
}

static void add_own_news(struct server *self, const struct member *member,
                         struct sheaf_text *record)
{
    for (const struct held_task *held = self->held.at; held < self->held.at + self->held.count;
         held++) {
        bool is_unwanted = self->must_let_go || docket_task(self->docket, held->task)->is_withdrawn;
        if (result_is_final(&held->result) || (!held->is_given && is_unwanted))
            record_let_go(record, self->docket, member->key, held, false);
    }
    for (size_t i = 0; i < self->reclaim_count; i++)
        if (self->reclaims[i].is_granted)
            record_add(record, (struct entry){.type = ENTRY_GRANT, .key = self->reclaims[i].key});
    struct entry change = {.type = ENTRY_MEMBER, .member = *member};
    change.member.lenders = runner_lenders(self->runner);
    if (member->is_worker && !change.member.lenders != !member->lenders)
        record_add(record, change);
}

static int compose(struct docket *docket, void *data, struct sheaf_text *record)
{
    struct writing *writing = data;
    struct server *self = writing->server;
    const struct member *member = docket_member(docket, self->held.member);
    if (agenda_undo(&self->agenda, bytes_of(&writing->last)) < 0)
        return -1;
    if (!member)
        return 0;
    add_own_news(self, member, record);
    if (writing->claims && !server_must_stop(self) && !gives_way(self) &&
        add_claims(self, record) < 0)
        return -1;
    return bytes_keep(self->ctx, &writing->last, bytes_of(record));
}

/* Another host may read a task's output as soon as its end is on record. */
static int prepare_ends(struct server *self)
{
    bool has_ends = false;
    for (const struct held_task *held = self->held.at; held < self->held.at + self->held.count;
         held++) {
        if (!result_is_final(&held->result))
            continue;
        int64_t wall = MAX(held->result.wall, 1);
        self->pace = self->pace > 0 ? (self->pace * 3 + wall) / 4 : wall;
        has_ends = true;
    }
    return has_ends ? journal_sync(self->journal, NULL) : 0;
}

int server_write(struct server *self, bool claims)
{
    struct writing writing = {.server = self, .claims = claims};
    self->must_let_go |= steady_clock() - self->written_at >= BUNDLE_PATIENCE;
    int result = prepare_ends(self) < 0 ? -1 : docket_write(self->docket, compose, &writing);
    sheaf_text_free(&writing.last);
    self->must_let_go = false;
    if (result > 0)
        self->written_at = steady_clock();
    return result < 0 ? -1 : 0;
}

bool server_write_is_due(const struct server *self, int64_t *due)
{
    bool has_ends = false, has_spare = false, is_urgent = self->must_let_go;
    for (const struct held_task *held = self->held.at; held < self->held.at + self->held.count;
         held++) {
        has_ends |= result_is_final(&held->result);
        has_spare |= !held->is_given;
        is_urgent |= !held->is_given && docket_task(self->docket, held->task)->is_withdrawn;
    }
    for (size_t i = 0; i < self->reclaim_count; i++)
        is_urgent |= self->reclaims[i].is_granted;
    if (is_urgent || !has_spare)
        return is_urgent || has_ends;
    *due = MIN(*due, self->written_at + BUNDLE_PATIENCE);
    return steady_clock() >= self->written_at + BUNDLE_PATIENCE;
}

static int describe(struct server *self, uint32_t task, struct bundle *bundle)
{
    const struct addition *addition = &docket_addition(self->docket, task)->addition;
    SHEAF_AUTOTEXT struct sheaf_text adders = {0};
    variables_change(&adders, &self->docket->tally.environment, addition->variables.at,
                     addition->variables.length);
    variables_add_changes(&bundle->variables, &self->environment, &adders);
    if (strcmp(addition->directory.at, self->directory) != 0)
        bundle->directory = sheaf_strdup(self->ctx, addition->directory.at);
    struct sheaf_shown buffer;
    if (addition->keys.length == 0) {
        bundle->id = sheaf_strdup(self->ctx, docket_id(self->docket, task, &buffer));
        bundle->origin = origin_of_added(task);
    }
    bundle->umask = addition->umask;
    bundle->depth = addition->caller.depth;
    bundle->journal = server_journal(self);
    bundle->follows_others = true;
    return sheaf_text_get(self->ctx, &bundle->variables) && !sheaf_fault(self->ctx) ? 0 : -1;
}

int server_give(struct server *self, struct bundle **bundle)
{
    struct held_task *held = self->held.at;
    while (held < self->held.at + self->held.count && held->is_given)
        held++;
    if (held == self->held.at + self->held.count)
        return 0;
    uint32_t place;
    const struct sheaf_workflow *flow = docket_flow(self->docket, held->task, &place);
    if (!flow || !(*bundle = bundle_new(self->ctx, 0, flow, 1)))
        return -1;
    struct bundle_task *task = (*bundle)->tasks;
    *task = (struct bundle_task){.task = place,
                                 .number = held->task,
                                 .attempts = docket_task(self->docket, held->task)->result.attempt};
    (*bundle)->ready.count = 1;
    held->is_given = true;
    if (task_basis(self->docket, held->task, &task->basis) == 0 &&
        describe(self, held->task, *bundle) == 0 &&
        bundle_link(self->ctx, *bundle, &(struct pairs){0}) == 0)
        return 1;
    bundle_free(*bundle);
    return -1;
}

/* A server's life: joining the docket, keeping up with it, and leaving. */
#include "core/base/context.h"
#include "engine/added/server_state.h"
#include "engine/exec/variables.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <unistd.h>

/* Looks grow rarer while nothing happens. On this host inotify makes them needless. */
enum {
    SHORTEST_PAUSE = SHEAF_SECOND / 100,
    LONGEST_PAUSE = SHEAF_SECOND / 5,
    WORKERS_SEARCH_PAUSE = 2 * SHEAF_SECOND,
};

struct server *server_new(struct sheaf_ctx *ctx, const struct server_setup *setup)
{
    struct server *self = sheaf_alloc(ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (struct server){.ctx = ctx, .setup = *setup, .watch_fd = -1};
    struct member *member = &self->setup.member;
    member->key = self->held.member = member->key ? member->key : unique_number();
    member->has_arrived = member->is_submitted = true;
    variables_add_all(&self->environment, setup->environment);
    if (!(self->run_path = realpath(setup->run_path, NULL)) || !(self->directory = getcwd(NULL, 0)))
        sheaf_fail_system(ctx, errno, "cannot find %s",
                          self->run_path ? "this directory" : setup->run_path);
    else if (sheaf_text_get(ctx, &self->environment))
        return self;
    server_close(self, false);
    return NULL;
}

struct journal *server_journal(struct server *server)
{
    if (server->journal || !(server->run = docket_run(server->docket)))
        return server->journal;
    server->run->take = held_take_result;
    server->run->taker = &server->held;
    memcpy(server->setup.who.name, member_name(server->held.member).text, RUNNER_NAME_SIZE);
    if (server->setup.member.is_guest)
        server->setup.who.queued = GUEST_QUEUED;
    return server->journal = journal_create(server->run, &server->setup.who);
}

/* Keeping up. */

static int hear_of_loan(struct server *self, const struct entry *entry)
{
    if (entry->type == ENTRY_GRANT) {
        for (size_t i = 0; i < self->reclaim_count; i++)
            if (self->reclaims[i].key == entry->key)
                self->reclaims[i--] = self->reclaims[--self->reclaim_count];
        return 0;
    }
    if (entry->caller.member != self->held.member || !self->runner)
        return 0;
    self->must_let_go = true;
    if (entry->type == ENTRY_LEND) {
        runner_lend(self->runner, &entry->caller);
        return 0;
    }
    if (SHEAF_RESERVE(self->ctx, self->reclaims, self->reclaim_capacity, self->reclaim_count + 1) <
        0)
        return -1;
    self->reclaims[self->reclaim_count++] = (struct reclaim){entry->key, entry->caller, false};
    return 0;
}

static int hear(void *state, const struct entry *entry)
{
    struct server *self = state;
    self->active_at = steady_clock();
    self->has_withdrawals |= entry->type == ENTRY_WITHDRAW || entry->type == ENTRY_WITHDRAW_PLANNED;
    if (entry->type == ENTRY_LEND || entry->type == ENTRY_RECLAIM || entry->type == ENTRY_GRANT)
        return hear_of_loan(self, entry);
    if (entry->type == ENTRY_LOOK)
        self->tender.looked_at = self->active_at;
    return held_hear(self->ctx, &self->held, entry) < 0 ? -1 : agenda_hear(&self->agenda, entry);
}

/* Joining. */

static int compose_arrival(struct docket *docket, void *state, struct sheaf_text *record)
{
    const struct server *self = state;
    const struct tally *tally = &docket->tally;
    struct entry entry = {.type = ENTRY_MEMBER, .member = self->setup.member};
    const struct member *asked = docket_member(docket, entry.member.key);
    bool is_wanted = !tally->is_cancelled;
    if (entry.member.is_worker && !entry.member.is_guest)
        is_wanted &= asked && !asked->has_arrived && !asked->has_notice;
    for (size_t i = 0; !entry.member.is_worker && !entry.member.is_guest && i < tally->member_count;
         i++)
        is_wanted &= tally->members[i].is_worker;
    if (asked && entry.member.attempt == 0)
        entry.key = (uint64_t)MAX(wall_clock() - asked->requested, 1);
    if (is_wanted)
        record_add(record, entry);
    return 0;
}

/* It may have been asked for a task's slot before it had found the docket. */
static int catch_up_on_loans(struct server *self, struct docket *docket)
{
    for (size_t i = 0; i < docket->loan_count; i++)
        if (hear_of_loan(self, &docket->loans[i]) < 0)
            return -1;
    return 0;
}

int server_join(struct server *server, struct docket *docket)
{
    struct member *member = &server->setup.member;
    server->docket = docket;
    server->has_left = true;
    if (!member->is_worker)
        owner_describe_self(server->run_path, member->process);
    if (agenda_init(&server->agenda, docket) < 0 || catch_up_on_loans(server, docket) < 0)
        return -1;
    docket->hear = hear;
    docket->listener = server;
    server->has_withdrawals = docket->withdrawn;
    server->tender = (struct tender){.program = server->setup.program, .looked_at = steady_clock()};
    int joined = docket_write(docket, compose_arrival, server);
    server->has_left = joined <= 0;
    return joined;
}

/* Nothing that is wrong with added tasks is a reason for a guest to stop its own work. */
static void search(struct server *self)
{
    struct docket *docket;
    self->look_at =
        steady_clock() + (self->setup.member.is_worker ? WORKERS_SEARCH_PAUSE : LONGEST_PAUSE);
    int found = docket_open(self->ctx, self->run_path, DOCKET_WORK, &docket);
    if (found > 0)
        found = server_join(self, docket);
    if (found < 0) {
        sheaf_warn(self->ctx, "not taking added tasks: %s", sheaf_error(self->ctx));
        sheaf_recover(self->ctx);
    }
    self->has_given_up = found < 0 || (self->docket && self->has_left);
}

static bool is_serving(const struct server *self)
{
    return self->docket && !self->has_left;
}

/* The runner's side. */

static int start_watching(struct server *self)
{
    self->watch_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (self->watch_fd < 0 ||
        inotify_add_watch(self->watch_fd, self->docket->pages.path, IN_CREATE) < 0)
        return 0;
    return runner_watch(self->runner, self->watch_fd);
}

static int look(struct server *self, int64_t now)
{
    if (!self->is_watching && start_watching(self) < 0)
        return -1;
    self->is_watching = true;
    char events[sizeof(struct inotify_event) * 64 + NAME_MAX + 1];
    while (self->watch_fd >= 0 && read(self->watch_fd, events, sizeof events) > 0)
        continue;
    self->look_at = now + MIN(SHORTEST_PAUSE + (now - self->active_at) / 8, LONGEST_PAUSE);
    return docket_read(self->docket);
}

static int tick(void *state, struct runner *runner, bool was_woken, int64_t *due)
{
    struct server *self = state;
    int64_t now = steady_clock();
    self->runner = runner;
    *due = INT64_MAX;
    if (!self->docket && !self->has_given_up && now >= self->look_at)
        search(self);
    if (!is_serving(self))
        return 0;
    if ((was_woken || now >= self->look_at || !self->is_watching) && look(self, now) < 0)
        return -1;
    if (self->has_withdrawals)
        runner_review(runner);
    self->has_withdrawals = false;
    for (struct reclaim *at = self->reclaims; at < self->reclaims + self->reclaim_count; at++)
        at->is_granted = at->is_granted || runner_reclaim(runner, &at->caller);
    *due = self->look_at;
    if ((server_write_is_due(self, due) && server_write(self, false) < 0) ||
        (self->journal && journal_flush(self->journal) < 0))
        return -1;
    if (server_must_stop(self))
        runner_stop(runner);
    tender_tick(&self->tender, self->docket, self->held.member, self->agenda.candidates.count > 0,
                self->passed_over > 0);
    return 0;
}

static int next(void *state, bool is_last, struct bundle **bundle)
{
    struct server *self = state;
    if (is_last && !self->docket && !self->has_given_up && !self->has_searched_last)
        search(self);
    self->has_searched_last = is_last;
    if (!is_serving(self))
        return 0;
    int given = server_give(self, bundle);
    if (given == 0 && is_last && docket_read(self->docket) < 0)
        return -1;
    if (given != 0 || self->agenda.candidates.count == 0)
        return given;
    return server_write(self, true) < 0 ? -1 : server_give(self, bundle);
}

static bool is_withdrawn(void *state, const struct bundle *bundle, uint32_t number)
{
    const struct server *self = state;
    return bundle->journal ? docket_task(self->docket, number)->is_withdrawn
                           : docket_withdraws(self->docket, self->plan_id, number);
}

struct added_source server_source(struct server *server)
{
    return (struct added_source){
        next, tick, is_withdrawn, server, server->held.member, server->run_path};
}

void server_set_plan(struct server *server, uint64_t plan_id, const char *own_runner)
{
    server->plan_id = plan_id;
    memcpy(server->setup.member.own_runner, own_runner, RUNNER_NAME_SIZE);
}

/* Leaving. */

/* A guest is stopped with its plan, by whoever cancels the run. */
bool server_must_stop(const struct server *server)
{
    const struct member *member = docket_member(server->docket, server->held.member);
    return !member || member->has_notice ||
           (server->docket->tally.is_cancelled && !member->is_guest);
}

/* A local runner has nobody to leave its work to, unless a guest has come. */
static bool is_idle(const struct server *self)
{
    const struct tally *tally = &self->docket->tally;
    if (self->held.count > 0 || self->tender.pid > 0)
        return false;
    if (self->setup.member.is_worker)
        return self->agenda.candidates.count == 0;
    return tally->unfinished == 0 || tally->member_count > 1;
}

static int compose_leaving(struct docket *docket, void *state, struct sheaf_text *record)
{
    const struct server *self = state;
    if (is_idle(self) && docket->tally.tasks == self->tasks_when_idle)
        record_add(record, (struct entry){.type = ENTRY_LEAVE, .key = self->held.member});
    return 0;
}

/* Its place in a full pool is better given to a worker that the waiting tasks fit. */
static bool is_in_the_way(const struct server *self)
{
    const struct tally *tally = &self->docket->tally;
    return self->passed_over > 0 && tally->unfinished > 0 &&
           tally->member_count >= tally->charter.slots &&
           steady_clock() - self->idle_since > SHEAF_SECOND;
}

int server_try_leaving(struct server *server)
{
    const struct tally *tally = &server->docket->tally;
    if (!is_idle(server) || server->idle_since < server->written_at || !server->idle_since)
        server->idle_since = steady_clock();
    server->tasks_when_idle = tally->tasks;
    if (!is_idle(server) ||
        (steady_clock() - server->idle_since < tally->charter.linger && !is_in_the_way(server)))
        return 0;
    int left = docket_write(server->docket, compose_leaving, server);
    server->has_left = left > 0;
    return left;
}

static int compose_departure(struct docket *docket, void *state, struct sheaf_text *record)
{
    const struct server *self = state;
    if (!docket_member(docket, self->held.member))
        return 0;
    for (size_t i = 0; i < self->held.count; i++)
        record_let_go(record, docket, self->held.member, &self->held.at[i], self->is_to_blame);
    record_add(record, (struct entry){.type = ENTRY_LEAVE, .key = self->held.member});
    return 0;
}

/* If its journal is not whole, what it holds is left for whoever finds that it has gone. */
int server_close(struct server *server, bool is_to_blame)
{
    if (!server)
        return 0;
    server->runner = NULL;
    server->is_to_blame = is_to_blame && server->pace == 0;
    int result = journal_close(server->journal);
    if (result == 0 && is_serving(server) && !sheaf_fault(server->ctx))
        result = docket_write(server->docket, compose_departure, server);
    tender_wait(&server->tender);
    close_fd(&server->watch_fd);
    run_free(server->run);
    agenda_free(&server->agenda);
    docket_close(server->docket);
    sheaf_text_free(&server->environment);
    free(server->held.at);
    free(server->reclaims);
    free(server->directory);
    free(server->run_path);
    free(server);
    return result < 0 ? -1 : 0;
}

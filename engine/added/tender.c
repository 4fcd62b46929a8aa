#include "engine/added/tender.h"
#include "core/base/system.h"
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHORTEST_PERIOD = SHEAF_SECOND, GATE_PERIOD = SHEAF_SECOND / 5 };

static bool is_first_present(const struct tally *tally, uint64_t key)
{
    for (size_t i = 0; i < tally->member_count; i++)
        if (tally->members[i].has_arrived)
            return tally->members[i].key == key;
    return false;
}

/* It falls to the longest present. If that one has died, it falls to the others a little later. */
static bool is_due(const struct tender *self, const struct docket *docket,
                   const struct member *member, bool has_misfits)
{
    const struct tally *tally = &docket->tally;
    int64_t now = steady_clock(), quiet = now - MAX(self->looked_at, self->started_at);
    int64_t period = tally->charter.poll;
    if (tally->unfinished == 0)
        return false;
    if (!is_first_present(tally, member->key))
        return quiet > 2 * period + (int64_t)(member->key % (uint64_t)MAX(period, 1));
    if (docket->gated > 0)
        return now - self->started_at > GATE_PERIOD;
    bool may_grow = tally->member_count < tally->charter.slots || has_misfits;
    if (self->backlog_since && may_grow && tally->charter.has_workers)
        period = MIN(period, MAX((now - self->backlog_since) / 2, SHORTEST_PERIOD));
    else if (tally->member_count == 1)
        return false;
    return quiet > period;
}

static void start(struct tender *self, const struct docket *docket, const struct member *member)
{
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    char *const words[] = {(char *)self->program, "exec", docket->path,
                           member->is_worker ? ROLE_WORKERS_TENDER : ROLE_TENDER, NULL};
    int error = posix_spawn(&self->pid, *words, NULL, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    if (error && !self->started_at)
        sheaf_warn(docket->ctx, "cannot start %s: %s", self->program, strerror(error));
    self->pid = error ? 0 : self->pid;
    self->started_at = steady_clock();
}

void tender_tick(struct tender *tender, const struct docket *docket, uint64_t member,
                 bool has_backlog, bool has_misfits)
{
    const struct member *own = docket_member(docket, member);
    if (!(has_backlog || has_misfits) || docket->tally.unfinished == 0)
        tender->backlog_since = 0;
    else if (!tender->backlog_since)
        tender->backlog_since = steady_clock();
    if (tender->pid > 0 && waitpid(tender->pid, NULL, WNOHANG) != 0)
        tender->pid = 0;
    if (tender->pid == 0 && own && is_due(tender, docket, own, has_misfits))
        start(tender, docket, own);
}

void tender_wait(struct tender *tender)
{
    if (tender->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(tender->pid, NULL, 0));
    tender->pid = 0;
}

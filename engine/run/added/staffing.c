/* Seeing to it that somebody runs the added tasks.
 *
 * An adder writes its record and then looks for a member, an owner or a worker of the plan. Each of
 * those leaves first, and then looks for tasks. So one of the two always sees the other. */
#include "core/base/context.h"
#include "engine/added/tender.h"
#include "engine/exec/spawn.h"
#include "engine/run/added/added.h"
#include "engine/run/queue_text.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#define PREFIX "sheaf: " /* of what a runner says */
enum { GATE_WATCHERS_PATIENCE = 5 * SHEAF_SECOND };

/* A local runner. */

static bool has_local_member(const struct tally *tally)
{
    for (size_t i = 0; i < tally->member_count; i++)
        if (!tally->members[i].is_worker)
            return true;
    return false;
}

/* Returns 0 or an error number. */
static int spawn_runner(const struct docket *docket, const struct campaign *pool, int messages)
{
    pid_t pid = 0;
    char *const words[] = {(char *)pool->program, "exec", docket->path, ROLE_RUNNER, NULL};
    int error = spawn_helper((struct spawning){*words, words, pool->environment,
                                               .streams = {STREAM_NULL, STREAM_NULL, messages}},
                             &pid);
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return error;
}

/* It detaches itself, and lets go of its stderr once it has joined. */
static int start_runner(struct docket *docket, const struct campaign *pool)
{
    struct sheaf_ctx *ctx = docket->ctx;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return sheaf_fail_system(ctx, errno, "cannot start a runner");
    AUTOCLOSE_FD int messages = ends[0];
    int error = spawn_runner(docket, pool, ends[1]);
    close(ends[1]);
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (error || read_rest(messages, &text) < 0)
        return sheaf_fail_system(ctx, error ? error : errno, "cannot start %s", pool->program);
    if (docket_read(docket) < 0)
        return -1;
    if (text.length == 0 || has_local_member(&docket->tally))
        return 0;
    const char *reason = sheaf_trim(text.data);
    return sheaf_fail_system(
        ctx, 0, "cannot start a runner: %s",
        reason + (strncmp(reason, PREFIX, strlen(PREFIX)) == 0 ? strlen(PREFIX) : 0));
}

/* A runner that was killed has said nothing, and another may fare better. One that gave up since
 * this process last started one would give up again. */
static int heed_last_runner(struct docket *docket)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(docket->ctx, "%s/" RUNNER_LOG, docket->path);
    SHEAF_AUTOTEXT struct sheaf_text log = {0};
    if (!path)
        return -1;
    read_file(path, &log);
    bool has_grown = docket->log_seen > 0 && log.length >= docket->log_seen;
    docket->log_seen = log.length + 1;
    const char *said = has_grown ? sheaf_trim(log.data) : "", *newline = strrchr(said, '\n');
    const char *last = newline ? newline + 1 : said;
    if (strncmp(last, PREFIX, strlen(PREFIX)) != 0 || strstr(last, "warning: "))
        return 0;
    return sheaf_fail_system(docket->ctx, 0, "the runner has given up: %s", last + strlen(PREFIX));
}

static int start_runner_if_lacking(struct docket *docket, const struct campaign *pool,
                                   const struct census *census)
{
    const struct tally *tally = &docket->tally;
    if (tally->unfinished == 0 || census->has_owner || has_local_member(tally))
        return 0;
    return heed_last_runner(docket) < 0 ? -1 : start_runner(docket, pool);
}

/* Tending. */

static bool was_checked_within(const struct tally *tally, int64_t time)
{
    return llabs(wall_clock() - tally->looked_at) < time;
}

static int staff(struct docket *docket, struct campaign *pool, struct census *census,
                 enum vantage vantage)
{
    const struct tally *tally = &docket->tally;
    struct sheaf_self self;
    if (campaign_join(pool) < 0 ||
        (vantage == FROM_WORKER && tally->charter.has_workers &&
         campaign_identify(pool, &self) < 0) ||
        census_count(census, docket, pool) < 0 || census_bury(census, docket) < 0)
        return -1;
    if (tally->is_cancelled)
        return 0;
    bool is_unattended = !census->has_owner && workers_live(&census->plans) == 0;
    if (docket->gated > 0 && is_unattended && gates_check(docket, true) < 0)
        return -1;
    return tally->charter.has_workers ? pool_adjust(docket, pool, census, vantage)
                                      : start_runner_if_lacking(docket, pool, census);
}

static int tend(struct docket *docket, enum vantage vantage, bool lightly)
{
    bool had_gates = docket->gated > 0;
    int changed = members_disown(docket);
    if (changed == 0 && had_gates && !docket->tally.is_cancelled)
        changed = gates_check(docket, false);
    if (changed < 0)
        return -1;
    if (lightly && had_gates && !changed &&
        was_checked_within(&docket->tally, GATE_WATCHERS_PATIENCE))
        return 0;
    struct census census = {0};
    struct campaign *pool = charter_campaign(docket);
    int result = pool ? staff(docket, pool, &census, vantage) : -1;
    census_free(&census);
    campaign_free(pool);
    return result;
}

static int open_and_tend(struct sheaf_ctx *ctx, const char *run_path, enum vantage vantage,
                         bool lightly)
{
    struct docket *docket;
    int result = docket_open(ctx, run_path, DOCKET_WORK, &docket);
    if (result > 0 && (docket->tally.unfinished > 0 || docket->tally.member_count > 0))
        result = docket_check_user(docket) < 0 ? -1 : tend(docket, vantage, lightly);
    docket_close(docket);
    return result < 0 ? -1 : 0;
}

int added_tend(struct sheaf_ctx *ctx, const char *run_path, enum vantage vantage)
{
    return open_and_tend(ctx, run_path, vantage, false);
}

int added_tend_lightly(struct sheaf_ctx *ctx, const char *run_path, enum vantage vantage)
{
    return open_and_tend(ctx, run_path, vantage, true);
}

void added_hand_over(struct sheaf_ctx *ctx, const char *run_path, enum vantage vantage)
{
    if (sheaf_fault(ctx) || added_tend(ctx, run_path, vantage) == 0)
        return;
    sheaf_warn(ctx, "cannot see to the added tasks: %s", sheaf_error(ctx));
    sheaf_recover(ctx);
}

/* What an adder does. None of it grows with the run. */

static int see_to_runner(struct docket *docket)
{
    const struct tally *tally = &docket->tally;
    struct owner owner;
    bool all_live = tally->member_count > 0;
    for (size_t i = 0; i < tally->member_count; i++)
        all_live &= !tally->members[i].is_worker &&
                    owner_judge(docket->run_path, tally->members[i].process, &owner) != OWNER_NONE;
    if (all_live)
        return 0;
    struct census census = {0};
    struct campaign *pool = charter_campaign(docket);
    bool is_checked = pool && campaign_join(pool) == 0 &&
                      census_count(&census, docket, pool) == 0 && census_bury(&census, docket) >= 0;
    int result = is_checked ? start_runner_if_lacking(docket, pool, &census) : -1;
    census_free(&census);
    campaign_free(pool);
    return result;
}

/* Once a worker has arrived it knows better how many more are worth starting. */
static bool pool_will_do(const struct tally *tally, const struct shape *shape)
{
    bool fits = false, is_known = tally->pace > 0;
    for (size_t i = 0; i < tally->member_count; i++) {
        fits |= member_serves(&tally->charter, &tally->members[i], *shape);
        is_known |= tally->members[i].has_arrived;
    }
    return fits && (is_known || tally->member_count >= MIN(MIN(tally->charter.slots, FIRST_WORKERS),
                                                           tally->unfinished));
}

static void tell_of_hindrance(struct docket *docket, const struct worker_list *listed)
{
    for (size_t i = 0; !docket->has_told_of_hindrance && i < listed->count; i++) {
        const struct sheaf_worker *job = &listed->at[i];
        if ((docket->has_told_of_hindrance = unusual_wait(job)))
            sheaf_warn(docket->ctx, "job %s %s: %s", id_to_show(job), unusual_wait(job),
                       job->reason);
    }
}

static int check_workers(struct docket *docket)
{
    struct census census = {0};
    int gone =
        docket_note(docket, (struct entry){.type = ENTRY_LOOK, .key = (uint64_t)wall_clock()});
    if (gone == 0)
        gone = members_survey(&census, docket);
    tell_of_hindrance(docket, &census.listed);
    census_free(&census);
    return gone;
}

int added_see_to(struct docket *docket, const struct shape *shape, int64_t patience)
{
    const struct tally *tally = &docket->tally;
    if (tally->unfinished == 0 || tally->is_cancelled)
        return 0;
    if (!tally->charter.has_workers)
        return see_to_runner(docket);
    bool is_stale = !was_checked_within(tally, patience);
    int must_tend = shape && !pool_will_do(tally, shape);
    if (!must_tend && is_stale && (must_tend = check_workers(docket)) == 0)
        must_tend = !shape;
    if (must_tend > 0 && added_tend(docket->ctx, docket->run_path, FROM_OUTSIDE) < 0)
        return -1;
    return must_tend < 0 || docket_read(docket) < 0 ? -1 : 0;
}

int added_keep_going(struct docket *docket, int64_t patience)
{
    if (docket_check_presence(docket) < 0)
        return -1;
    if (added_see_to(docket, NULL, patience) == 0)
        return 0;
    struct isolated cause;
    context_adopt_failure(context_isolate(&cause, docket->ctx), docket->ctx);
    if (docket_read(docket) < 0)
        return -1;
    if (docket->tally.member_count == 0)
        return context_adopt_failure(docket->ctx, &cause.ctx);
    sheaf_warn(docket->ctx, "%s; still waiting", sheaf_error(&cause.ctx));
    return 0;
}

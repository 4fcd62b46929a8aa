/* Finding out which members have gone. What one holds is freed only once it is known that its tasks
 * cannot be running: never on a timer, and never by comparing clocks. */
#include "engine/added/holdings.h"
#include "engine/run/added/added.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/survivors.h"
#include <string.h>
#include <unistd.h>

enum {
    /* For a member to see its notice and to end tasks that ignore SIGTERM, with some to spare. */
    TIME_TO_STOP = 6 * SHEAF_SECOND,
    PAUSE = SHEAF_SECOND / 20,
    SUBMITTING_PATIENCE = 600 * SHEAF_SECOND,
    DISMISSAL_PATIENCE = 180 * SHEAF_SECOND,
    LONGEST_DISMISSAL_PAUSE = 2 * SHEAF_SECOND,
};

void census_free(struct census *census)
{
    free(census->members);
    free(census->presence);
    free(census->listed.at);
    workers_free(&census->plans);
    *census = (struct census){0};
}

/* To be wrong about one that has not arrived costs only a worker. */
static enum presence presence_of_request(const struct docket *docket, const struct member *member,
                                         const struct sheaf_worker *job)
{
    struct owner submitter;
    if (job)
        return job->state == SHEAF_WORKER_ENDED ? GONE : PRESENT;
    bool is_on_its_way = !member->is_submitted &&
                         owner_judge(docket->run_path, member->process, &submitter) != OWNER_NONE &&
                         wall_clock() - member->requested < SUBMITTING_PATIENCE;
    return is_on_its_way ? PRESENT : GONE;
}

static enum presence presence_of_worker(const struct docket *docket, const struct member *member,
                                        const struct worker_list *listed)
{
    const struct workers all = {.listed = *listed};
    if (!member->has_arrived)
        return presence_of_request(docket, member, workers_latest(&all, member->number, NULL));
    struct ticket ticket = {.worker = member->number, .attempt = member->attempt};
    memcpy(ticket.id, member->id, sizeof ticket.id);
    if (workers_include(&all, &ticket))
        return PRESENT;
    const struct sheaf_worker *job = workers_find(&all, &ticket);
    if (!job || job->state != SHEAF_WORKER_ENDED || job->attempt != member->attempt ||
        job->fate == SHEAF_FATE_NODE_LOST)
        return UNACCOUNTED;
    return job->fate == SHEAF_FATE_PREEMPTED ? TAKEN_AWAY : GONE;
}

static bool has_guest_workers(const struct census *census)
{
    for (size_t i = 0; i < census->count; i++)
        if (census->members[i].is_guest && census->members[i].is_worker)
            return true;
    return false;
}

/* The guests of a campaign that has been replaced were seen out with it. */
static int count_plans_workers(struct census *census, const struct docket *docket)
{
    struct campaign *campaign;
    int found = campaign_find(docket->ctx, docket->run_path, &campaign);
    if (found > 0 && !campaign->copied && (!campaign_closed(campaign) || has_guest_workers(census)))
        found = campaign_visit(campaign) < 0 ? -1 : workers_list(campaign, &census->plans, HURRIED);
    for (size_t i = 0; found >= 0 && i < census->count; i++) {
        const struct member *member = &census->members[i];
        if (!member->is_guest || !member->is_worker)
            continue;
        bool is_its =
            campaign && strcmp(campaign_view(campaign, HURRIED).name, member->campaign) == 0;
        census->presence[i] =
            is_its ? presence_of_worker(docket, member, &census->plans.listed) : GONE;
    }
    campaign_free(campaign);
    return found < 0 ? -1 : 0;
}

int census_count(struct census *census, struct docket *docket, struct campaign *pool)
{
    struct sheaf_ctx *ctx = docket->ctx;
    const struct tally *tally = &docket->tally;
    struct owner owner;
    census_free(census);
    census->members = sheaf_alloc(ctx, tally->member_count, sizeof *census->members);
    census->presence = sheaf_alloc(ctx, tally->member_count, sizeof *census->presence);
    if (!census->members || !census->presence || owner_find(ctx, docket->run_path, &owner) < 0)
        return -1;
    census->has_owner = owner.state != OWNER_NONE && !owner.is_brief;
    for (; census->count < tally->member_count; census->count++)
        census->members[census->count] = tally->members[census->count];

    struct sheaf_campaign view = campaign_view(pool, HURRIED);
    if (tally->next_worker > 0 && executor_list(pool->executor, &view, &census->listed) < 0)
        return -1;
    for (size_t i = 0; i < census->count; i++) {
        const struct member *member = &census->members[i];
        if (!member->is_worker)
            census->presence[i] =
                owner_judge(docket->run_path, member->process, &owner) ? PRESENT : GONE;
        else if (!member->is_guest)
            census->presence[i] = presence_of_worker(docket, member, &census->listed);
    }
    return count_plans_workers(census, docket);
}

/* Burying. */

struct burial {
    const struct census *census;
    int count;
};

/* One that has arrived since it was judged is another matter. */
static const struct member *still_listed(const struct docket *docket, const struct census *census,
                                         size_t i)
{
    const struct member *now = docket_member(docket, census->members[i].key);
    return census->presence[i] != PRESENT && now &&
                   now->has_arrived == census->members[i].has_arrived
               ? now
               : NULL;
}

static int compose_notices(struct docket *docket, void *data, struct sheaf_text *record)
{
    struct burial *burial = data;
    burial->count = 0;
    for (size_t i = 0; i < burial->census->count; i++) {
        const struct member *member = still_listed(docket, burial->census, i);
        if (!member || burial->census->presence[i] != UNACCOUNTED ||
            !member_holds_tasks(docket, member->key))
            continue;
        struct entry entry = {.type = ENTRY_MEMBER, .member = *member};
        entry.member.has_notice = true;
        record_add(record, entry);
        burial->count++;
    }
    return 0;
}

static int see_unaccounted_out(struct docket *docket, const struct census *census)
{
    struct burial burial = {census, 0};
    SHEAF_AUTOTEXT struct sheaf_text unused = {0};
    if (docket_write(docket, compose_notices, &burial) < 0)
        return -1;
    for (int64_t until = steady_clock() + TIME_TO_STOP;
         burial.count > 0 && steady_clock() < until;) {
        usleep(PAUSE);
        sheaf_text_clear(&unused);
        if (docket_read(docket) < 0 || compose_notices(docket, &burial, &unused) < 0)
            return -1;
    }
    return 0;
}

static int end_survivors_of(const struct docket *docket, const struct member *member)
{
    struct run *run = run_new(docket->ctx, member->is_guest ? docket->run_path : docket->path);
    struct sheaf_shown name = member_name(member->key);
    int result = run ? end_survivors(run, member->is_guest ? member->own_runner : name.text) : -1;
    run_free(run);
    return result;
}

static int compose_burial(struct docket *docket, void *data, struct sheaf_text *record)
{
    struct burial *burial = data;
    const struct census *census = burial->census;
    burial->count = 0;
    for (size_t i = 0; i < census->count; i++) {
        const struct member *member = still_listed(docket, census, i);
        if (!member)
            continue;
        bool is_lost =
            member->is_worker && census->presence[i] != TAKEN_AWAY && !docket->tally.is_cancelled;
        if (record_departure(record, docket, member->key, is_lost) < 0)
            return -1;
        burial->count++;
    }
    return 0;
}

static int bury(const struct census *census, struct docket *docket)
{
    struct burial burial = {census, 0};
    for (size_t i = 0; i < census->count; i++)
        if (census->presence[i] != PRESENT && !census->members[i].is_worker &&
            end_survivors_of(docket, &census->members[i]) < 0)
            return -1;
    if (see_unaccounted_out(docket, census) < 0 ||
        docket_write(docket, compose_burial, &burial) < 0)
        return -1;
    return burial.count;
}

int census_bury(const struct census *census, struct docket *docket)
{
    size_t present = 0;
    while (present < census->count && census->presence[present] == PRESENT)
        present++;
    if (present == census->count)
        return 0;
    if (docket->depth != DOCKET_RECENT)
        return bury(census, docket);
    struct docket *whole;
    int result = docket_open(docket->ctx, docket->run_path, DOCKET_WORK, &whole);
    if (result > 0)
        result = bury(census, whole);
    docket_close(whole);
    return result < 0 || docket_read(docket) < 0 ? -1 : result;
}

int members_survey(struct census *census, struct docket *docket)
{
    struct campaign *pool = charter_campaign(docket);
    int result = pool && campaign_visit(pool) == 0 ? census_count(census, docket, pool) : -1;
    campaign_free(pool);
    return result < 0 ? -1 : census_bury(census, docket);
}

int members_check(struct docket *docket)
{
    struct census census = {0};
    int gone = docket->tally.member_count > 0 ? members_survey(&census, docket) : 0;
    census_free(&census);
    return gone;
}

/* Ending them. */

static int compose_dismissal(struct docket *docket, void *remaining, struct sheaf_text *record)
{
    *(uint32_t *)remaining = 0;
    for (size_t i = 0; i < docket->tally.member_count; i++) {
        struct entry entry = {.type = ENTRY_MEMBER, .member = docket->tally.members[i]};
        *(uint32_t *)remaining += !entry.member.is_guest;
        if (entry.member.is_guest || entry.member.has_notice)
            continue;
        entry.member.has_notice = true;
        record_add(record, entry);
    }
    return 0;
}

static int dismiss(struct docket *docket, struct campaign *pool, struct census *census)
{
    int64_t until = steady_clock() + DISMISSAL_PATIENCE;
    for (useconds_t pause = PAUSE / 5;; pause += pause < LONGEST_DISMISSAL_PAUSE ? pause / 2 : 0) {
        uint32_t remaining;
        if (docket_write(docket, compose_dismissal, &remaining) < 0)
            return -1;
        if (remaining == 0)
            return 0;
        if (steady_clock() > until)
            return sheaf_fail_system(docket->ctx, 0,
                                     "%s still has runners that do not answer; if their hosts have "
                                     "gone, use sheaf open --take-over",
                                     docket->run_path);
        /* Each time, because a worker may have been submitting others just then. */
        if (docket->tally.next_worker > 0 && campaign_cancel(pool, PATIENT) < 0)
            return -1;
        usleep(pause);
        if (docket_read(docket) < 0 || census_count(census, docket, pool) < 0 ||
            census_bury(census, docket) < 0)
            return -1;
    }
}

int members_dismiss(struct docket *docket)
{
    struct census census = {0};
    struct campaign *pool = charter_campaign(docket);
    int result = pool && campaign_visit(pool) == 0 ? dismiss(docket, pool, &census) : -1;
    census_free(&census);
    campaign_free(pool);
    return result;
}

static int compose_disowning(struct docket *docket, void *data, struct sheaf_text *record)
{
    (void)data;
    struct entry entry = {.type = ENTRY_CHARTER, .charter = docket->tally.charter};
    if (!docket_is_copy(docket))
        return 0;
    for (size_t i = 0; i < docket->tally.member_count; i++)
        if (record_departure(record, docket, docket->tally.members[i].key, false) < 0)
            return -1;
    charter_adopt(&entry.charter, docket->run_path);
    record_add(record, entry);
    if (docket->tally.is_cancelled)
        record_add(record, (struct entry){.type = ENTRY_CANCEL});
    return 0;
}

static int write_as_whole(struct sheaf_ctx *ctx, const char *run_path, compose_fn *compose)
{
    struct docket *whole;
    int result = docket_open(ctx, run_path, DOCKET_WORK, &whole);
    if (result > 0)
        result = docket_write(whole, compose, NULL);
    docket_close(whole);
    return result < 0 ? -1 : 0;
}

int members_disown(struct docket *docket)
{
    if (!docket_is_copy(docket))
        return 0;
    return write_as_whole(docket->ctx, docket->run_path, compose_disowning) < 0 ||
                   docket_read(docket) < 0
               ? -1
               : 0;
}

static int compose_giving_up(struct docket *docket, void *data, struct sheaf_text *record)
{
    (void)data;
    struct owner runner;
    for (size_t i = 0; i < docket->tally.member_count; i++) {
        const struct member *member = &docket->tally.members[i];
        if (!member->is_worker &&
            owner_judge(docket->run_path, member->process, &runner) == OWNER_UNSEEN &&
            record_departure(record, docket, member->key, false) < 0)
            return -1;
    }
    return 0;
}

int members_give_up(struct sheaf_ctx *ctx, const char *run_path)
{
    return write_as_whole(ctx, run_path, compose_giving_up);
}

/* Opening a run to look at it: who still works on it, and what the scheduler says. */
#include "core/base/context.h"
#include "engine/dispatch/fault.h"
#include "engine/dispatch/finale.h"
#include "engine/run/added/added.h"
#include "engine/run/queue_text.h"
#include <errno.h>
#include <string.h>
#include <sys/param.h>

enum { REASONS_SHOWN = 5 };

static void add_line(struct sheaf_text *text, const struct sheaf_text *line)
{
    text->failed |= line->failed;
    if (line->length == 0)
        return;
    sheaf_text_add_printable(text, line->data, line->length);
    sheaf_text_add(text, "\n");
}

static bool was_cut_short(const struct workers *workers, const struct sheaf_worker *worker)
{
    return worker->state == SHEAF_WORKER_ENDED &&
           !worker_has_departed(&workers->requested, worker) &&
           workers->requested.at[worker->number].arrivals > 0;
}

static bool is_among(const char *text, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(texts[i], text) == 0)
            return true;
    return false;
}

/* The first worker with each reason for an unusual wait or for having died. */
static void describe_reasons(const struct workers *workers, struct sheaf_text *text)
{
    const char *shown[REASONS_SHOWN];
    size_t count = 0;
    for (size_t i = 0; i < workers->listed.count && count < REASONS_SHOWN; i++) {
        const struct sheaf_worker *worker = &workers->listed.at[i];
        const char *what = was_cut_short(workers, worker) ? "was cut short" : unusual_wait(worker);
        if (!what || is_among(worker->reason, shown, count))
            continue;
        shown[count++] = worker->reason;
        SHEAF_AUTOTEXT struct sheaf_text line = {0};
        sheaf_text_printf(&line, "job %s %s: %s", id_to_show(worker), what, worker->reason);
        add_line(text, &line);
    }
}

static int describe_troubles(struct campaign *campaign, const struct workers *workers,
                             struct sheaf_text *text)
{
    SHEAF_AUTOTEXT struct sheaf_text fault = {0};
    int stopped = campaign_stopped(campaign, &fault);
    if (stopped < 0 || (stopped == STOP_NONE && workers_explain(campaign, workers, &fault) < 0))
        return -1;
    if (fault.length == 0 && fault_describe(campaign, &fault) < 0)
        return -1;
    sheaf_text_clear(text);
    describe_reasons(workers, text);
    add_line(text, &fault);
    return 0;
}

int describe_workers(struct sheaf_run *self, struct campaign *campaign,
                     const struct workers *workers)
{
    static const struct workers none;
    const struct workers *known = workers ? workers : &none;
    free(self->executor_name);
    self->executor_name = sheaf_strdup(self->ctx, campaign->executor_name);
    self->workers = (struct sheaf_workers){.executor = self->executor_name,
                                           .unanswered = !workers,
                                           .running = known->running,
                                           .queued = known->queued,
                                           .held = known->held,
                                           .standing_by = known->standing_by,
                                           .jobs_running = self->workers.jobs_running,
                                           .troubles = "",
                                           .worker_ids = ""};
    self->workers.overhead = overhead_seen(self->run, &self->workers.overhead_samples);
    SHEAF_AUTOTEXT struct sheaf_text ids = {0};
    describe_worker_ids(&known->listed, &ids);
    sheaf_text_clear(&self->worker_ids);
    add_line(&self->worker_ids, &ids);
    if (sheaf_fault(self->ctx) || describe_troubles(campaign, known, &self->troubles) < 0 ||
        !sheaf_text_get(self->ctx, &self->troubles) ||
        !sheaf_text_get(self->ctx, &self->worker_ids))
        return -1;
    self->workers.troubles = sheaf_text_get(self->ctx, &self->troubles);
    self->workers.worker_ids = sheaf_text_get(self->ctx, &self->worker_ids);
    return 0;
}

static struct sheaf_names *running_ids(struct sheaf_ctx *ctx, const struct worker_list *listed)
{
    struct sheaf_names *ids = sheaf_names_new(ctx);
    for (size_t i = 0; ids && i < listed->count; i++)
        if (listed->at[i].state == SHEAF_WORKER_RUNNING)
            sheaf_names_add(ids, listed->at[i].id, strlen(listed->at[i].id));
    return ids;
}

static uint32_t id_code(struct sheaf_names *ids, const struct runner_record *runner)
{
    return sheaf_names_find(ids, runner->worker_id, strlen(runner->worker_id));
}

/* Of the first `count` runners, closes each worker's that is not listed as running. A scheduler may
 * restart a worker under its old id, so unless ids are shared only the latest to start is alive. */
static int close_gone_workers(struct run *run, size_t count, const struct worker_list *listed,
                              bool ids_are_shared)
{
    struct sheaf_names *ids = running_ids(run->ctx, listed);
    SHEAF_AUTOFREE int64_t *latest = sheaf_alloc(run->ctx, listed->count, sizeof *latest);
    if (sheaf_fault(run->ctx) || !latest) {
        sheaf_names_free(ids);
        return -1;
    }
    for (uint32_t i = 0; i < count && !ids_are_shared; i++) {
        uint32_t code = id_code(ids, &run->runners[i]);
        if (code != SHEAF_NONE)
            latest[code] = MAX(latest[code], run->runners[i].started);
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct runner_record *runner = &run->runners[i];
        uint32_t code = id_code(ids, runner);
        if (*runner->worker_id && (code == SHEAF_NONE || runner->started < latest[code]))
            run_close_runner(run, i);
    }
    sheaf_names_free(ids);
    return 0;
}

static int look_at_workers(struct sheaf_run *self, struct campaign *campaign,
                           struct workers *workers)
{
    struct run *run = self->run;
    size_t known = run->runner_count; /* one that appears later may be newer than the list */
    if (!campaign)
        return close_gone_workers(run, known, &workers->listed, false);
    bool has_finale = finale_is_awaited(campaign) && !campaign->copied;
    if (!campaign_closed(campaign) || has_finale) {
        if (campaign_visit(campaign) < 0 || workers_list(campaign, workers, HURRIED) < 0) {
            sheaf_warn(self->ctx, "going by the journals alone: %s", sheaf_error(self->ctx));
            sheaf_recover(self->ctx);
            return describe_workers(self, campaign, NULL);
        }
        self->awaits_finale = has_finale && workers->remaining > workers->standing_by;
        /* What those that have just gone wrote last. */
        if (run_read_journals(run) < 0)
            return -1;
    }
    if (close_gone_workers(run, known, &workers->listed, campaign->allocation) < 0)
        return -1;
    return describe_workers(self, campaign, workers);
}

/* Added tasks. */

static void count_pool(struct sheaf_run *self, const struct campaign *pool,
                       const struct census *census)
{
    struct sheaf_workers *workers = &self->workers;
    if (!workers->executor) {
        self->executor_name = sheaf_strdup(self->ctx, pool->executor_name);
        *workers = (struct sheaf_workers){
            .executor = self->executor_name, .troubles = "", .worker_ids = ""};
    }
    for (size_t i = 0; i < census->listed.count; i++) {
        workers->running += census->listed.at[i].state == SHEAF_WORKER_RUNNING;
        workers->queued += census->listed.at[i].state == SHEAF_WORKER_QUEUED;
        workers->held += census->listed.at[i].state == SHEAF_WORKER_HELD;
    }
}

/* Returns 1 if any member is there, or may be. */
static int look_at_members(struct sheaf_run *self, struct docket *docket)
{
    struct census census = {0};
    struct campaign *pool = charter_campaign(docket);
    int any = 0;
    if (pool && docket->tally.member_count > 0 && !docket_is_copy(docket) &&
        (campaign_visit(pool) < 0 || census_count(&census, docket, pool) < 0)) {
        sheaf_warn(self->ctx, "going by the journals alone: %s", sheaf_error(self->ctx));
        sheaf_recover(self->ctx);
        census_free(&census);
        any = 1;
    }
    for (size_t i = 0; i < census.count; i++) {
        uint32_t runner = run_find_runner(self->run, member_name(census.members[i].key).text);
        any |= census.presence[i] == PRESENT;
        if (census.presence[i] != PRESENT && runner != SHEAF_NONE)
            run_close_runner(self->run, runner);
    }
    if (pool && docket->tally.charter.has_workers)
        count_pool(self, pool, &census);
    census_free(&census);
    campaign_free(pool);
    return sheaf_fault(self->ctx) ? -1 : any;
}

/* Returns 1 if something works on them. They are private, so another user goes without. */
static int look_at_added(struct sheaf_run *self)
{
    struct docket *docket;
    int result = docket_open(self->ctx, self->path, DOCKET_WHOLE, &docket);
    if (result < 0 && self->ctx->diagnostics->error_number == EACCES) {
        sheaf_recover(self->ctx);
        sheaf_warn(self->ctx, "the tasks that were added to %s are private, and left out",
                   self->path);
        return 0;
    }
    self->has_added_left = docket && docket->tally.unfinished > 0 && !docket->tally.is_cancelled;
    if (!docket)
        return result < 0 ? -1 : 0;
    result = view_extend(self->run, docket) < 0 ? -1 : look_at_members(self, docket);
    if (result > 0)
        result = docket->tally.unfinished > 0;
    docket_close(docket);
    return result;
}

static enum sheaf_outcome outcome_of(const struct sheaf_run *self, bool has_workers,
                                     bool has_members)
{
    bool unfinished = self->counts.pending + self->counts.running > 0;
    if (self->owner.state != OWNER_NONE || has_members || (unfinished && has_workers))
        return SHEAF_RUN_GOING;
    return unfinished ? SHEAF_RUN_STOPPED : SHEAF_RUN_ENDED;
}

int handle_inspect(struct sheaf_run *self)
{
    struct campaign *campaign;
    struct run *run = self->run = run_open(self->ctx, self->path, RUN_PLAN | RUN_JOURNALS);
    if (!run || owner_find(self->ctx, self->path, &self->owner) < 0 ||
        campaign_find(self->ctx, self->path, &campaign) < 0)
        return -1;
    struct workers workers = {0};
    free(self->executor_name);
    self->executor_name = NULL;
    self->workers = (struct sheaf_workers){0};
    int result = look_at_workers(self, campaign, &workers);
    workers_free(&workers);
    campaign_free(campaign);
    /* A local runner is the owner. */
    for (uint32_t runner = 0; runner < run->runner_count; runner++)
        if (!*run->runners[runner].worker_id && self->owner.state == OWNER_NONE)
            run_close_runner(run, runner);
    const struct sheaf_workers *own = &self->workers;
    bool has_workers =
        own->unanswered || own->running + own->queued + own->held + own->standing_by > 0;
    int has_members = result < 0 ? -1 : look_at_added(self);
    self->counts = run_settle(run);
    self->outcome = outcome_of(self, has_workers, has_members > 0);
    return has_members < 0 ? -1 : 0;
}

struct sheaf_run *sheaf_run_open(struct sheaf_ctx *ctx, const char *directory)
{
    struct sheaf_run *self =
        handle_new(ctx, directory ? sheaf_strdup(ctx, directory) : sheaf_run_latest(ctx));
    if (self && handle_inspect(self) == 0)
        return self;
    sheaf_run_close(self);
    return NULL;
}

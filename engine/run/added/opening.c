/* Making a run ready for added tasks. */
#include "engine/exec/variables.h"
#include "engine/run/added/added.h"
#include "engine/rundir/adopt.h"
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/keys.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static struct sheaf_workflow *empty_workflow(struct sheaf_ctx *ctx, const char *name)
{
    struct sheaf_workflow *flow = sheaf_workflow_new(ctx, name);
    if (flow && sheaf_workflow_finish(flow) == 0)
        return flow;
    sheaf_workflow_free(flow);
    return NULL;
}

/* So that whatever looks at runs finds one. */
static int store_empty_run(const struct planner *planner, const char *path)
{
    struct sheaf_ctx *ctx = planner->ctx;
    struct run *run = run_start_over(ctx, path);
    struct key *keys = run ? workflow_keys(ctx, planner->flow) : NULL;
    bool adopted = keys && run_adopt(run, workflow_keep(planner->flow), keys) >= 0;
    struct sheaf_plan *plan = adopted ? plan_new(ctx, planner->flow, &planner->goal) : NULL;
    int result = -1;
    if (plan && plan_finish(plan) < 0)
        sheaf_plan_free(plan);
    else if (plan && campaign_erase(ctx, path) == 0 && run_set_plan(run, plan) == 0)
        result = run_confirm_plan(run);
    run_free(run);
    return result;
}

enum { WITHOUT_INPUT, WITH_INPUT, NO_RUN };

/* Returns one of those, or -1. */
static int find_run(struct sheaf_ctx *ctx, const char *path)
{
    int64_t epoch = highest_numbered(ctx, path, SNAPSHOT_PREFIX, UINT64_MAX);
    if (epoch <= 0)
        return epoch < 0 ? -1 : NO_RUN;
    struct run *run = run_open(ctx, path, 0);
    int found = run ? run->count > 0 : -1;
    run_free(run);
    return found;
}

/* From this process's settings. It takes an owner to store a run. */
static int draw_up(struct sheaf_ctx *ctx, const char *path, int found,
                   struct stored_charter *stored)
{
    struct planner planner = {0};
    struct sheaf_workflow *flow = empty_workflow(ctx, "the open run");
    bool is_drawn = flow && planner_open(ctx, &planner, flow, (struct experience){0}) == 0 &&
                    charter_draw_up(stored, &planner, found == WITH_INPUT) == 0 &&
                    (found != NO_RUN || store_empty_run(&planner, path) == 0);
    planner_close(&planner);
    sheaf_workflow_free(flow);
    return is_drawn ? 0 : -1;
}

int charter_for_added(struct sheaf_ctx *ctx, struct stored_charter *stored)
{
    return draw_up(ctx, NULL, WITH_INPUT, stored);
}

/* Its environment is this process's, less what describes a job or a task that it is in. */
static int create(struct sheaf_ctx *ctx, const char *path, struct charter charter)
{
    SHEAF_AUTOTEXT struct sheaf_text about = {0};
    SHEAF_AUTOTEXT struct sheaf_text variables = {0};
    struct campaign *pool = bytes_keep(ctx, &about, charter.about) < 0
                                ? NULL
                                : campaign_from(ctx, sheaf_strdup(ctx, path), &about, &variables);
    int result = pool ? campaign_visit(pool) : -1;
    for (char **variable = environ; result == 0 && *variable; variable++)
        if (!variable_is_runners(*variable) &&
            (pool->allocation || !executor_withholds(pool->executor, *variable)))
            sheaf_text_add_bytes(&variables, *variable, strlen(*variable) + 1);
    campaign_free(pool);
    charter_adopt(&charter, path);
    if (result < 0 || !sheaf_text_get(ctx, &variables))
        return -1;
    return docket_create(ctx, path, &charter, bytes_of(&variables));
}

/* Only briefly, so that others who come meanwhile wait. */
static struct ownership *claim(struct sheaf_ctx *ctx, const char *path, bool take_over)
{
    if (take_over)
        return owner_claim(ctx, path, true);
    if (make_directories(path) == 0)
        return owner_claim_patiently(ctx, path);
    sheaf_fail_system(ctx, errno, "cannot make %s", path);
    return NULL;
}

/* Many adders may come at once. One of them makes the run, and the others find it made. */
static int create_with_run(struct sheaf_ctx *ctx, const char *path, struct stored_charter *stored)
{
    struct ownership *ownership = claim(ctx, path, false);
    int has_charter = ownership ? charter_load(ctx, path, stored) : -1;
    int found = has_charter == 0 ? find_run(ctx, path) : has_charter;
    if (has_charter == 0 && found >= 0 && draw_up(ctx, path, found, stored) == 0)
        charter_store(ctx, path, stored);
    owner_release(ownership);
    return sheaf_fault(ctx) ? -1 : create(ctx, path, stored->charter);
}

int fail_as_cancelled(struct sheaf_ctx *ctx, const char *path)
{
    return sheaf_fail_system(
        ctx, 0, "%s was cancelled; sheaf open or sheaf run makes it take tasks again", path);
}

static int make_docket(struct sheaf_ctx *ctx, const char *path)
{
    struct stored_charter stored = {0};
    int result = charter_load(ctx, path, &stored);
    if (result > 0)
        result =
            stored.is_cancelled ? fail_as_cancelled(ctx, path) : create(ctx, path, stored.charter);
    else if (result == 0 && (result = find_run(ctx, path)) == NO_RUN)
        result = create_with_run(ctx, path, &stored);
    else if (result >= 0 && (result = draw_up(ctx, path, result, &stored)) == 0)
        result = create(ctx, path, stored.charter);
    sheaf_text_free(&stored.storage);
    return result;
}

struct docket *docket_ensure(struct sheaf_ctx *ctx, const char *run_path, enum docket_depth depth)
{
    struct docket *docket;
    int found = docket_open(ctx, run_path, depth, &docket);
    if (found == 0)
        found = make_docket(ctx, run_path) < 0 ? -1 : docket_open(ctx, run_path, depth, &docket);
    if (found == 0)
        sheaf_fail_system(ctx, 0, "%s/" ADDED " is damaged; --fresh starts the run over", run_path);
    if (found > 0 && docket_check_user(docket) == 0 && members_disown(docket) == 0 &&
        (!docket->tally.is_cancelled || fail_as_cancelled(ctx, run_path) == 0))
        return docket;
    docket_close(docket);
    return NULL;
}

/* Changing the charter. */

struct change {
    const struct charter *charter;
    bool has_input, was_refused;
};

static bool has_pool(const struct tally *tally)
{
    for (size_t i = 0; i < tally->member_count; i++)
        if (!tally->members[i].is_guest)
            return true;
    return false;
}

static int compose_charter(struct docket *docket, void *data, struct sheaf_text *record)
{
    struct change *change = data;
    const struct tally *tally = &docket->tally;
    bool differs = change->charter && charters_differ(change->charter, &tally->charter);
    struct entry entry = {.type = ENTRY_CHARTER, .charter = tally->charter};
    change->was_refused = differs && has_pool(tally);
    if (differs && !change->was_refused) {
        entry.charter = *change->charter;
        charter_adopt(&entry.charter, docket->run_path);
    }
    entry.charter.has_input = tally->charter.has_input || change->has_input;
    record_add(record, entry);
    return 0;
}

int docket_set_charter(struct docket *docket, const struct charter *charter, bool has_input)
{
    const struct tally *tally = &docket->tally;
    struct change change = {charter, has_input, false};
    int result = 0;
    if (charter && charters_differ(charter, &tally->charter) && has_pool(tally))
        result = tally->unfinished == 0 ? members_dismiss(docket) : members_check(docket);
    return result < 0 || docket_write(docket, compose_charter, &change) < 0 ? -1
                                                                            : !change.was_refused;
}

/* sheaf open. */

static int open_docket(struct sheaf_ctx *ctx, const char *path, const struct charter *charter,
                       bool retries)
{
    struct docket *docket;
    int found = docket_open(ctx, path, retries ? DOCKET_WORK : DOCKET_RECENT, &docket);
    if (found <= 0)
        return found < 0 ? -1 : create(ctx, path, *charter);
    int is_set =
        members_disown(docket) < 0 ? -1 : docket_set_charter(docket, charter, charter->has_input);
    if (is_set > 0 && retries && lineage_retry(docket) < 0)
        is_set = -1;
    docket_close(docket);
    if (is_set == 0)
        return sheaf_fail_system(ctx, 0,
                                 "%s has tasks at work under other settings; wait for them, or "
                                 "stop them with sheaf cancel",
                                 path);
    return is_set < 0 ? -1 : 0;
}

static int open_as_owner(struct sheaf_ctx *ctx, const char *path,
                         const struct sheaf_run_options *options)
{
    struct campaign *campaign;
    int live = find_live_campaign(ctx, path, options->take_over, &campaign);
    if (live > 0) {
        campaign_free(campaign);
        return sheaf_fail_system(ctx, 0, "%s still has jobs, and takes added tasks as it is", path);
    }
    if (live < 0 || (options->take_over && members_give_up(ctx, path) < 0) ||
        (options->fresh && added_clear_out(ctx, path) < 0))
        return -1;
    struct stored_charter stored = {0};
    int found = options->fresh ? NO_RUN : find_run(ctx, path);
    int is_kept = options->keep_settings && found >= 0 && found != NO_RUN
                      ? charter_load(ctx, path, &stored)
                      : 0;
    stored.is_cancelled = false;
    bool is_open = found >= 0 && is_kept >= 0 &&
                   (is_kept || draw_up(ctx, path, found, &stored) == 0) &&
                   (!options->fresh || docket_erase(ctx, path) == 0) &&
                   open_docket(ctx, path, &stored.charter, options->retry_failed) == 0 &&
                   charter_store(ctx, path, &stored) == 0;
    sheaf_text_free(&stored.storage);
    return is_open ? 0 : -1;
}

char *sheaf_run_create(struct sheaf_ctx *ctx, const struct sheaf_run_options *options)
{
    struct sheaf_run_options whole = {0};
    if (options)
        memcpy(&whole, options, MIN(options->size, sizeof whole));
    char *path = whole.directory ? sheaf_strdup(ctx, whole.directory)
                                 : sheaf_asprintf(ctx, RUNS "/open-%016" PRIx64, unique_number());
    struct ownership *ownership = path ? claim(ctx, path, whole.take_over) : NULL;
    int result = ownership ? open_as_owner(ctx, path, &whole) : -1;
    owner_release(ownership);
    if (result == 0 && added_tend(ctx, path, FROM_OUTSIDE) == 0) {
        remember_directory(path, !whole.directory);
        return path;
    }
    free(path);
    return NULL;
}

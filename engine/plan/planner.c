#include "engine/plan/planner.h"
#include "engine/plan/best.h"
#include "engine/plan/by_site.h"
#include "engine/plan/cluster.h"
#include "engine/plan/placement/placement.h"
#include "engine/settings/choices.h"
#include <math.h>
#include <sys/param.h>

#define ROOM_FOR_LONGEST 1.5

int apply_defaults(const struct plan_settings *settings, struct sheaf_workflow *flow)
{
    const double defaults[] = {
        [SHEAF_TASK_RUNTIME] = settings->runtime,
        [SHEAF_TASK_CORES] = settings->cores,
        [SHEAF_TASK_MEMORY] = settings->memory,
        [SHEAF_TASK_GPUS] = settings->gpus,
    };
    for (enum sheaf_number_field field = 0; field < SHEAF_COUNT_OF(defaults); field++)
        for (uint32_t task = 0; defaults[field] >= 0 && task < flow->count; task++)
            if (sheaf_task_number(flow, task, field, -1) < 0)
                sheaf_task_set_number(flow, task, field, defaults[field]);
    return workflow_result(flow, 0);
}

/* A bare 16 is 16 bytes, which nobody means. */
static void warn_of_tiny_memory(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    enum { MEBIBYTE = 1 << 20 };
    for (uint32_t task = 0; flow->number[SHEAF_TASK_MEMORY] && task < flow->count; task++) {
        double bytes = sheaf_task_number(flow, task, SHEAF_TASK_MEMORY, 0);
        if (bytes > 0 && bytes < MEBIBYTE) {
            sheaf_warn(ctx,
                       "%s: task \"%s\" asks for only %.0f bytes of memory; give a unit, as in "
                       "%.0fM or %.0fG",
                       flow->source, sheaf_task_id(flow, task), bytes, bytes, bytes);
            return;
        }
    }
}

static double given_or(double setting, double otherwise)
{
    return setting >= 0 ? setting : otherwise;
}

/* The site's usual time, or as much more as its limit allows if a task is known to need it. */
static double default_job_time(const struct planner *planner)
{
    const struct sheaf_site *site = &planner->site;
    const struct sheaf_workflow *flow = planner->flow;
    double time = site->job_time, widest = planner->goal.job_cores;
    for (uint32_t task = 0; time > 0 && task < flow->count; task++) {
        time = fmax(time, ROOM_FOR_LONGEST * sheaf_task_number(flow, task, SHEAF_TASK_RUNTIME, 0));
        widest = fmax(widest, ceil(sheaf_task_number(flow, task, SHEAF_TASK_CORES, 1)));
    }
    if (site->core_multiple > 1)
        widest = ceil(widest / site->core_multiple) * site->core_multiple;
    if (site->core_time_limit > 0) /* schedulers round up to whole minutes */
        time = fmin(time, 60 * fmax(1, floor(site->core_time_limit / widest / 60)));
    return site->time_limit > 0 ? fmin(time, site->time_limit) : time;
}

static bool should_pull(const struct planner *planner)
{
    enum dispatch_choice choice = planner->settings.dispatch;
    if (planner->site.allocation || planner->site.pull_only)
        return true;
    if (choice == FIXED_DISPATCH || choice == PULL_DISPATCH)
        return choice == PULL_DISPATCH;
    return executor_has_workers(planner->executor) &&
           (planner->must_pull || !workflow_has_runtimes(planner->flow));
}

static void choose_goal(struct planner *planner, struct experience experience)
{
    const struct plan_settings *settings = &planner->settings;
    const struct sheaf_site *site = &planner->site;
    struct sheaf_goal *goal = &planner->goal;
    goal->job_cores = (uint32_t)given_or(settings->job_cores, MAX(site->job_cores, 1));
    /* A site counts its slots in jobs of its own size. */
    uint32_t slots = site->job_cores ? site->slots : site->slots / goal->job_cores;
    if (site->job_limit > 0)
        slots = MIN(slots, site->job_limit);
    goal->slots = settings->slots.count ? settings->slots.count : MAX(slots, 1);
    if (settings->slots.fraction > 0)
        goal->slots =
            (uint32_t)fmin(fmax(1, floor(settings->slots.fraction * slots + 1e-9)), UINT32_MAX);
    if (site->allocation && slots > 0 && goal->slots > slots)
        goal->slots = slots;
    if (site->most_slots > 0)
        goal->slots = MIN(goal->slots, site->most_slots);
    bool was_seen = experience.overhead > 0 && executor_has_workers(planner->executor);
    goal->overhead = given_or(settings->overhead, was_seen ? experience.overhead : site->overhead);
    goal->job_time = given_or(settings->job_time, default_job_time(planner));
    planner->must_pull = executor_has_workers(planner->executor) &&
                         (experience.rough || planner->jobs_differ || site->pull_only);
    goal->dispatch = should_pull(planner) ? SHEAF_DISPATCH_PULL : SHEAF_DISPATCH_FIXED;
}

bool planner_submits(const struct planner *planner)
{
    return executor_has_workers(planner->executor) && !planner->site.allocation;
}

const struct destination *planner_destination(const struct planner *planner)
{
    return planner_submits(planner) ? &planner->destination : NULL;
}

/* Jobs may last as long as at the most generous site. Each request keeps to its own site's limit.
 */
static void widen_limits(struct sheaf_site *site, const struct sheaf_site *other)
{
    site->job_time = fmax(site->job_time, other->job_time);
    if (site->time_limit > 0)
        site->time_limit = other->time_limit > 0 ? fmax(site->time_limit, other->time_limit) : 0;
    site->slots = MAX(site->slots, other->job_cores == site->job_cores ? other->slots : 0);
    site->pull_only |= other->pull_only;
    /* Each such site brings hosts of its own. */
    site->most_slots =
        site->most_slots && other->most_slots ? site->most_slots + other->most_slots : 0;
    site->slots = MAX(site->slots, site->most_slots);
}

static int survey_sites(struct planner *planner)
{
    struct sheaf_ctx *ctx = planner->ctx;
    const struct sites *sites = &planner->sites;
    SHEAF_AUTOFREE bool *used = sites_in_use(ctx, sites, planner->flow);
    if (!used || sites_check_spelling(ctx, sites, planner->flow) < 0 ||
        offers_init(ctx, &planner->offers, sites->count) < 0)
        return -1;
    if (!executor_has_workers(planner->executor))
        return executor_describe(planner->executor, &planner->site);
    bool is_first = true;
    for (uint32_t i = 0; i < sites->count && !planner->site.allocation; i++) {
        struct sheaf_site said;
        if (!used[i])
            continue;
        if (executor_describe(sites->at[i].executor, &said) < 0 ||
            offer_take(ctx, &planner->offers.at[i], &said) < 0)
            return -1;
        planner->jobs_differ |= !is_first && said.job_cores != planner->site.job_cores;
        if (is_first)
            planner->site = said;
        else
            widen_limits(&planner->site, &said);
        is_first = false;
    }
    return 0;
}

int planner_open(struct sheaf_ctx *ctx, struct planner *planner, const struct sheaf_workflow *flow,
                 struct experience experience)
{
    *planner = (struct planner){
        .ctx = ctx, .settings = plan_settings(ctx), .flow = workflow_overlay(flow)};
    planner->destination = (struct destination){&planner->sites, &planner->offers,
                                                dispatch_settings(ctx).demand_hosts};
    if (!planner->flow || read_budget(ctx, &planner->settings.budget) < 0 ||
        apply_defaults(&planner->settings, planner->flow) < 0)
        return -1;
    warn_of_tiny_memory(ctx, planner->flow);
    planner->executor = sheaf_open_configured(ctx, SHEAF_KIND_EXECUTOR, NULL);
    if (!planner->executor || sites_open(ctx, &planner->sites, planner->executor) < 0 ||
        survey_sites(planner) < 0)
        return -1;
    if (planner->site.pull_only && planner->settings.dispatch == FIXED_DISPATCH)
        return sheaf_fail(ctx, "executor \"%s\" has no fixed dispatch; use --dispatch pull or best",
                          sheaf_name(planner->executor));
    choose_goal(planner, experience);
    planner->placement = placement_survey(ctx, planner->flow);
    return planner->placement ? 0 : -1;
}

struct sheaf_plan *planner_bundle(struct planner *planner, const char *chain, const bool *wanted)
{
    struct sheaf_ctx *ctx = planner->ctx;
    bool configured = !chain;
    if (configured)
        chain = planner->settings.clusterer;
    struct sheaf_plan *plan = plan_cluster_some(ctx, planner->flow, &planner->goal, chain, wanted);
    if (configured && plan && sheaf_job_count(plan) && !choice_was_opened(ctx, SHEAF_KIND_PACKER))
        note_idle_choice(ctx, SHEAF_KIND_PACKER, "clusterer \"%s\" used no packer for this plan",
                         chain);
    if (plan && planner->sites.count > 1 && planner_submits(planner))
        plan = plan_part_by_site(plan, &planner->sites);
    if (plan && placement_assign(ctx, planner->placement, plan) == 0)
        return plan;
    sheaf_plan_free(plan);
    return NULL;
}

struct sheaf_plan *planner_plan(struct planner *planner, const char *chain, const bool *wanted)
{
    struct sheaf_plan *plan = planner_bundle(planner, chain, wanted);
    if (plan && plan_predict_at(planner->ctx, plan, planner_destination(planner)) == 0)
        return plan;
    sheaf_plan_free(plan);
    return NULL;
}

/* Why there can be no search for the best dispatch; NULL if there can. */
static const char *obstacle_to_best(const struct planner *planner, const bool *wanted, bool to_run)
{
    const struct sheaf_workflow *flow = planner->flow;
    if (planner->site.allocation)
        return "the allocation's nodes are held already";
    if (to_run && !planner_submits(planner))
        return "a local run has no workers";
    bool any = false;
    for (uint32_t task = 0; task < flow->count; task++) {
        if (wanted && !wanted[task])
            continue;
        if (sheaf_task_number(flow, task, SHEAF_TASK_RUNTIME, -1) < 0)
            return "some task has no runtime; try --runtime or --history";
        any = true;
    }
    return any ? NULL : "there are no tasks";
}

static struct sheaf_plan *plan_best(struct planner *planner, const bool *wanted)
{
    struct best_search *search = best_open(planner, NULL, wanted);
    struct sheaf_plan *plan = NULL;
    struct way way;
    if (search && best_find(search, planner->settings.budget, &way) == 0) {
        best_explain(search, planner->settings.budget, &way, &planner->reason);
        plan = sheaf_text_get(planner->ctx, &planner->reason) ? best_take(search, &way) : NULL;
    }
    best_close(search);
    return plan;
}

struct sheaf_plan *planner_choose(struct planner *planner, const bool *wanted, bool to_run)
{
    const struct plan_settings *settings = &planner->settings;
    bool wants_best =
        settings->dispatch == BEST_DISPATCH ||
        (settings->dispatch == CHOOSE_DISPATCH && to_run && settings->clusterer_is_default);
    const char *obstacle =
        wants_best ? obstacle_to_best(planner, wanted, to_run) : "it needs --dispatch best";
    if (!obstacle)
        return plan_best(planner, wanted);
    if (settings->best_flag && planner->flow->count > 0)
        sheaf_note(planner->ctx, "%s has no effect: %s", settings->best_flag, obstacle);
    return planner_plan(planner, NULL, wanted);
}

void planner_close(struct planner *planner)
{
    placement_free(planner->placement);
    sheaf_text_free(&planner->reason);
    offers_free(&planner->offers);
    sites_close(&planner->sites);
    sheaf_close(planner->executor);
    sheaf_workflow_free(planner->flow);
    *planner = (struct planner){0};
}

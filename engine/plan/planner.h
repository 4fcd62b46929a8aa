/* From a workflow and the settings to a placed, simulated plan. */
#ifndef ENGINE_PLAN_PLANNER_H
#define ENGINE_PLAN_PLANNER_H

#include "core/model/plan.h"
#include "engine/kinds/executor.h"
#include "engine/plan/cost/cost.h"
#include "engine/settings/settings.h"

/* What earlier runs say of the plan as a whole. Zeroes if there were none. */
struct experience {
    bool rough;      /* runtimes are only averages, so it is better to pull */
    double overhead; /* the last seen on a scheduler */
};

struct planner {
    struct sheaf_ctx *ctx;
    struct plan_settings settings;
    struct sheaf_workflow *flow; /* an overlay, with the defaults of [run] and the tasks' hosts */
    struct sheaf_ctx *executor;  /* the configured one */
    struct sites sites;
    struct sheaf_site site; /* what the first of them that tasks use says of itself */
    bool jobs_differ;       /* in their cores, from site to site, so bundles fit none well */
    struct offers offers;   /* zeroes for a site that no task uses */
    struct sheaf_goal goal; /* the settings, else the site's defaults; callers may change it */
    bool must_pull;         /* bundles made beforehand would not fit the work */
    struct destination destination;
    struct placement *placement;
    struct sheaf_text reason; /* from planner_choose(): what `best` chose, and why; else empty */
};

/* Gives the tasks of an overlay the runtime and resources of [run], where they state none. */
int apply_defaults(const struct plan_settings *settings, struct sheaf_workflow *flow);

/* Asks the executor what it offers, and the locality plugin where the data lies. The planner
 * must not move. Call planner_close() even if this fails. */
int planner_open(struct sheaf_ctx *ctx, struct planner *planner, const struct sheaf_workflow *flow,
                 struct experience experience);
/* Whether its jobs go to a scheduler's queue, each to its own site. */
bool planner_submits(const struct planner *planner);
/* NULL unless they do. */
const struct destination *planner_destination(const struct planner *planner);

/* A plan for the goal as it stands. `chain` is the clusterers, or NULL for the configured ones.
 * `wanted` marks the tasks to plan, or is NULL for all. The plan may outlive the planner. */
struct sheaf_plan *planner_plan(struct planner *planner, const char *chain, const bool *wanted);
/* The same without a prediction. */
struct sheaf_plan *planner_bundle(struct planner *planner, const char *chain, const bool *wanted);
/* The same as the settings say, which may be to search for the best dispatch. That is the default
 * only for a plan that is `to_run`. */
struct sheaf_plan *planner_choose(struct planner *planner, const bool *wanted, bool to_run);
/* Closing zeroes is harmless. */
void planner_close(struct planner *planner);

#endif

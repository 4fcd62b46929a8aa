/* From a workflow and the settings to a placed, simulated plan. */
#ifndef ENGINE_PLAN_PLANNER_H
#define ENGINE_PLAN_PLANNER_H

#include "core/model/plan.h"
#include <sheaf/executor.h>

struct planner {
    struct sheaf_ctx *ctx;
    struct sheaf_workflow *flow;
    struct sheaf_ctx *executor; /* the configured one */
    bool remote;                /* it submits workers, rather than running tasks here */
    bool rough;                 /* runtimes are only averages, so it is better to pull */
    struct sheaf_site site;
    struct sheaf_goal goal; /* the settings, else the site's defaults; callers may change it */
    struct placement *placement;
};

/* Gives tasks the defaults of [run] where they state nothing, asks the executor what it offers and
 * the locality plugin where the data lies. Call planner_close() even if this fails. */
int planner_open(struct sheaf_ctx *ctx, struct planner *planner, struct sheaf_workflow *flow);
/* Sets `goal` again, after the site or the runtimes have changed. */
void planner_choose_goal(struct planner *planner);
/* `chain` is the clusterers, or NULL for the configured ones. `wanted` marks the tasks to plan, or
 * is NULL for all. The plan may outlive the planner. */
struct sheaf_plan *planner_plan(struct planner *planner, const char *chain, const bool *wanted);
/* Closing zeroes is harmless. */
void planner_close(struct planner *planner);

#endif

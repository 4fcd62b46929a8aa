/* Plugins of kind "clusterer" bundle tasks into jobs. */
#ifndef SHEAF_CLUSTERER_H
#define SHEAF_CLUSTERER_H

#include <sheaf/plan.h>
#include <sheaf/plugin.h>

SHEAF_BEGIN_DECLS

struct sheaf_clusterer {
    /* Required. Calls sheaf_job_add() for each job, most urgent first. The host refuses a plan that
     * loses or repeats a task, runs one before its parent, or has a cycle among its jobs.
     *
     * In a chain such as label+horizontal, a later clusterer sees each job of the one before as a
     * single task. A merged one has the job's name as its id and its kind, its tasks' total
     * runtime, their largest requests, and no properties. */
    int (*cluster)(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan);
};

#define SHEAF_CLUSTERER(operations, ...) SHEAF_PLUGIN(SHEAF_KIND_CLUSTERER, operations, __VA_ARGS__)

SHEAF_END_DECLS
#endif

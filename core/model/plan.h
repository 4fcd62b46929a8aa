/* The inside of a plan. */
#ifndef CORE_MODEL_PLAN_H
#define CORE_MODEL_PLAN_H

#include "core/model/workflow.h"
#include <sheaf/plan.h>

struct sheaf_plan {
    struct sheaf_ctx *ctx;
    const struct sheaf_workflow *flow; /* it holds a reference */
    struct sheaf_goal goal;
    uint32_t ceiling; /* the slots that were allowed, of which the goal may use only some */

    struct sheaf_groups jobs; /* each job's tasks */
    size_t start_capacity;
    uint32_t *job_of; /* SHEAF_NONE for a task in no job */
    uint32_t *name;   /* 1 + the code in `names`; 0 if unnamed; NULL if all are */
    size_t name_capacity;
    struct sheaf_names *names;
    bool invalid;       /* sheaf_job_add() has failed */
    struct graph graph; /* from plan_finish() */

    /* From placement. */
    struct sheaf_groups hosts;
    struct sheaf_names *host_names;
    double local_share; /* of bytes read on a host that holds them; negative if not placed */

    /* From plan_predict(). */
    double *job_runtime; /* NULL if no task has a runtime */
    bool predicted;
    struct sheaf_prediction prediction;
};

struct sheaf_plan *plan_new(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                            const struct sheaf_goal *goal);
/* The name that the clusterer gave a job, or NULL. */
const char *plan_job_name(const struct sheaf_plan *plan, uint32_t job);
/* Builds the job graph, refusing a task that runs before its parent and a cycle among jobs. Tasks
 * in no job, as in the plan of a resumed run, are taken to be done. */
int plan_finish(struct sheaf_plan *plan);

#endif

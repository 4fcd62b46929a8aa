/* Giving tasks the runtimes and peak memory that were measured before. */
#ifndef ENGINE_LEARN_LEARNER_H
#define ENGINE_LEARN_LEARNER_H

#include "engine/plan/planner.h"
#include "engine/rundir/kinds.h"
#include "engine/rundir/run.h"

/* Where a task's runtime came from. Each beats those before it. */
enum estimate { ESTIMATE_NONE, ESTIMATE_KIND, ESTIMATE_STATED, ESTIMATE_SAME, ESTIMATES };

struct learner {
    struct sheaf_ctx *ctx;
    struct sheaf_workflow *flow;
    double overhead; /* the last seen on a scheduler; 0 if none was */

    /* NULL until there is something to learn from. */
    uint8_t *estimate; /* by task */
    struct sheaf_names *kinds;
    struct measure *measures; /* by kind */
    size_t measure_capacity;
};

/* Learns from the runs in the `history` setting. `keys` are the workflow's, or NULL. Call it before
 * planner_open(), and learner_close() even if it fails. */
int learner_open(struct learner *learner, struct sheaf_ctx *ctx, struct sheaf_workflow *flow,
                 const struct key *keys);
/* Learns from the run whose workflow this is. */
int learner_study(struct learner *learner, const struct run *own);
/* Chooses the planner's goal again, in the light of what was learned about the `wanted` tasks (NULL
 * for all). */
void learner_advise(const struct learner *learner, struct planner *planner, const bool *wanted);
/* Adds, for people, where the runtimes of the tasks came from; nothing if there are none. */
void learner_explain(const struct learner *learner, struct sheaf_text *text);
void learner_close(struct learner *learner);

/* Opens both, for a command that has only the history to learn from. */
int planner_open_informed(struct sheaf_ctx *ctx, struct planner *planner, struct learner *learner,
                          struct sheaf_workflow *flow);

/* The median seconds from submitting a worker to its being ready for work, over the workers of
 * the current plan or else of the run; 0 if there are none, and -1 on failure. `count` may be NULL.
 */
double overhead_seen(const struct run *run, uint32_t *count);

/* Narrows `wanted` to `size` tasks that can start now, spread over the kinds and the input. Returns
 * how many there are. */
int64_t choose_sample(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t size,
                      bool *wanted);

#endif

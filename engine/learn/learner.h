/* Giving tasks the runtimes and peak memory that were measured before. */
#ifndef ENGINE_LEARN_LEARNER_H
#define ENGINE_LEARN_LEARNER_H

#include "engine/plan/planner.h"
#include "engine/resources/poll.h"
#include "engine/rundir/measures.h"
#include "engine/rundir/run.h"

/* Where a task's runtime came from. Each beats those before it. */
enum estimate { ESTIMATE_NONE, ESTIMATE_KIND, ESTIMATE_STATED, ESTIMATE_SAME, ESTIMATES };

struct learner {
    struct sheaf_ctx *ctx;
    const struct sheaf_workflow *input;
    struct sheaf_workflow *flow; /* an overlay on it, with what has been learned */
    double overhead;             /* the last seen on a scheduler; 0 if none was */

    /* NULL until there is something to learn from. */
    uint8_t *estimate; /* by task */
    struct sheaf_names *kinds;
    struct measure *measures; /* by kind */
    size_t measure_capacity;
    struct poll poll;
    int64_t *starved; /* by task, as in its evidence; NULL if none was */
    struct bound *bounds;
    size_t bound_count, bound_capacity;
};

/* Learns from the runs in the `history` setting, and then from `own`, the run that has these very
 * tasks, unless that is NULL. Call learner_close() even if this fails. */
int learner_open(struct learner *learner, struct sheaf_ctx *ctx, const struct sheaf_workflow *input,
                 const struct run *own);
/* For planning the `wanted` tasks; NULL means all. */
struct experience learner_experience(const struct learner *learner, const bool *wanted);
/* Raises the runtimes and memory of a planner's tasks, where that depends on what its sites offer.
 */
int learner_inform(const struct learner *learner, struct planner *planner);
/* Adds, for people, where the runtimes of a workflow that was planned from the learner's came from;
 * nothing if there are none. */
void learner_explain(const struct learner *learner, const struct sheaf_workflow *planned,
                     struct sheaf_text *text);
void learner_close(struct learner *learner);

/* Opens both, for a plan that has only the history to learn from. The tasks get their kinds'
 * settings. */
int planner_open_informed(struct sheaf_ctx *ctx, struct planner *planner, struct learner *learner,
                          const struct sheaf_workflow *flow);

/* Narrows `wanted` to `size` tasks that can start now, spread over the kinds and the input. Returns
 * how many there are. */
int64_t choose_sample(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t size,
                      bool *wanted);

#endif

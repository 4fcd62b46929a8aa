/* A prediction's figures, as sheaf compare gives them. */
#ifndef CLI_FIGURES_H
#define CLI_FIGURES_H

#include "cli/json.h"
#include <sheaf/plan.h>

enum { SECONDS_PER_HOUR = 3600 };

static inline const char *dispatch_name(enum sheaf_dispatch dispatch)
{
    return dispatch == SHEAF_DISPATCH_PULL ? "pull" : "fixed";
}

static inline double over_bound(const struct sheaf_prediction *prediction)
{
    return prediction->lower_bound > 0 ? prediction->makespan / prediction->lower_bound : 1;
}

static inline bool outlasts_job_time(const struct sheaf_plan *plan)
{
    double limit = sheaf_plan_goal(plan)->job_time;
    for (uint32_t job = 0; limit > 0 && job < sheaf_job_count(plan); job++)
        if (sheaf_job_runtime(plan, job) > limit)
            return true;
    return false;
}

static inline void write_figure(struct sheaf_output *out, const char *key, bool known, double value)
{
    json_key(out, ", ", key);
    if (known)
        sheaf_output_seconds(out, value);
    else
        sheaf_output_text(out, "null");
}

/* NULL gives nulls. */
static inline void write_prediction_json(struct sheaf_output *out,
                                         const struct sheaf_prediction *prediction)
{
    struct sheaf_prediction p = prediction ? *prediction : (struct sheaf_prediction){0};
    write_figure(out, "makespan", prediction, p.makespan);
    write_figure(out, "core_hours", prediction, p.core_seconds / SECONDS_PER_HOUR);
    write_figure(out, "lower_bound", prediction, p.lower_bound);
    write_figure(out, "over_bound", prediction, over_bound(&p));
}

#endif

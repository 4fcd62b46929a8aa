/* A dry run's text. */
#ifndef ENGINE_RUN_PREVIEW_H
#define ENGINE_RUN_PREVIEW_H

#include "engine/plan/planner.h"
#include "engine/run/reasons.h"

/* What carrying out a plan in the run directory `path` would submit or, locally, run. */
int write_preview(struct sheaf_output *out, const struct planner *planner,
                  const struct sheaf_plan *plan, const struct reasons *reasons);

#endif

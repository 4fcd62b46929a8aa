/* Handing a plan to a scheduler. */
#ifndef CLI_SUBMIT_H
#define CLI_SUBMIT_H

#include "cli/cli.h"
#include "engine/dispatch/steward.h"
#include "engine/plan/planner.h"

/* Call as the owner, before touching the run. If its workers are still at it, gives their campaign
 * and returns 1. Otherwise sees to it that none will start. */
int find_live_campaign(struct sheaf_ctx *ctx, const char *path, bool take_over,
                       struct campaign **live);
/* Opens the run that a live campaign belongs to, and joins it if these are its tasks. */
struct run *attach_to_campaign(struct campaign *campaign, const char *path, const struct key *keys,
                               uint32_t count);

/* Says which settings were chosen for the user. */
void announce_goal(const struct planner *planner);
/* Begins a campaign for the stored plan, and submits its first workers. */
struct campaign *submit_plan(const struct run *run, const struct planner *planner);
/* Prints what carrying out a plan would submit or, locally, run. */
int show_dry_run(const struct planner *planner, const struct sheaf_plan *plan, const char *path);

#endif

/* Waiting for a campaign. The workers do not need it, though it takes its turns with them. */
#ifndef CLI_FOLLOW_H
#define CLI_FOLLOW_H

#include "cli/watch.h"
#include "engine/dispatch/campaign.h"
#include "engine/exec/runner.h"
#include "engine/rundir/owner.h"

/* Reads the workers' journals into `run` until the campaign is over or a stop signal comes. Returns
 * a runner_end or -1. `ownership` is NULL unless this process keeps it meanwhile. */
int follow_campaign(struct campaign *campaign, struct run *run, struct watch *watch,
                    const struct ownership *ownership);

#endif

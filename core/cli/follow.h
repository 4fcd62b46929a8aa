/* Waiting for a campaign. The workers do not need it, though it takes its turns with them. */
#ifndef CORE_CLI_FOLLOW_H
#define CORE_CLI_FOLLOW_H

#include "core/cli/watch.h"
#include "core/run/dispatch/campaign.h"
#include "core/run/owner.h"
#include "core/run/runner.h"

/* Reads the workers' journals into `run` until the campaign is over or a stop signal comes. Returns
 * a runner_end or -1. `ownership` is NULL unless this process keeps it meanwhile. */
int follow_campaign(struct campaign *campaign, struct run *run, struct watch *watch,
                    const struct ownership *ownership);

#endif

/* A job runs at one site, whatever the clusterer knew of them. */
#ifndef ENGINE_PLAN_BY_SITE_H
#define ENGINE_PLAN_BY_SITE_H

#include "core/model/plan.h"
#include "engine/resources/sites.h"

/* Takes a finished plan, even on failure, and gives one in which each job that mixed sites is cut
 * up. */
struct sheaf_plan *plan_part_by_site(struct sheaf_plan *plan, const struct sites *sites);

#endif

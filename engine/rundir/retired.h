/* The tasks that have left the input. */
#ifndef ENGINE_RUNDIR_RETIRED_H
#define ENGINE_RUNDIR_RETIRED_H

#include "engine/rundir/match.h"

/* Makes them all pending, when it is not known what has started since they left. */
void doubt_retired(struct run *run);

/* Call both while the run still has its old tasks. */

/* Makes pending each retired task that comes back, if one that the input lacks has started since it
 * left: that may have overwritten its files. Declared outputs that are as they were show otherwise.
 */
void doubt_returning(struct run *run, const struct match *match, const struct sheaf_workflow *flow);
/* Retires the tasks that `flow` lacks, takes out those that come back, and forgets all but the
 * latest earlier form of each edited task. */
int retire_absent(struct run *run, const struct match *match, const struct sheaf_workflow *flow);

/* The id that it had; "" if that is not known. */
const char *retired_id(const struct run *run, const struct retired *retired);
int retired_set_id(struct run *run, struct retired *retired, const char *id);

#endif

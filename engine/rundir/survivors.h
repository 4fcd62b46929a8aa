/* The token that tasks carry in their environment, by which they are found if their shepherd has
 * been killed too. */
#ifndef ENGINE_RUNDIR_SURVIVORS_H
#define ENGINE_RUNDIR_SURVIVORS_H

#include "engine/rundir/run.h"

/* "SHEAF_TOKEN=...": how the tokens of a runner's slots begin. It names the directory itself, so a
 * copy never claims the original's tasks. The caller frees it. */
char *token_for(const struct run *run, const char *runner_name);
/* Kills the processes whose environment has an entry that starts so, and the rest of their
 * sessions, and waits until they have gone. */
int end_bearers(struct sheaf_ctx *ctx, const char *token);
/* The same for all that one runner of this directory has started on this host. */
int end_survivors(const struct run *run, const char *runner_name);

#endif

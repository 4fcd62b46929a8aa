/* Finding the processes of a task whose shepherd has been killed too. They carry its token in their
 * environment and, since a task may clear that, a mark made from it in their limit on file locks.
 * That limit is inherited everywhere, containers included, and Linux does not enforce it. */
#ifndef ENGINE_RUNDIR_SURVIVORS_H
#define ENGINE_RUNDIR_SURVIVORS_H

#include "engine/rundir/run.h"

#define TOKEN_VARIABLE "SHEAF_TOKEN"

/* "SHEAF_TOKEN=...": how the tokens of a runner's slots begin. It names the directory itself, so a
 * copy never claims the original's tasks. The caller frees it. */
char *token_for(const struct run *run, const char *runner_name);
/* For a shepherd: marks it, and all that it will start, by the token in its environment. */
void mark_own_process(void);

/* Each of these kills the bearers on this host and the rest of their sessions, and waits until they
 * have gone: those of one slot's whole token, of one runner, or of any with a journal. */
int end_bearers(struct sheaf_ctx *ctx, const char *token);
int end_survivors(const struct run *run, const char *runner_name);
int end_all_survivors(const struct run *run);

#endif

/* The `on_finish` command. */
#ifndef ENGINE_EXEC_HOOK_H
#define ENGINE_EXEC_HOOK_H

#include <sheaf/context.h>

/* Runs the command of these settings, if there is one, and waits for it. It is told the run's
 * directory and exit status. Its failure is only a warning. */
void hook_run(struct sheaf_ctx *ctx, const char *run_path, int status);

#endif

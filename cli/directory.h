/* Which run directory a command means. */
#ifndef CLI_DIRECTORY_H
#define CLI_DIRECTORY_H

#include "cli/cli.h"
#include "cli/overview.h"
#include "engine/rundir/run.h"

/* -d, else this input's own directory under .sheaf/. The caller frees it. */
char *directory_for_input(struct sheaf_ctx *ctx, const struct call *call, const struct key *keys,
                          uint32_t count);
/* Makes a directory the one that later commands here take without -d. */
void directory_remember(const struct call *call, const char *path);
/* -d, else the latest run. The caller frees it. */
char *directory_of_call(struct sheaf_ctx *ctx, const struct call *call);

/* Opens a run with its plan and journals, closes runners that are no longer alive, and
 * settles it: what status, logs, report and trace show. `tally` may be NULL. */
struct run *inspect_run(struct sheaf_ctx *ctx, const char *path, struct tally *tally);
/* The same, keeping what the scheduler said. */
struct run *inspect_run_and_workers(struct sheaf_ctx *ctx, const char *path, struct tally *tally,
                                    struct overview *overview);

#endif

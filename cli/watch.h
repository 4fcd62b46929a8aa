/* Showing a run as it goes: task output, the progress bar, and the summary at the end. */
#ifndef CLI_WATCH_H
#define CLI_WATCH_H

#include "cli/cli.h"
#include "engine/rundir/run.h"

struct watch;

/* Listens to the run for tasks that end from now on, in this process or in journals that are read,
 * and prints their output unless `quiet`. */
struct watch *watch_new(struct run *run, bool quiet);
/* Goes on printing, and redraws the progress bar if there is a terminal. `note` follows the bar,
 * and may be NULL. */
void watch_tick(struct watch *watch, const char *note);
/* Prints output still held back and the summary, and returns the exit status. Call it once no
 * runner is alive, or after a stop signal. */
int watch_finish(struct watch *watch);
/* Accepts NULL. */
void watch_free(struct watch *watch);

#endif

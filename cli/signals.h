/* Stopping cleanly on SIGINT, SIGTERM, SIGHUP and SIGUSR1. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include "cli/cli.h"

/* Catches those signals and ignores SIGPIPE and SIGXFSZ. Returns a descriptor that is readable
 * from the first signal on, or -1. A second SIGINT ends the process at once. */
int stop_signals_catch(struct sheaf_ctx *ctx);
/* Acts as if the signal had come. */
void stop_as_if(int number);
/* The first signal caught, or 0. */
int stop_signal(void);

#endif

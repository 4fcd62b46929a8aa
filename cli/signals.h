/* Stopping cleanly on SIGINT, SIGTERM, SIGHUP, SIGUSR1 and SIGUSR2. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

/* From now on those signals, and `another` unless it is 0, call `stop` from their handler. SIGPIPE
 * and SIGXFSZ are ignored. A second SIGINT ends the process at once. */
void stop_signals_catch(void (*stop)(void), int another);
/* The first signal caught, or 0. */
int stop_signal(void);

/* From now on Ctrl-Z is only noted, so that tasks can be suspended first. */
void suspend_signal_catch(void);
bool suspend_is_asked(void);
/* Stops this process as Ctrl-Z would have, and returns when it is continued. */
void suspend_now(void);

#endif

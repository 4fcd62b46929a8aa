/* Stopping cleanly on SIGINT, SIGTERM, SIGHUP and SIGUSR1. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/* From now on those signals, and `another` unless it is 0, call `stop` from their handler. SIGPIPE
 * and SIGXFSZ are ignored. A second SIGINT ends the process at once. */
void stop_signals_catch(void (*stop)(void), int another);
/* The first signal caught, or 0. */
int stop_signal(void);

#endif

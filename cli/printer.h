/* Printing tasks' output from the log, whole and in turn. It never waits for a slow reader unless
 * asked to: the queue only grows longer. */
#ifndef CLI_PRINTER_H
#define CLI_PRINTER_H

#include <sheaf/run.h>

struct printer;

struct printer *printer_new(struct sheaf_ctx *ctx, struct sheaf_run *run, bool tags);
void printer_free(struct printer *printer);

/* For a task that has ended. */
int printer_add(struct printer *printer, uint32_t task);
/* For one that has started, and whose lines are to be printed as they come. */
int printer_watch(struct printer *printer, uint32_t task);
/* Queues what those have written since. With `is_last`, no more will come. */
int printer_poll(struct printer *printer, bool is_last);
/* Prints what it can in a moment. Returns the stream that more is waiting for, or 0. */
int printer_print(struct printer *printer);
/* Prints the rest, however long that takes, but for no more than a second after a stop signal. */
int printer_finish(struct printer *printer);

/* Whether the reader has gone. */
bool printer_lost_reader(const struct printer *printer);
/* Whether some output will never be printed. */
bool printer_gave_up(const struct printer *printer);
/* Whether the terminal's last line is a task's, and not ended. */
bool printer_left_line_open(const struct printer *printer);

#endif

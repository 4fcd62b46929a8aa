/* Printing tasks' output from the log, whole and in turn. A slow reader only makes the queue
 * longer: the caller, who has tasks to tend, is never held up for more than a moment. */
#ifndef CLI_PRINTER_H
#define CLI_PRINTER_H

#include "engine/rundir/run.h"

struct printer;

struct printer *printer_new(const struct run *run);
void printer_free(struct printer *printer);

/* Queues a task's output. This and the next print what they can. */
int printer_add(struct printer *printer, uint32_t task);
int printer_resume(struct printer *printer);
/* Prints the rest, however long that takes, but for no more than a second after a stop signal. */
int printer_finish(struct printer *printer);

/* Whether some output will never be printed. */
bool printer_gave_up(const struct printer *printer);
/* Whether the terminal's last line is a task's, and not ended. */
bool printer_left_line_open(const struct printer *printer);

#endif

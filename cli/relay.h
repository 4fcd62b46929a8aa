/* Tasks' output on its way from the log to a reader: with tags, or line by line as it comes. */
#ifndef CLI_RELAY_H
#define CLI_RELAY_H

#include <sheaf/run.h>

struct relay;

struct relay *relay_new(struct sheaf_ctx *ctx, struct sheaf_run *run, bool tags);
/* Accepts NULL. */
void relay_free(struct relay *relay);

/* Says that a task has started. From then on each seek goes on from the last, through all attempts.
 */
int relay_watch(struct relay *relay, uint32_t task);
/* Those that are watched. A last seek takes one out, once it is read to its end. */
struct sheaf_span relay_watched(const struct relay *relay);

/* Goes to an attempt's output, or with 0 to the latest's. Unless it `is_last`, a line that is not
 * whole is kept back. Returns 1, or 0 if there is no such attempt. */
int relay_seek(struct relay *relay, uint32_t task, uint32_t attempt, bool is_last);
/* As sheaf_log_read(). */
ssize_t relay_read(struct relay *relay, int *stream, const char **bytes);

#endif

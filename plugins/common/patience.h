/* Bearing with a scheduler that does not answer, or has no room. */
#ifndef PLUGINS_COMMON_PATIENCE_H
#define PLUGINS_COMMON_PATIENCE_H

#include <sheaf/command.h>

/* Waits that double, until the `patience` option is spent. Start from zeroes. */
struct backoff {
    double waited;
};
/* Sleeps and returns true, or returns false if it is time to give up or a signal came. */
bool backoff_wait(struct sheaf_ctx *ctx, struct backoff *backoff);

/* Passes on a command's words for a full queue, unless `noted`, which it sets. */
void note_no_room(struct sheaf_ctx *ctx, const struct sheaf_command *command, bool *noted);

#endif

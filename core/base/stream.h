/* Streams over sources and sinks of the core's own. */
#ifndef CORE_BASE_STREAM_H
#define CORE_BASE_STREAM_H

#include <sheaf/stream.h>

struct source {
    /* Gives 1 to `size` bytes, 0 at the end, or -1 with a failure recorded. */
    ssize_t (*read)(void *state, void *buffer, size_t size);
    void (*close)(void *state); /* optional; called even if the stream could not be made */
    void *state;
};
struct sheaf_input *input_new(struct sheaf_ctx *ctx, const char *name, struct source source);
/* Makes a read that waits on a pipe fail once `fd` is readable; -1 for none. */
void input_set_interrupt(struct sheaf_input *in, int fd);

struct sink {
    /* Takes all the bytes, or returns -1 with a failure recorded. */
    int (*write)(void *state, const void *bytes, size_t length);
    /* Optional, and called exactly once. `keep` is false after a failure or a discard. */
    int (*close)(void *state, bool keep);
    void *state;
};
struct sheaf_output *output_new(struct sheaf_ctx *ctx, struct sink sink);

#endif

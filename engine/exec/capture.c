#include "engine/exec/capture.h"
#include "engine/rundir/output.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_EAGER_STORES = 4 };

static int store(struct capture *self, struct journal *journal)
{
    size_t length = self->buffered;
    self->buffered = 0;
    if (length == 0)
        return 0;
    return journal_add_output(journal, self->stream, self->buffer, length, &self->last_chunk);
}

/* Returns the bytes read, 0 if there are none now, or -1. */
static ssize_t take_bytes(struct capture *self, const struct shepherd *shepherd,
                          enum channel channel, struct journal *journal)
{
    struct sheaf_ctx *ctx = shepherd->all->ctx;
    if (shepherd->fds[channel] < 0)
        return 0;
    if (!self->buffer && !(self->buffer = sheaf_alloc(ctx, OUTPUT_CHUNK, 1)))
        return -1;
    bool in_the_way = self->buffered == OUTPUT_CHUNK || self->stream != (int)channel;
    if (in_the_way && store(self, journal) < 0)
        return -1;
    self->stream = (int)channel;
    ssize_t got =
        read(shepherd->fds[channel], self->buffer + self->buffered, OUTPUT_CHUNK - self->buffered);
    if (got < 0 && errno != EAGAIN && errno != EINTR)
        return sheaf_fail_system(ctx, errno, "cannot read a task's output");
    if (got <= 0)
        return 0;
    self->buffered += (size_t)got;
    return got;
}

int capture_read(struct capture *self, const struct shepherd *shepherd, enum channel channel,
                 struct journal *journal)
{
    ssize_t got = take_bytes(self, shepherd, channel, journal);
    if (got < 0)
        return -1;
    if (got == 0 || self->eager_stores == MOST_EAGER_STORES)
        return 0;
    self->eager_stores++;
    return store(self, journal);
}

int capture_store(struct capture *self, struct journal *journal)
{
    self->eager_stores = 0;
    return store(self, journal);
}

int capture_finish(struct capture *self, const struct shepherd *shepherd, struct journal *journal)
{
    for (enum channel channel = CHANNEL_STDOUT; channel <= CHANNEL_STDERR; channel++) {
        ssize_t got = take_bytes(self, shepherd, channel, journal);
        /* No more than the pipe held: a daemon might go on writing for ever. */
        ssize_t left = got > 0 ? fcntl(shepherd->fds[channel], F_GETPIPE_SZ) : 0;
        while (got > 0 && (left -= got) > 0)
            got = take_bytes(self, shepherd, channel, journal);
        if (got < 0)
            return -1;
    }
    return capture_store(self, journal);
}

void capture_discard(const struct shepherd *shepherd, enum channel channel)
{
    char bytes[4096];
    (void)!read(shepherd->fds[channel], bytes, sizeof bytes);
}

/* Moving a task's output from its pipes to the output file. Sparse output is stored as it comes, so
 * that a kill loses none; a flood is gathered into whole chunks. */
#include "core/base/system.h"
#include "engine/exec/state.h"
#include "engine/rundir/output.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { EAGER_STORES_PER_TICK = 16 };

int capture_store(struct runner *self, struct slot *slot, bool announce)
{
    struct journal *journal = self->setup.journal;
    size_t length = slot->buffered;
    slot->buffered = 0;
    if (length && journal_add_output(journal, slot->buffered_stream, slot->buffer, length,
                                     &slot->result.output) < 0)
        return -1;
    if (!announce || self->setup.run->results[slot->task].output == slot->result.output)
        return 0;
    slot->result.wall = steady_clock() - slot->began;
    return journal_record(journal, slot->task, &slot->result);
}

/* Returns the bytes read, 0 if there are none now, or -1. */
static ssize_t take_bytes(struct runner *self, struct slot *slot, enum channel channel)
{
    if (slot->fds[channel] < 0)
        return 0;
    if (!slot->buffer && !(slot->buffer = sheaf_alloc(self->ctx, OUTPUT_CHUNK, 1)))
        return -1;
    bool in_the_way = slot->buffered == OUTPUT_CHUNK || slot->buffered_stream != (int)channel;
    if (in_the_way && capture_store(self, slot, false) < 0)
        return -1;
    slot->buffered_stream = (int)channel;
    ssize_t got =
        read(slot->fds[channel], slot->buffer + slot->buffered, OUTPUT_CHUNK - slot->buffered);
    if (got < 0 && errno != EAGAIN && errno != EINTR)
        return sheaf_fail_system(self->ctx, errno, "cannot read a task's output");
    slot->buffered += got > 0 ? (size_t)got : 0;
    return got > 0 ? got : 0;
}

int capture_read(struct runner *self, struct slot *slot, enum channel channel)
{
    ssize_t got = take_bytes(self, slot, channel);
    if (!slot->job)
        slot->buffered = 0; /* from some process that no task accounts for */
    if (got <= 0 || !slot->job || slot->eager_stores == EAGER_STORES_PER_TICK)
        return got < 0 ? -1 : 0;
    slot->eager_stores++;
    return capture_store(self, slot, true);
}

int capture_tick(struct runner *self, struct slot *slot)
{
    slot->eager_stores = 0;
    return slot->job ? capture_store(self, slot, true) : 0;
}

int capture_finish(struct runner *self, struct slot *slot)
{
    for (enum channel channel = CHANNEL_STDOUT; channel <= CHANNEL_STDERR; channel++) {
        ssize_t got = take_bytes(self, slot, channel);
        /* No more than the pipe held: a daemon might go on writing for ever. */
        ssize_t left = got > 0 ? fcntl(slot->fds[channel], F_GETPIPE_SZ) : 0;
        while (got > 0 && (left -= got) > 0)
            got = take_bytes(self, slot, channel);
        if (got < 0)
            return -1;
    }
    slot->eager_stores = 0;
    return capture_store(self, slot, false);
}

/* Moving a task's output from its pipes to the output file. Sparse output is stored as it comes, so
 * that a kill loses none; a flood is gathered into whole chunks. */
#ifndef ENGINE_EXEC_CAPTURE_H
#define ENGINE_EXEC_CAPTURE_H

#include "engine/exec/shepherd_client.h"
#include "engine/rundir/journal.h"

/* One slot's. Start from zeroes, and free `buffer`. */
struct capture {
    uint64_t last_chunk; /* of the attempt at hand; 0 for none */
    char *buffer;        /* not yet stored, and all from one stream */
    size_t buffered;
    int stream;
    unsigned eager_stores; /* since the last capture_store() */
};

/* Takes in some of what a pipe holds. */
int capture_read(struct capture *self, const struct shepherd *shepherd, enum channel channel,
                 struct journal *journal);
/* Stores what is buffered. */
int capture_store(struct capture *self, struct journal *journal);
/* Stores all that a task which has ended wrote. */
int capture_finish(struct capture *self, const struct shepherd *shepherd, struct journal *journal);
/* Throws away some of what a pipe holds, which no task accounts for. */
void capture_discard(const struct shepherd *shepherd, enum channel channel);

#endif

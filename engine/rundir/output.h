/* Tasks' stored output. Each runner has one file, in which a task's chunks point to one another. */
#ifndef ENGINE_RUNDIR_OUTPUT_H
#define ENGINE_RUNDIR_OUTPUT_H

#include "engine/rundir/run.h"

enum { OUTPUT_CHUNK = 1 << 16 }; /* the most bytes in one */
/* The journal need not record a running attempt's chunks that begin within this many bytes of the
 * last that it did: a reader looks for them. */
enum { UNRECORDED_SPAN = 32 << 10 };

/* Keeps a file and its codec open between tasks. */
struct output_reader;
struct output_reader *output_reader_new(const struct run *run);
void output_reader_free(struct output_reader *reader);

/* Goes to the start of an attempt's output. */
int output_seek(struct output_reader *reader, const struct result *result);
/* Goes to the chunks after the one at *position, which is 0 for the start, and moves that to the
 * last. */
int output_seek_on(struct output_reader *reader, const struct result *result, uint64_t *position);
/* Goes to the last chunks of one stream (0 for both) that hold `wanted` bytes. Returns 1 if there
 * are others before them. */
int output_seek_end(struct output_reader *reader, const struct result *result, int stream,
                    uint64_t wanted);

struct output_piece {
    int stream; /* 1 for stdout, 2 for stderr */
    const char *bytes;
    size_t length;
};
/* Gives the next piece, valid until the next call, and returns 1; or 0 at the end. Damage is a
 * warning, and what follows it is still given. */
int output_next(struct output_reader *reader, struct output_piece *piece);

/* For the journal. */
struct output_writer;
struct output_writer *output_writer_new(const struct run *run, const char *runner_name);
int output_append(struct output_writer *writer, int stream, const void *bytes, size_t length,
                  uint64_t *last);
/* Syncs what has been appended. Safe on another thread, so it only sets errno. */
int output_sync(struct output_writer *writer);
int output_writer_close(struct output_writer *writer);

#endif

/* Tasks' stored output. Each runner has one file, in which a task's chunks point to one another. */
#ifndef CORE_RUN_OUTPUT_H
#define CORE_RUN_OUTPUT_H

#include "core/run/run.h"

enum { OUTPUT_CHUNK = 1 << 16 }; /* the most bytes in one */

/* Keeps a file and its codec open between tasks. */
struct output_reader;
struct output_reader *output_reader_new(const struct run *run);
void output_reader_free(struct output_reader *reader);

/* `stream` is 1 for stdout and 2 for stderr. Returning -1 stops the reading. */
typedef int output_fn(void *data, int stream, const char *bytes, size_t length);
/* Gives an attempt's output in order, a chunk at a time. Damage is a warning, and what follows it
 * is still given. */
int output_read(struct output_reader *reader, const struct result *result, output_fn *hear,
                void *data);
/* Adds the last `lines` lines of both streams together to `text`; at most 4096 bytes. */
int output_tail(struct output_reader *reader, const struct result *result, unsigned lines,
                struct sheaf_text *text);

/* For the journal. */
struct output_writer;
struct output_writer *output_writer_new(const struct run *run, const char *runner_name);
int output_append(struct output_writer *writer, int stream, const void *bytes, size_t length,
                  uint64_t *last);
/* Syncs what has been appended. Safe on another thread, so it only sets errno. */
int output_sync(struct output_writer *writer);
int output_writer_close(struct output_writer *writer);

#endif

/* Finding chunks in one runner's output file. Each call returns 1, 0 if the file is missing or
 * damaged, or -1 after recording a failure. */
#ifndef ENGINE_RUNDIR_OUTPUT_FILE_H
#define ENGINE_RUNDIR_OUTPUT_FILE_H

#include "engine/rundir/chunk.h"
#include "engine/rundir/output.h"

struct output_file {
    struct sheaf_ctx *ctx;
    char *path; /* NULL if it is closed */
    int fd;     /* -1 if it is missing */
    char codec[OUTPUT_HEADER_SIZE];
    uint64_t size, extents, dropped;
    struct extent {
        uint64_t offset, end, position;
    } recent;
};
#define AUTOCLOSE_OUTPUT __attribute__((cleanup(output_file_close)))

/* `file` is zeroes, or one to close first. */
int output_file_open(struct output_file *file, const struct run *run, uint32_t runner);
void output_file_close(struct output_file *file);
/* Whether its content shows that sheaf wrote it. */
bool is_output_file(const char *path);

struct chunk {
    uint64_t offset, position; /* by which it is known; and where it is */
    uint64_t previous;
    int stream;
    size_t size, stored;
};
enum { LONGEST_CHUNK = CHUNK_HEADER_SIZE + OUTPUT_CHUNK };

int chunk_find(struct output_file *file, uint64_t offset, struct chunk *chunk);
/* Reads and checks all of it, header first. `bytes` has room for the longest. */
int chunk_load(struct output_file *file, const struct chunk *chunk, unsigned char *bytes);
/* Adds to *bytes the room that an attempt's chunks take, as far as they can be found. */
int chunks_measure(struct output_file *file, uint64_t last, uint64_t *bytes);
/* Moves *last on to the attempt's latest chunk, which its journal may not have recorded. */
int chunk_catch_up(struct output_file *file, uint64_t *last);
/* Whether that may find anything. */
bool output_may_go_on(const struct run *run, const struct result *result);

#endif

/* Fetching one attempt's output, by following its chunks back from the last. */
#include "core/base/system.h"
#include "engine/rundir/output_file.h"
#include <inttypes.h>
#include <sheaf/codec.h>
#include <string.h>
#include <unistd.h>

/* How long output may take to arrive from another host, after the record that points to it. */
enum { ARRIVAL_PATIENCE = 10 * SHEAF_SECOND, ARRIVAL_PAUSE = SHEAF_SECOND / 10 };

struct output_reader {
    const struct run *run;
    uint32_t runner;                    /* whose file is open */
    char runner_name[RUNNER_NAME_SIZE]; /* a run that is followed may number them anew */
    struct output_file file;
    struct sheaf_ctx *codec;
    bool has_waited;
    uint64_t *offsets; /* of the chunks to read, last first */
    size_t offset_count, offset_capacity;
    unsigned char stored[LONGEST_CHUNK];
    char unpacked[OUTPUT_CHUNK];
};

struct output_reader *output_reader_new(const struct run *run)
{
    struct output_reader *self = sheaf_alloc(run->ctx, 1, sizeof *self);
    if (self) {
        self->run = run;
        self->runner = SHEAF_NONE;
    }
    return self;
}

void output_reader_free(struct output_reader *reader)
{
    if (!reader)
        return;
    output_file_close(&reader->file);
    sheaf_close(reader->codec);
    free(reader->offsets);
    free(reader);
}

static int try_chunk(struct output_reader *self, uint64_t offset, struct chunk *chunk, bool load)
{
    int found = chunk_find(&self->file, offset, chunk);
    return found > 0 && load ? chunk_load(&self->file, chunk, self->stored) : found;
}

/* Returns 1, 0 after a warning, or -1. An open file may be out of date: see shared_fs.h. */
static int fetch(struct output_reader *self, uint64_t offset, struct chunk *chunk, bool load)
{
    const struct runner_record *runner = &self->run->runners[self->runner];
    int found = self->file.path && self->file.fd >= 0 ? try_chunk(self, offset, chunk, load) : 0;
    for (int64_t deadline = 0; found == 0; usleep(ARRIVAL_PAUSE)) {
        if ((found = output_file_open(&self->file, self->run, self->runner)) > 0)
            found = try_chunk(self, offset, chunk, load);
        if (found != 0 || runner->closed || !*runner->worker_id || self->has_waited)
            break;
        deadline = deadline ? deadline : steady_clock() + ARRIVAL_PATIENCE;
        self->has_waited = steady_clock() > deadline;
    }
    if (found == 0 && self->file.fd < 0)
        sheaf_warn(self->run->ctx, "%s is missing; some output is lost", self->file.path);
    else if (found == 0)
        sheaf_warn(self->run->ctx, "%s is damaged at byte %" PRIu64 "; some output is lost",
                   self->file.path, offset);
    return found;
}

static int unpack(struct output_reader *self, const struct chunk *chunk, struct output_piece *piece)
{
    struct sheaf_ctx *ctx = self->run->ctx;
    const char *body = (char *)self->stored + CHUNK_HEADER_SIZE;
    *piece = (struct output_piece){chunk->stream, body, chunk->size};
    if (chunk->stored == chunk->size)
        return 1;
    if (!self->codec || strcmp(sheaf_name(self->codec), self->file.codec) != 0) {
        sheaf_close(self->codec);
        self->codec = sheaf_open_named(ctx, SHEAF_KIND_CODEC, self->file.codec);
    }
    if (!self->codec ||
        sheaf_decompress(self->codec, body, chunk->stored, self->unpacked, chunk->size) < 0)
        return sheaf_fail_within(ctx, "%s", self->file.path);
    piece->bytes = self->unpacked;
    return 1;
}

static int gather_chunks(struct output_reader *reader, const struct result *result, int stream,
                         uint64_t wanted, uint64_t after)
{
    reader->offset_count = 0;
    if (!result->output)
        return 0;
    const char *name = reader->run->runners[result->runner].name;
    if (strcmp(reader->runner_name, name) != 0)
        output_file_close(&reader->file);
    memcpy(reader->runner_name, name, RUNNER_NAME_SIZE);
    reader->runner = result->runner;
    struct chunk chunk = {.previous = result->output};
    if (output_may_go_on(reader->run, result)) {
        int found = output_file_open(&reader->file, reader->run, result->runner);
        if (found < 0 || (found > 0 && chunk_catch_up(&reader->file, &chunk.previous) < 0))
            return -1;
    }
    for (uint64_t size = 0; chunk.previous > after;) {
        int found = fetch(reader, chunk.previous, &chunk, false);
        if (found <= 0)
            return found;
        if (stream && chunk.stream != stream)
            continue;
        if (size >= wanted)
            return 1;
        if (SHEAF_RESERVE(reader->run->ctx, reader->offsets, reader->offset_capacity,
                          reader->offset_count + 1) < 0)
            return -1;
        reader->offsets[reader->offset_count++] = chunk.offset;
        size += chunk.size;
    }
    return 0;
}

int output_seek_end(struct output_reader *reader, const struct result *result, int stream,
                    uint64_t wanted)
{
    return gather_chunks(reader, result, stream, wanted, 0);
}

int output_seek_on(struct output_reader *reader, const struct result *result, uint64_t *position)
{
    if (gather_chunks(reader, result, 0, UINT64_MAX, *position) < 0)
        return -1;
    if (reader->offset_count > 0)
        *position = *reader->offsets;
    return 0;
}

int output_seek(struct output_reader *reader, const struct result *result)
{
    return output_seek_end(reader, result, 0, UINT64_MAX);
}

int output_next(struct output_reader *reader, struct output_piece *piece)
{
    int found = 0;
    struct chunk chunk = {0};
    while (found == 0 && reader->offset_count)
        found = fetch(reader, reader->offsets[--reader->offset_count], &chunk, true);
    return found > 0 ? unpack(reader, &chunk, piece) : found;
}

/* Fetching one attempt's output, by following its chunks back from the last. */
#include "core/base/system.h"
#include "engine/rundir/bytes.h"
#include "engine/rundir/chunk.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/output.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sheaf/codec.h>
#include <xxhash.h>

enum { TAIL_BYTES = 4096 };

struct output_reader {
    const struct run *run;
    uint32_t runner; /* whose file is open */
    char *path;
    int fd;
    struct sheaf_ctx *codec;
    uint64_t *offsets; /* of the chunks to read, last first */
    size_t offset_count, offset_capacity;
    unsigned char stored[CHUNK_HEADER_SIZE + OUTPUT_CHUNK];
    char unpacked[OUTPUT_CHUNK];
};

struct chunk {
    uint64_t check, previous;
    int stream;
    size_t size, stored;
};

struct output_reader *output_reader_new(const struct run *run)
{
    struct output_reader *self = sheaf_alloc(run->ctx, 1, sizeof *self);
    if (self) {
        self->run = run;
        self->runner = SHEAF_NONE;
        self->fd = -1;
    }
    return self;
}

void output_reader_free(struct output_reader *reader)
{
    if (!reader)
        return;
    close_fd(&reader->fd);
    sheaf_close(reader->codec);
    free(reader->offsets);
    free(reader->path);
    free(reader);
}

static int warn_of_damage(const struct output_reader *self, uint64_t offset)
{
    sheaf_warn(self->run->ctx, "%s is damaged at byte %" PRIu64 "; some output is lost", self->path,
               offset);
    return 0;
}

/* This and the next two return 1, 0 after a warning, or -1. */
static int open_file(struct output_reader *self, uint32_t runner)
{
    struct sheaf_ctx *ctx = self->run->ctx;
    char header[OUTPUT_HEADER_SIZE + 1] = "", *codec = header + strlen(OUTPUT_MAGIC);
    self->runner = SHEAF_NONE;
    close_fd(&self->fd);
    free(self->path);
    if (!(self->path = run_path(self->run, OUTPUTS "/%s", self->run->runners[runner].name)))
        return -1;
    self->fd = fresh_open(AT_FDCWD, self->path);
    if (self->fd < 0 && errno == ENOENT) {
        sheaf_warn(ctx, "%s is missing; some output is lost", self->path);
        return 0;
    }
    if (self->fd < 0 || read_at(self->fd, header, OUTPUT_HEADER_SIZE, 0) < 0)
        return sheaf_fail_system(ctx, errno, "cannot read %s", self->path);
    if (strncmp(header, OUTPUT_MAGIC, strlen(OUTPUT_MAGIC)) != 0 || !strchr(codec, '\n'))
        return warn_of_damage(self, 0);
    *strchr(codec, '\n') = '\0';
    if (!self->codec || strcmp(sheaf_name(self->codec), codec) != 0) {
        sheaf_close(self->codec);
        if (!(self->codec = sheaf_open_named(ctx, SHEAF_KIND_CODEC, codec)))
            return sheaf_fail_within(ctx, "%s", self->path);
    }
    self->runner = runner;
    return 1;
}

static int read_header(struct output_reader *self, uint64_t offset, struct chunk *chunk)
{
    ssize_t got = offset >> 48 ? 0 : read_at(self->fd, self->stored, CHUNK_HEADER_SIZE, offset);
    if (got < 0)
        return sheaf_fail_system(self->run->ctx, errno, "cannot read %s", self->path);
    const unsigned char *at = self->stored;
    chunk->check = take_field(&at, CHUNK_CHECK);
    chunk->previous = take_field(&at, CHUNK_PREVIOUS);
    chunk->stream = (int)take_field(&at, CHUNK_STREAM);
    chunk->size = take_field(&at, CHUNK_LENGTH);
    chunk->stored = take_field(&at, CHUNK_LENGTH);
    bool sane = got == CHUNK_HEADER_SIZE && chunk->previous < offset &&
                (chunk->stream == 1 || chunk->stream == 2) && chunk->size <= OUTPUT_CHUNK &&
                chunk->stored <= chunk->size;
    return sane ? 1 : warn_of_damage(self, offset);
}

static int read_chunk(struct output_reader *self, uint64_t offset, struct output_piece *piece)
{
    struct chunk chunk = {0};
    int found = read_header(self, offset, &chunk);
    if (found <= 0)
        return found;
    unsigned char *body = self->stored + CHUNK_HEADER_SIZE;
    ssize_t got = read_at(self->fd, body, chunk.stored, offset + CHUNK_HEADER_SIZE);
    if (got < 0)
        return sheaf_fail_system(self->run->ctx, errno, "cannot read %s", self->path);
    size_t checked = CHUNK_HEADER_SIZE - CHUNK_CHECK + (size_t)got;
    if ((uint32_t)XXH3_64bits_withSeed(self->stored + CHUNK_CHECK, checked, offset) != chunk.check)
        return warn_of_damage(self, offset);
    bool packed = chunk.stored != chunk.size;
    if (packed && sheaf_decompress(self->codec, body, chunk.stored, self->unpacked, chunk.size) < 0)
        return sheaf_fail_within(self->run->ctx, "%s", self->path);
    *piece =
        (struct output_piece){chunk.stream, packed ? self->unpacked : (char *)body, chunk.size};
    return 1;
}

/* Finds enough of the last chunks to hold `wanted` bytes. */
static int seek_last(struct output_reader *self, const struct result *result, uint64_t wanted)
{
    self->offset_count = 0;
    if (!result->output)
        return 0;
    int found = self->runner == result->runner ? 1 : open_file(self, result->runner);
    struct chunk chunk = {.previous = result->output};
    for (uint64_t size = 0; found > 0 && chunk.previous && size < wanted; size += chunk.size) {
        uint64_t offset = chunk.previous;
        if (SHEAF_RESERVE(self->run->ctx, self->offsets, self->offset_capacity,
                          self->offset_count + 1) < 0)
            return -1;
        if ((found = read_header(self, offset, &chunk)) > 0)
            self->offsets[self->offset_count++] = offset;
    }
    return found < 0 ? -1 : 0;
}

int output_seek(struct output_reader *reader, const struct result *result)
{
    return seek_last(reader, result, UINT64_MAX);
}

int output_next(struct output_reader *reader, struct output_piece *piece)
{
    int found = 0;
    while (found == 0 && reader->offset_count)
        found = read_chunk(reader, reader->offsets[--reader->offset_count], piece);
    return found;
}

int output_tail(struct output_reader *reader, const struct result *result, unsigned lines,
                struct sheaf_text *text)
{
    SHEAF_AUTOTEXT struct sheaf_text last = {0};
    struct output_piece piece = {0};
    int found = seek_last(reader, result, TAIL_BYTES);
    while (found >= 0 && (found = output_next(reader, &piece)) > 0)
        sheaf_text_add_bytes(&last, piece.bytes, piece.length);
    if (found < 0 || !sheaf_text_get(reader->run->ctx, &last))
        return -1;
    size_t start = last.length;
    while (start > 0 && last.length - start < TAIL_BYTES) {
        if (last.data[start - 1] == '\n' && start < last.length && lines-- <= 1)
            break;
        start--;
    }
    if (last.length)
        sheaf_text_add_bytes(text, last.data + start, last.length - start);
    return 0;
}

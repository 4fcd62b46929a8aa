/* Appending chunks of task output. The file is made by the first. */
#include "core/base/system.h"
#include "engine/rundir/bytes.h"
#include "engine/rundir/chunk.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/output.h"
#include <errno.h>
#include <fcntl.h>
#include <sheaf/codec.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

/* Below this, compressing costs more time than the bytes are worth. */
enum { WORTH_COMPRESSING = 256 };

struct output_writer {
    struct sheaf_ctx *ctx, *codec;
    char *directory, *path;
    int fd;
    uint64_t size;
    unsigned char *chunk;
    size_t room; /* in `chunk`, after the header */
    atomic_bool dirty;
    bool name_synced;
};

struct output_writer *output_writer_new(const struct run *run, const char *runner_name)
{
    struct output_writer *self = sheaf_alloc(run->ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    self->ctx = run->ctx;
    self->fd = -1;
    if ((self->directory = run_path(run, OUTPUTS)) &&
        (self->path = run_path(run, OUTPUTS "/%s", runner_name)) &&
        (self->codec = sheaf_open_configured(run->ctx, SHEAF_KIND_CODEC, NULL))) {
        self->room = sheaf_codec_bound(self->codec, OUTPUT_CHUNK) + OUTPUT_CHUNK;
        if ((self->chunk = sheaf_alloc(run->ctx, CHUNK_HEADER_SIZE + self->room, 1)))
            return self;
    }
    output_writer_close(self);
    return NULL;
}

static int start_file(struct output_writer *self)
{
    char header[OUTPUT_HEADER_SIZE] = "";
    snprintf(header, sizeof header, OUTPUT_MAGIC "%s\n", sheaf_name(self->codec));
    self->size = sizeof header;
    if (make_directory(self->directory) < 0 ||
        (self->fd = open(self->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0)
        return -1;
    return write_all(self->fd, header, sizeof header);
}

int output_append(struct output_writer *writer, int stream, const void *bytes, size_t length,
                  uint64_t *last)
{
    unsigned char *body = writer->chunk + CHUNK_HEADER_SIZE, *at = writer->chunk + CHUNK_CHECK;
    ssize_t packed = length < WORTH_COMPRESSING
                         ? (ssize_t)length
                         : sheaf_compress(writer->codec, bytes, length, body, writer->room);
    if (packed < 0)
        return -1;
    size_t stored = (size_t)packed < length ? (size_t)packed : length;
    if (stored == length)
        memcpy(body, bytes, length);
    if (writer->fd < 0 && start_file(writer) < 0)
        return sheaf_fail_system(writer->ctx, errno, "cannot write %s", writer->path);

    put_field(&at, *last, CHUNK_PREVIOUS);
    put_field(&at, (uint64_t)stream, CHUNK_STREAM);
    put_field(&at, length, CHUNK_LENGTH);
    put_field(&at, stored, CHUNK_LENGTH);
    size_t total = CHUNK_HEADER_SIZE + stored;
    at = writer->chunk;
    put_field(&at, XXH3_64bits_withSeed(at + CHUNK_CHECK, total - CHUNK_CHECK, writer->size),
              CHUNK_CHECK);
    if (write_all(writer->fd, writer->chunk, total) < 0)
        return sheaf_fail_system(writer->ctx, errno, "cannot write %s", writer->path);
    *last = writer->size;
    writer->size += total;
    writer->dirty = true;
    return 0;
}

int output_sync(struct output_writer *writer)
{
    if (!atomic_exchange(&writer->dirty, false))
        return 0;
    if (fdatasync(writer->fd) < 0 ||
        (!writer->name_synced && sync_directory(writer->directory) < 0))
        return -1;
    writer->name_synced = true;
    return 0;
}

int output_writer_close(struct output_writer *writer)
{
    if (!writer)
        return 0;
    int result = writer->fd >= 0 && close(writer->fd) < 0
                     ? sheaf_fail_system(writer->ctx, errno, "cannot write %s", writer->path)
                     : 0;
    sheaf_close(writer->codec);
    free(writer->chunk);
    free(writer->directory);
    free(writer->path);
    free(writer);
    return result;
}

/* Writing a stored file. */
#include "core/base/stream.h"
#include "core/host/host.h"
#include "core/kinds/serializer/serializer.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/store/container.h"
#include "engine/rundir/store/stored.h"
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sheaf/codec.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

struct block_sink {
    struct sheaf_ctx *ctx, *codec;
    const char *path;
    int fd;
    int64_t size;
    uint64_t checksum;
    char *block, *framed; /* `framed` has room for a frame and `bound` bytes */
    size_t used, bound;
};

static int fail_to_write(const struct block_sink *sink)
{
    return sheaf_fail_system(sink->ctx, errno, "cannot write %s", sink->path);
}

static int put(struct block_sink *sink, const void *bytes, size_t length)
{
    sink->size += (int64_t)length;
    return write_all(sink->fd, bytes, length) < 0 ? fail_to_write(sink) : 0;
}

static int put_header(struct block_sink *sink, const struct stored_type *type,
                      const char *serializer)
{
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    sheaf_text_printf(&line, CONTAINER_MAGIC " %d %s %u %s %s %u ", CONTAINER_VERSION, type->name,
                      type->version, serializer, sheaf_name(sink->codec),
                      sheaf_codec_wire_type(sink->codec));
    sink->checksum = XXH3_64bits(line.data, line.length);
    sheaf_text_printf(&line, CHECKSUM_FORMAT "\n", sink->checksum);
    return sheaf_text_get(sink->ctx, &line) ? put(sink, line.data, line.length) : -1;
}

static int put_block(struct block_sink *sink)
{
    char *body = sink->framed + FRAME_LENGTH;
    ssize_t packed = sheaf_compress(sink->codec, sink->block, sink->used, body, sink->bound);
    if (packed < 0)
        return -1;
    size_t length = MIN((size_t)packed, sink->used);
    if (length == sink->used)
        memcpy(body, sink->block, length);
    memcpy(sink->framed, frame_for(&sink->checksum, body, length, sink->used).line, FRAME_LENGTH);
    sink->used = 0;
    return put(sink, sink->framed, FRAME_LENGTH + length);
}

static int gather(void *state, const void *bytes, size_t length)
{
    struct block_sink *sink = state;
    for (size_t done = 0, part; done < length; done += part) {
        part = MIN(length - done, BLOCK_SIZE - sink->used);
        memcpy(sink->block + sink->used, (const char *)bytes + done, part);
        if ((sink->used += part) == BLOCK_SIZE && put_block(sink) < 0)
            return -1;
    }
    return 0;
}

static int put_end(void *state, bool keep)
{
    struct block_sink *sink = state;
    if (keep && sink->used && put_block(sink) < 0)
        return -1;
    return keep ? put(sink, frame_for(&sink->checksum, "", 0, 0).line, FRAME_LENGTH) : 0;
}

static int put_content(struct block_sink *sink, const struct stored_type *type,
                       stored_write_fn *write, const void *data)
{
    struct sheaf_ctx *serializer = sheaf_open_configured(sink->ctx, SHEAF_KIND_SERIALIZER, NULL);
    struct sheaf_output *out = NULL;
    if (!serializer || put_header(sink, type, sheaf_name(serializer)) < 0 ||
        !(out = output_new(sink->ctx, (struct sink){gather, put_end, sink}))) {
        sheaf_close(serializer);
        return -1;
    }
    struct sheaf_writer *writer = writer_new(serializer, out);
    int result = writer ? write(writer, data) : -1;
    if (sheaf_writer_close(writer) == 0 && result == 0)
        return sheaf_output_close(out);
    sheaf_output_discard(out);
    return -1;
}

/* Errors of a network file system may first show at the sync or the close. */
static int put_in_place(struct block_sink *sink, const char *temporary)
{
    if (fsync(sink->fd) < 0)
        return fail_to_write(sink);
    int closed = close(sink->fd);
    sink->fd = -1;
    return closed < 0 || rename(temporary, sink->path) < 0 ? fail_to_write(sink) : 0;
}

int64_t stored_write(struct sheaf_ctx *ctx, const char *path, const struct stored_type *type,
                     stored_write_fn *write, const void *data)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *codec = sheaf_open_configured(ctx, SHEAF_KIND_CODEC, NULL);
    if (!codec)
        return -1;
    size_t bound = MAX(sheaf_codec_bound(codec, BLOCK_SIZE), BLOCK_SIZE);
    SHEAF_AUTOFREE char *buffers = sheaf_alloc(ctx, BLOCK_SIZE + FRAME_LENGTH + bound, 1);
    SHEAF_AUTOFREE char *temporary = sheaf_asprintf(ctx, "%s.%08" PRIx32 STORED_TEMPORARY_SUFFIX,
                                                    path, (uint32_t)unique_number());
    if (!buffers || !temporary)
        return -1;
    struct block_sink sink = {.ctx = ctx,
                              .codec = codec,
                              .path = path,
                              .block = buffers,
                              .framed = buffers + BLOCK_SIZE,
                              .bound = bound};
    if ((sink.fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0)
        return fail_to_write(&sink);
    if (put_content(&sink, type, write, data) < 0 || put_in_place(&sink, temporary) < 0) {
        close_fd(&sink.fd);
        unlink(temporary);
        return -1;
    }
    return sync_directory(dirname(temporary)) < 0 ? fail_to_write(&sink) : sink.size;
}

/* Writing a stored file. */
#include "core/base/stream.h"
#include "core/base/system.h"
#include "core/kinds/checkpoint/container.h"
#include "core/kinds/checkpoint/stored.h"
#include "core/kinds/serializer/serializer.h"
#include <errno.h>
#include <fcntl.h>
#include <sheaf/codec.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static int fail_to_write(const struct stored_file *file, int error)
{
    return sheaf_fail_system(file->ctx, error, "cannot write %s", file->path);
}

static int put(struct stored_file *file, const void *bytes, size_t length)
{
    file->checkpoint.size += length;
    return write_all(file->fd, bytes, length) < 0 ? fail_to_write(file, errno) : 0;
}

static int put_header(struct stored_file *file, const char *serializer)
{
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    sheaf_text_printf(&line, CONTAINER_MAGIC " %d %s %u %s %s %u ", CONTAINER_VERSION, file->type,
                      file->checkpoint.version, serializer, sheaf_name(file->codec),
                      sheaf_codec_wire_type(file->codec));
    file->checksum = XXH3_64bits(line.data, line.length);
    sheaf_text_printf(&line, CHECKSUM_FORMAT "\n", file->checksum);
    return sheaf_text_get(file->ctx, &line) ? put(file, line.data, line.length) : -1;
}

static int put_block(struct stored_file *file)
{
    ssize_t packed = sheaf_compress(file->codec, file->block, file->length, file->packed,
                                    sheaf_codec_bound(file->codec, BLOCK_SIZE));
    if (packed < 0)
        return -1;
    size_t length = MIN((size_t)packed, file->length);
    const char *body = length < file->length ? file->packed : file->block;
    struct frame frame = frame_for(&file->checksum, body, length, file->length);
    file->length = 0;
    return put(file, frame.line, FRAME_LENGTH) < 0 ? -1 : put(file, body, length);
}

static int gather(void *state, const void *bytes, size_t length)
{
    struct stored_file *file = state;
    for (size_t done = 0, part; done < length; done += part) {
        part = MIN(length - done, BLOCK_SIZE - file->length);
        memcpy(file->block + file->length, (const char *)bytes + done, part);
        if ((file->length += part) == BLOCK_SIZE && put_block(file) < 0)
            return -1;
    }
    return 0;
}

int stored_create(struct stored_file *file)
{
    struct sheaf_ctx *ctx = file->ctx;
    if (!(file->codec = sheaf_open_configured(ctx, SHEAF_KIND_CODEC, NULL)) ||
        !(file->packed = sheaf_alloc(ctx, sheaf_codec_bound(file->codec, BLOCK_SIZE), 1)) ||
        !(file->out = output_new(ctx, (struct sink){gather, NULL, file})) ||
        !(file->temporary =
              sheaf_asprintf(ctx, "%s.%08" PRIx32 ".tmp", file->path, (uint32_t)unique_number())))
        return -1;
    if ((file->fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0)
        return fail_to_write(file, errno);
    struct sheaf_ctx *serializer = sheaf_open_configured(ctx, SHEAF_KIND_SERIALIZER, NULL);
    if (serializer && put_header(file, sheaf_name(serializer)) == 0)
        return (file->checkpoint.writer = writer_new(serializer, file->out)) ? 0 : -1;
    sheaf_close(serializer);
    return -1;
}

int stored_finish(struct stored_file *file)
{
    int written = sheaf_writer_close(file->checkpoint.writer);
    file->checkpoint.writer = NULL;
    if (written < 0 || (file->length && put_block(file) < 0) ||
        put(file, frame_for(&file->checksum, "", 0, 0).line, FRAME_LENGTH) < 0)
        return -1;
    /* Errors of a network file system may first show at the sync or the close. */
    int error = fsync(file->fd) < 0 ? errno : 0;
    if (close(file->fd) < 0 && !error)
        error = errno;
    file->fd = -1;
    if (!error && lstat(file->path, &(struct stat){0}) == 0)
        error = EEXIST;
    if (!error && rename(file->temporary, file->path) == 0)
        return sync_directory(file->directory) < 0 ? fail_to_write(file, errno) : 0;
    fail_to_write(file, error ? error : errno);
    unlink(file->temporary);
    return -1;
}

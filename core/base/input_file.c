/* A file or pipe as a source, unpacked if it is gzip. */
#include "core/base/context.h"
#include "core/base/input.h"
#include "core/base/system.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

/* A small file that unpacks to gigabytes is refused long before the limit on size. */
enum { MOST_RATIO = 200, ANY_RATIO_UP_TO = 128 << 20 };

struct file {
    struct sheaf_ctx *ctx;
    const char *name;
    int fd;
    struct patience patience;
};

static int await_bytes(struct file *file)
{
    struct pollfd watched[] = {{file->fd, POLLIN, 0}, {file->patience.interrupt, POLLIN, 0}};
    double seconds = file->patience.seconds;
    int milliseconds = seconds == 0 ? -1 : (int)fmin(ceil(seconds * 1000), INT_MAX);
    if (TEMP_FAILURE_RETRY(poll(watched, 2, milliseconds)) == 0)
        return sheaf_fail_at(file->ctx, file->name, 0, "nothing arrived for %s",
                             sheaf_show_duration(seconds).text);
    return watched[1].revents ? sheaf_fail_at(file->ctx, file->name, 0, "reading was stopped") : 0;
}

static ssize_t read_fd(void *state, void *buffer, size_t size)
{
    struct file *file = state;
    if (await_bytes(file) < 0)
        return -1;
    ssize_t got = TEMP_FAILURE_RETRY(read(file->fd, buffer, size));
    if (got < 0 && errno == EISDIR)
        return sheaf_fail_at(file->ctx, file->name, 0, "is a directory, not a file");
    return got < 0 ? sheaf_fail_system(file->ctx, errno, "cannot read %s", file->name) : got;
}

struct unpacker {
    struct file file;
    struct sheaf_input *raw;
    enum { UNSEEN, PLAIN, IN_MEMBER, BETWEEN_MEMBERS } state;
    z_stream zlib;
    uint64_t unpacked;
};

static ssize_t read_gzip(struct unpacker *self, void *buffer, size_t size)
{
    struct sheaf_ctx *ctx = self->file.ctx;
    z_stream *zlib = &self->zlib;
    zlib->next_out = buffer;
    zlib->avail_out = size < INT_MAX ? (uInt)size : INT_MAX;
    while (zlib->next_out == buffer) {
        const char *bytes;
        ssize_t held = sheaf_input_peek(self->raw, 1, &bytes);
        if (held < 0 || (held == 0 && self->state == BETWEEN_MEMBERS))
            return held;
        zlib->next_in = (const Bytef *)bytes;
        zlib->avail_in = (uInt)held;
        int result = inflate(zlib, Z_NO_FLUSH);
        sheaf_input_skip(self->raw, (size_t)held - zlib->avail_in);
        if (result == Z_MEM_ERROR)
            return sheaf_fail_memory(ctx);
        if (result != Z_OK && result != Z_STREAM_END)
            return sheaf_fail_at(ctx, self->file.name, 0, "the gzip data is %s",
                                 held ? "damaged" : "truncated");
        self->state = result == Z_OK ? IN_MEMBER : BETWEEN_MEMBERS;
        if (result == Z_STREAM_END)
            inflateReset(zlib);
    }
    ssize_t got = zlib->next_out - (Bytef *)buffer;
    if ((self->unpacked += (uint64_t)got) > SHEAF_MAX_UNPACKED)
        return sheaf_fail_at(ctx, self->file.name, 0, "unpacks to more than the limit of %s",
                             sheaf_show_size((double)SHEAF_MAX_UNPACKED).text);
    if (self->unpacked > ANY_RATIO_UP_TO + MOST_RATIO * sheaf_input_offset(self->raw))
        return sheaf_fail_at(ctx, self->file.name, 0,
                             "unpacks to more than the limit of %d times its size; unpack it first",
                             MOST_RATIO);
    return got;
}

/* The first bytes are looked at only now, so that a time-out covers them too. */
static ssize_t read_unpacked(void *state, void *buffer, size_t size)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16 };
    struct unpacker *self = state;
    const char *bytes;
    ssize_t held = sheaf_input_peek(self->raw, self->state == UNSEEN ? 2 : 0, &bytes);
    if (held < 0)
        return -1;
    if (self->state == UNSEEN) {
        self->state = held >= 2 && memcmp(bytes, "\x1F\x8B", 2) == 0 ? IN_MEMBER : PLAIN;
        if (self->state == IN_MEMBER && inflateInit2(&self->zlib, GZIP_WINDOW) != Z_OK)
            return sheaf_fail_memory(self->file.ctx);
    }
    if (self->state != PLAIN)
        return read_gzip(self, buffer, size);
    if (held > 0 || self->raw->ended)
        return sheaf_input_read(self->raw, buffer, size < (size_t)held ? size : (size_t)held);
    return read_fd(&self->file, buffer, size);
}

static void close_unpacker(void *state)
{
    struct unpacker *self = state;
    inflateEnd(&self->zlib);
    sheaf_input_close(self->raw);
    close_fd(&self->file.fd);
    free(self);
}

struct sheaf_input *sheaf_input_open(struct sheaf_ctx *ctx, const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "stdin" : path;
    struct unpacker *self = sheaf_alloc(ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    self->file = (struct file){.ctx = ctx, .patience.interrupt = -1};
    self->file.fd =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (self->file.fd < 0)
        sheaf_fail_at(ctx, name, 0, "cannot open: %s", strerror(errno));
    else
        self->raw = input_new(ctx, name, (struct source){read_fd, NULL, &self->file});
    if (!self->raw) {
        close_unpacker(self);
        return NULL;
    }
    self->file.name = self->raw->name;
    struct sheaf_input *in =
        input_new(ctx, name, (struct source){read_unpacked, close_unpacker, self});
    if (in)
        in->patience = &self->file.patience;
    return in;
}

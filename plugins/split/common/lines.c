/* Feeding parts of files as whole lines.
 *
 * Hadoop's rule gives every line to exactly one part: a part has the lines that begin after its
 * start and no later than its end, and the part at 0 has the first line too. A line ends at LF,
 * CRLF or CR. So only the two edges are read here; the kernel moves what lies between. */
#include "gzip.h"
#include "parts.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

enum { WINDOW = 16 << 10, GZIP_BUFFER = 64 << 10 };

struct feeding {
    struct sheaf_ctx *ctx;
    struct sheaf_feed *feed;
    bool is_exact; /* the parts begin at lines already */
    bool header_sent;
    bool line_open; /* the last byte sent did not end a line */

    /* The present file. */
    const char *path;
    int fd;
    int64_t size;
};

static bool ends_line(int byte)
{
    return byte == '\n' || byte == '\r';
}

static ssize_t read_at(struct feeding *f, char *bytes, size_t size, int64_t offset)
{
    ssize_t got = TEMP_FAILURE_RETRY(pread(f->fd, bytes, size, offset));
    return got < 0 ? sheaf_fail_system(f->ctx, errno, "cannot read %s", f->path) : got;
}

/* Where the first line after `offset` begins. If no line ends before `limit`, the size of the file,
 * so that the parts inside one huge line do not each read the rest of it. */
static int64_t next_line(struct feeding *f, int64_t offset, int64_t limit)
{
    char window[WINDOW + 1]; /* with the byte that may turn a CR into CRLF */
    for (; offset < limit; offset += WINDOW) {
        ssize_t got = read_at(f, window, sizeof window, offset);
        if (got <= 0)
            return got < 0 ? -1 : f->size;
        for (ssize_t i = 0; i < got && i < WINDOW; i++)
            if (ends_line(window[i]))
                return offset + i + 1 + (window[i] == '\r' && i + 1 < got && window[i + 1] == '\n');
    }
    return f->size;
}

/* Keeps the last line of one file from running into the first of the next. */
static int close_line(struct feeding *f)
{
    bool was_open = f->line_open;
    f->line_open = false;
    return was_open ? sheaf_feed_bytes(f->feed, "\n", 1) : 0;
}

static int send_lines(struct feeding *f, int64_t from, int64_t to)
{
    if (from >= to)
        return 0;
    char last = '\n';
    if (close_line(f) < 0 || (to == f->size && read_at(f, &last, 1, to - 1) < 0))
        return -1;
    f->line_open = !ends_line(last);
    return sheaf_feed_file(f->feed, f->fd, &(struct sheaf_extent){f->path, from, to - from});
}

/* Sends the header unless the task has one, and returns where it ends. */
static int64_t pass_header(struct feeding *f)
{
    int64_t end = 0;
    for (uint32_t left = sheaf_feed_header_lines(f->feed); left > 0 && end < f->size; left--)
        if ((end = next_line(f, end, f->size)) < 0)
            return -1;
    if (!f->header_sent && send_lines(f, 0, end) < 0)
        return -1;
    f->header_sent |= end > 0;
    return end;
}

static int feed_plain(struct feeding *f, const struct sheaf_extent *part)
{
    int64_t end = part->start + part->length;
    int64_t body = pass_header(f);
    if (f->is_exact)
        return body < 0 ? -1 : send_lines(f, part->start > body ? part->start : body, end);
    int64_t from = part->start == 0 ? 0 : next_line(f, part->start, end);
    if (body < 0 || from < 0)
        return -1;
    if (from > end)
        return 0;
    int64_t to = next_line(f, end, f->size);
    return to < 0 ? -1 : send_lines(f, from > body ? from : body, to);
}

static void skip_gzip_header(gzFile file, uint32_t lines)
{
    for (int byte; lines > 0 && (byte = gzgetc(file)) >= 0;) {
        lines -= ends_line(byte);
        if (byte == '\r' && (byte = gzgetc(file)) != '\n' && byte >= 0)
            gzungetc(byte, file);
    }
}

static int send_unpacked(struct feeding *f, gzFile file)
{
    SHEAF_AUTOFREE char *buffer = sheaf_alloc(f->ctx, GZIP_BUFFER, 1);
    if (!buffer)
        return -1;
    gzbuffer(file, GZIP_BUFFER);
    if (f->header_sent)
        skip_gzip_header(file, sheaf_feed_header_lines(f->feed));
    int got = gzread(file, buffer, GZIP_BUFFER);
    if (got > 0 && close_line(f) < 0)
        return -1;
    for (; got > 0; got = gzread(file, buffer, GZIP_BUFFER)) {
        if (sheaf_feed_bytes(f->feed, buffer, (size_t)got) < 0)
            return -1;
        f->line_open = !ends_line(buffer[got - 1]);
        f->header_sent = true;
    }
    int error;
    gzerror(file, &error);
    if (error == Z_ERRNO || error == Z_MEM_ERROR)
        return sheaf_fail_system(f->ctx, errno, "cannot read %s", f->path);
    return error == Z_OK ? 0
                         : sheaf_fail(f->ctx, "%s: the gzip data is damaged or cut short", f->path);
}

/* Gzip data has no edges to seek to, so the part at 0 has all its lines. */
static int feed_gzip(struct feeding *f, const struct sheaf_extent *part)
{
    if (part->start > 0)
        return 0;
    gzFile file = gzdopen(f->fd, "rb");
    if (!file)
        return sheaf_fail_system(f->ctx, ENOMEM, "cannot read %s", f->path);
    f->fd = -1; /* closed with `file` */
    int result = send_unpacked(f, file);
    gzclose(file);
    return result;
}

static int feed_open_file(struct feeding *f, const struct sheaf_extent *part)
{
    struct stat status;
    if (fstat(f->fd, &status) < 0)
        return sheaf_fail_system(f->ctx, errno, "cannot read %s", f->path);
    if (!S_ISREG(status.st_mode))
        return sheaf_fail(f->ctx, "%s is not a regular file", f->path);
    f->size = status.st_size;
    if (part->length > f->size - part->start)
        return sheaf_fail(f->ctx, "%s has %lld bytes, so it ends before its split does", f->path,
                          (long long)f->size);
    return is_gzip(f->fd) ? feed_gzip(f, part) : feed_plain(f, part);
}

static int feed_parts(struct feeding f, const struct parts *parts)
{
    struct sheaf_ctx *ctx = f.ctx;
    for (const struct sheaf_extent *part = parts->at; part < parts->at + parts->count; part++) {
        if (!(f.path = sheaf_local_path(part->path)))
            return sheaf_fail(ctx,
                              "%s is not a local file, so it cannot be fed to the task; "
                              "with feed=no the command reads {path} itself",
                              part->path);
        /* Not blocking, in case the path now names a FIFO. */
        if ((f.fd = open(f.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
            return sheaf_fail_system(ctx, errno, "cannot open %s", f.path);
        int result = feed_open_file(&f, part);
        if (f.fd >= 0)
            close(f.fd);
        if (result < 0)
            return -1;
    }
    return 0;
}

int parts_feed(struct sheaf_ctx *ctx, const void *data, struct sheaf_feed *feed)
{
    return feed_parts((struct feeding){.ctx = ctx, .feed = feed}, data);
}

int parts_feed_exactly(struct sheaf_ctx *ctx, const void *data, struct sheaf_feed *feed)
{
    return feed_parts((struct feeding){.ctx = ctx, .feed = feed, .is_exact = true}, data);
}

/* Feeding a split to its task. */
#include "core/base/system.h"
#include "core/host/host.h"
#include "core/kinds/split/split.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>

/* Four times the usual size spares most wake-ups, and 256 such pipes fit in a user's quota. */
enum { PIPE_SIZE = 256 << 10, LARGEST_TRANSFER = 1 << 30 };

struct sheaf_feed {
    struct sheaf_ctx *ctx;
    int fd;
    uint32_t header_lines;
    bool abandoned; /* the task has stopped reading */
};

static int changed(struct sheaf_ctx *ctx, const char *path)
{
    return sheaf_fail(ctx, "%s has changed since the plan was made; run again to plan anew", path);
}

static int stop(struct sheaf_feed *feed, const char *what)
{
    if (errno != EPIPE)
        return sheaf_fail_system(feed->ctx, errno, "cannot feed %s", what);
    feed->abandoned = true;
    return -1;
}

int sheaf_feed_bytes(struct sheaf_feed *feed, const void *bytes, size_t length)
{
    return write_all(feed->fd, bytes, length) < 0 ? stop(feed, "the task") : 0;
}

int sheaf_feed_file(struct sheaf_feed *feed, int fd, const struct sheaf_extent *extent)
{
    off_t offset = extent->start;
    for (int64_t left = extent->length; left > 0;) {
        size_t wanted = left < LARGEST_TRANSFER ? (size_t)left : LARGEST_TRANSFER;
        ssize_t sent = sendfile(feed->fd, fd, &offset, wanted);
        if (sent > 0)
            left -= sent;
        else if (sent == 0)
            return extent->length == SHEAF_TO_THE_END ? 0 : changed(feed->ctx, extent->path);
        else if (errno != EINTR)
            return stop(feed, extent->path);
    }
    return 0;
}

uint32_t sheaf_feed_header_lines(const struct sheaf_feed *feed)
{
    return feed->header_lines;
}

struct checking {
    struct sheaf_ctx *ctx;
    const struct sheaf_split *split;
    size_t next;
};

static int check_stamp(void *listener, const struct sheaf_extent *extent)
{
    struct checking *checking = listener;
    const struct sheaf_split *split = checking->split;
    stamp_t planned =
        checking->next < split->stamp_count ? split->stamps[checking->next] : NO_STAMP;
    checking->next++;
    if (planned == NO_STAMP)
        return 0;
    stamp_t now = stamp_of(extent->path);
    if (now == NO_STAMP)
        return sheaf_fail(checking->ctx, "%s was there when the plan was made, but is not here now",
                          extent->path);
    return now == planned ? 0 : changed(checking->ctx, extent->path);
}

static int check_unchanged(struct sheaf_ctx *ctx, const struct sheaf_split *split)
{
    struct checking checking = {.ctx = ctx, .split = split};
    return split->stamps ? sheaf_split_extents(ctx, split, check_stamp, &checking) : 0;
}

static bool has_input(const struct sheaf_split *split)
{
    return split->fed && split->type->ops->feed;
}

bool split_feeds(const struct sheaf_split *split)
{
    return has_input(split) || split->stamps;
}

int split_feed(struct sheaf_ctx *ctx, const struct sheaf_split *split, int fd)
{
    if (check_unchanged(ctx, split) < 0)
        return -1;
    if (!has_input(split))
        return 0;
    (void)fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE); /* a small pipe is only slower */
    struct sheaf_ctx call = split_type_context(split->type, ctx);
    struct sheaf_feed feed = {.ctx = ctx, .fd = fd, .header_lines = split->header_lines};
    int result = split->type->ops->feed(&call, split->data, &feed);
    if (!feed.abandoned && plugin_result(&call, result) < 0)
        return -1;
    return check_unchanged(ctx, split);
}

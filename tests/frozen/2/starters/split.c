/* A format makes splits of this type with sheaf_split_new(types, "mine", &extent, 1, NULL), and
 * gives each to a task with sheaf_task_set_split(). */
#include <sheaf/serializer.h>
#include <sheaf/split.h>
#include <string.h>

struct piece {
    int64_t start, length;
    char path[];
};

static struct piece *piece_new(struct sheaf_ctx *ctx, const char *path)
{
    size_t size = strlen(path) + 1;
    struct piece *piece = sheaf_alloc(ctx, 1, sizeof *piece + size);
    if (piece)
        memcpy(piece->path, path, size);
    return piece;
}

static void *create(struct sheaf_ctx *ctx, const struct sheaf_extent *extents, size_t count,
                    const char *const *arguments)
{
    (void)arguments;
    if (count != 1) {
        sheaf_fail(ctx, "a split of type mine covers one extent, not %zu", count);
        return NULL;
    }
    struct piece *piece = piece_new(ctx, extents->path);
    if (piece) {
        piece->start = extents->start;
        piece->length = extents->length;
    }
    return piece;
}

/* The host checks the writer and the reader afterwards. */
static int write_piece(struct sheaf_ctx *ctx, const void *data, struct sheaf_writer *writer)
{
    (void)ctx;
    const struct piece *piece = data;
    sheaf_write_string(writer, "path", piece->path);
    sheaf_write_integer(writer, "start", piece->start);
    sheaf_write_integer(writer, "length", piece->length);
    return 0;
}

static void *read_piece(struct sheaf_ctx *ctx, struct sheaf_reader *reader)
{
    struct piece *piece = piece_new(ctx, sheaf_read_string(reader, "path"));
    if (piece) {
        piece->start = sheaf_read_integer(reader, "start");
        piece->length = sheaf_read_integer(reader, "length");
    }
    return piece;
}

static int name_extents(struct sheaf_ctx *ctx, const void *data, sheaf_extent_fn *hear,
                        void *listener)
{
    (void)ctx;
    const struct piece *piece = data;
    return hear(listener, &(struct sheaf_extent){piece->path, piece->start, piece->length});
}

/* The task gets the path on its standard input. sheaf_feed_file() would send the bytes. */
static int feed_path(struct sheaf_ctx *ctx, const void *data, struct sheaf_feed *feed)
{
    (void)ctx;
    const struct piece *piece = data;
    if (sheaf_feed_bytes(feed, piece->path, strlen(piece->path)) < 0)
        return -1;
    return sheaf_feed_bytes(feed, "\n", 1);
}

static const struct sheaf_split_type ops = {.read = read_piece,
                                            .write = write_piece,
                                            .release = free,
                                            .extents = name_extents,
                                            .create = create,
                                            .feed = feed_path};
SHEAF_SPLIT(ops, .name = "mine", .summary = "Part of a file, whose path the task is fed");

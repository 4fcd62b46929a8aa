/* A parfor task with the partitions that it reads: iteration i reads DIR/((i - 1) / BLEN + 1).
 * As in SystemML, the task's input is its own line, and the partitions only say where it runs. */
#include "common/parfor_task.h"
#include <sheaf/serializer.h>
#include <sheaf/split.h>

struct colocated {
    char *line, *directory;
    int32_t block_length;
    struct parfor_task task;
};

static void release(void *data)
{
    struct colocated *split = data;
    free(split->line);
    free(split->directory);
    free(split->task.numbers);
    free(split);
}

static void *colocated_new(struct sheaf_ctx *ctx, const char *line, const char *directory,
                           int64_t block_length)
{
    if (block_length < 1 || block_length > INT32_MAX) {
        sheaf_fail(ctx, "a partition's block length must be from 1 to %d", INT32_MAX);
        return NULL;
    }
    struct colocated *split = sheaf_alloc(ctx, 1, sizeof *split);
    if (!split)
        return NULL;
    split->block_length = (int32_t)block_length;
    if ((split->line = sheaf_strdup(ctx, line)) &&
        (split->directory = sheaf_strdup(ctx, directory)) &&
        parfor_task_parse(ctx, &split->task, line) == 0)
        return split;
    release(split);
    return NULL;
}

/* The arguments are the line, the directory and the block length. */
static void *create(struct sheaf_ctx *ctx, const struct sheaf_extent *extents, size_t count,
                    const char *const *arguments)
{
    (void)extents;
    int64_t block_length;
    if (count == 0 && arguments[0] && arguments[1] && arguments[2] &&
        sheaf_parse_integer(arguments[2], &block_length))
        return colocated_new(ctx, arguments[0], arguments[1], block_length);
    sheaf_fail(ctx,
               "a split of type \"colocated\" is made of a task line, a directory and a number");
    return NULL;
}

static void *read_split(struct sheaf_ctx *ctx, struct sheaf_reader *reader)
{
    SHEAF_AUTOFREE char *line = sheaf_strdup(ctx, sheaf_read_string(reader, "task"));
    SHEAF_AUTOFREE char *directory = sheaf_strdup(ctx, sheaf_read_string(reader, "dir"));
    int32_t block_length = sheaf_read_int32(reader, "blen");
    if (!line || !directory || !sheaf_reader_ok(reader))
        return NULL;
    return colocated_new(ctx, line, directory, block_length);
}

static int write_split(struct sheaf_ctx *ctx, const void *data, struct sheaf_writer *writer)
{
    (void)ctx;
    const struct colocated *split = data;
    sheaf_write_string(writer, "task", split->line);
    sheaf_write_string(writer, "dir", split->directory);
    sheaf_write_int32(writer, "blen", split->block_length);
    return 0;
}

/* A set names a file for every iteration, and a range for its two ends only. */
static int extents(struct sheaf_ctx *ctx, const void *data, sheaf_extent_fn *hear, void *listener)
{
    const struct colocated *split = data;
    size_t count = split->task.is_range ? RANGE_TO + 1 : split->task.count;
    SHEAF_AUTOTEXT struct sheaf_text path = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t partition = ((int64_t)split->task.numbers[i] - 1) / split->block_length + 1;
        sheaf_text_clear(&path);
        sheaf_text_printf(&path, "%s/%s", split->directory, sheaf_show_integer(partition).text);
        if (!sheaf_text_get(ctx, &path) ||
            hear(listener, &(struct sheaf_extent){path.data, 0, SHEAF_TO_THE_END}) < 0)
            return -1;
    }
    return 0;
}

static void identify(const void *data, struct sheaf_text *text)
{
    const struct colocated *split = data;
    sheaf_text_printf(text, "%s\n%d", split->line, split->block_length);
}

static int feed_line(struct sheaf_ctx *ctx, const void *data, struct sheaf_feed *feed)
{
    const struct colocated *split = data;
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    sheaf_text_printf(&line, "%s\n", split->line);
    return sheaf_text_get(ctx, &line) ? sheaf_feed_bytes(feed, line.data, line.length) : -1;
}

static const struct sheaf_split_type ops = {.read = read_split,
                                            .write = write_split,
                                            .release = release,
                                            .extents = extents,
                                            .create = create,
                                            .feed = feed_line,
                                            .identify = identify};
SHEAF_SPLIT(ops, .name = "colocated", .summary = "A parfor task and the partitions that it reads");

/* A task for each split of some files, cut where Hadoop's FileInputFormat cuts them. */
#include "../../split/common/gzip.h"
#include "../../split/common/split_task.h"
#include "listing.h"
#include "records.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sheaf/format.h>

/* The last split of a file may be this much larger than the others. */
#define SLOP 1.1

struct cutter {
    struct sheaf_ctx *ctx;
    struct sheaf_workflow *flow;
    struct sheaf_split_types *types;
    int64_t size;
    bool combine, fed, has_header, has_warned;
    enum record record;
    struct sheaf_text id;

    /* The parts of the split in the making. */
    struct sheaf_extent *parts;
    size_t count, capacity;
    int64_t length;
};

/* The task's id is Hadoop's name for its first part. */
static int end_split(struct cutter *c)
{
    if (c->count == 0)
        return 0;
    sheaf_text_clear(&c->id);
    sheaf_text_add_printable(&c->id, c->parts->path, strlen(c->parts->path));
    sheaf_text_printf(&c->id, ":%" PRId64 "+%" PRId64 "%s", c->parts->start, c->parts->length,
                      c->count > 1 ? "..." : "");
    if (!sheaf_text_get(c->ctx, &c->id))
        return -1;
    const char *type = c->count > 1 ? "combine" : "file";
    if (c->record != RECORD_LINE)
        type = "records";
    struct sheaf_split *split = sheaf_split_new(c->types, type, c->parts, c->count, NULL);
    c->count = 0;
    c->length = 0;
    return split_task_add(c->ctx, c->flow, c->id.data, split);
}

static int add_part(struct cutter *c, struct sheaf_extent part, bool alone)
{
    if ((alone || part.length > c->size - c->length) && end_split(c) < 0)
        return -1;
    if (SHEAF_RESERVE(c->ctx, c->parts, c->capacity, c->count + 1) < 0)
        return -1;
    c->parts[c->count++] = part;
    c->length += part.length;
    return alone ? end_split(c) : 0;
}

static bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, suffix) == 0;
}

/* Compressed in a way that the task must undo for itself. */
static bool is_opaque(const char *path)
{
    static const char *const suffixes[] = {"bz2", "deflate", "lz4", "lzo", "snappy", "xz", "zst"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(suffixes); i++)
        if (has_suffix(path, suffixes[i]))
            return true;
    return false;
}

static bool is_utf16(int fd)
{
    char mark[2];
    return pread(fd, mark, sizeof mark, 0) == sizeof mark &&
           (memcmp(mark, "\xff\xfe", sizeof mark) == 0 ||
            memcmp(mark, "\xfe\xff", sizeof mark) == 0);
}

/* 1 if the file's bytes are its lines, 0 if it must stay whole. `by_lines` says that feeding will
 * look for line ends in it. */
static int can_be_cut(struct sheaf_ctx *ctx, const char *path, bool by_lines)
{
    int fd = open(sheaf_local_path(path), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return sheaf_fail(ctx, "%s: %s", path, strerror(errno));
    bool whole = is_gzip(fd) || has_suffix(path, "gz") || is_opaque(path);
    bool unreadable = by_lines && !whole && is_utf16(fd);
    close(fd);
    if (unreadable)
        return sheaf_fail(ctx,
                          "%s is UTF-16, which a cut at a line end would garble; convert it with "
                          "iconv -f UTF-16 -t UTF-8",
                          path);
    return !whole;
}

static bool is_too_long(const struct cutter *c, int64_t length)
{
    return (double)length / (double)c->size > SLOP;
}

static int check_records(struct cutter *c, const char *path, FILE *stream)
{
    static const char *const names[] = {[RECORD_FASTQ] = "fastq", [RECORD_FASTA] = "fasta"};
    enum record found = record_kind(stream);
    if (c->record != RECORD_LINE && found != c->record && !c->has_header)
        return sheaf_fail(c->ctx, "%s does not begin with a %s record%s", path, names[c->record],
                          c->record == RECORD_FASTQ ? " of four lines" : "");
    if (c->record != RECORD_LINE || found == RECORD_LINE || c->has_warned ||
        sheaf_option_given(c->ctx, "record"))
        return 0;
    c->has_warned = true;
    sheaf_warn(c->ctx, "%s is cut at lines, and so within its records; add record=%s", path,
               names[found]);
    return 0;
}

/* Adds all of a file's parts but the last, and returns where that starts. */
static int64_t add_cuts(struct cutter *c, const struct listed_file *file, FILE *stream, bool alone)
{
    int64_t start = 0;
    for (int64_t end; is_too_long(c, file->size - start); start = end) {
        end = c->record == RECORD_LINE ? start + c->size
                                       : record_after(stream, c->record, start + c->size);
        if (end < 0)
            break;
        if (add_part(c, (struct sheaf_extent){file->path, start, end - start}, alone) < 0)
            return -1;
    }
    return ferror(stream) ? sheaf_fail_system(c->ctx, EIO, "cannot read %s", file->path) : start;
}

static int64_t cut_long_file(struct cutter *c, const struct listed_file *file, bool alone)
{
    FILE *stream = fopen(sheaf_local_path(file->path), "re");
    if (!stream)
        return sheaf_fail_system(c->ctx, errno, "cannot read %s", file->path);
    int64_t start =
        check_records(c, file->path, stream) < 0 ? -1 : add_cuts(c, file, stream, alone);
    fclose(stream);
    return start;
}

static int cut_file(struct cutter *c, const struct listed_file *file)
{
    bool by_lines = c->fed && (c->combine || c->has_header || is_too_long(c, file->size));
    int cuttable = can_be_cut(c->ctx, file->path, by_lines);
    if (cuttable < 0)
        return -1;
    if (cuttable && file->size / c->size > SHEAF_MAX_TASKS - sheaf_task_count(c->flow))
        return sheaf_fail(c->ctx, "%s: splits of %s would make more than %s tasks", file->path,
                          sheaf_show_size((double)c->size).text,
                          sheaf_show_count(SHEAF_MAX_TASKS).text);
    bool alone = !c->combine || is_opaque(file->path);
    int64_t start = cuttable && is_too_long(c, file->size) ? cut_long_file(c, file, alone) : 0;
    if (start < 0)
        return -1;
    return add_part(c, (struct sheaf_extent){file->path, start, file->size - start}, alone);
}

static int64_t split_size(struct sheaf_ctx *ctx, const struct listing *listing)
{
    int64_t size = sheaf_option_integer(ctx, "size"), wanted = sheaf_option_integer(ctx, "num");
    int64_t least = sheaf_option_integer(ctx, "min_size"), total = 0;
    for (size_t i = 0; i < listing->count; i++)
        if (__builtin_add_overflow(total, listing->files[i].size, &total))
            total = INT64_MAX;
    if (wanted > 0 && total / wanted < size)
        size = total / wanted;
    return size > least ? size : least;
}

static int cut_all(struct cutter *c, const struct listing *listing)
{
    c->size = split_size(c->ctx, listing);
    if (!(c->types = sheaf_split_types_new(c->ctx)))
        return -1;
    for (size_t i = 0; i < listing->count; i++)
        if (cut_file(c, &listing->files[i]) < 0)
            return -1;
    if (end_split(c) < 0)
        return -1;
    /* The host watches each file from when it first got a split; this covers the time before. */
    for (size_t i = 0; i < listing->count; i++)
        if (listing_check_unchanged(c->ctx, &listing->files[i]) < 0)
            return -1;
    return 0;
}

static int read_argument(struct sheaf_ctx *ctx, const char *argument, struct sheaf_workflow *flow)
{
    struct listing listing = {0};
    struct cutter cutter = {.ctx = ctx,
                            .flow = flow,
                            .combine = sheaf_option_bool(ctx, "combine"),
                            .fed = sheaf_option_bool(ctx, "feed"),
                            .record = (enum record)sheaf_option_integer(ctx, "record"),
                            .has_header = sheaf_option_integer(ctx, "header") > 0};
    int result = listing_make(ctx, &listing, argument, sheaf_option_bool(ctx, "recursive"));
    if (result == 0)
        result = cut_all(&cutter, &listing);
    sheaf_split_types_free(cutter.types);
    sheaf_text_free(&cutter.id);
    free(cutter.parts);
    listing_free(&listing);
    return result;
}

static int check_options(struct sheaf_ctx *ctx)
{
    if (sheaf_option_integer(ctx, "size") == 0)
        return sheaf_option_fail(ctx, "size", "it must be at least 1");
    if (sheaf_option_integer(ctx, "min_size") == 0)
        return sheaf_option_fail(ctx, "min_size", "it must be at least 1");
    return 0;
}

static const struct sheaf_option options[] = {
    {"size", SHEAF_SIZE, "128M", "Bytes in a split; a file's last may be a tenth larger"},
    {"num", SHEAF_COUNT, NULL, "Cut smaller if that gives about this many splits in all"},
    {"min_size", SHEAF_SIZE, "1", "Cut no smaller than this, whatever size and num say"},
    {"record", SHEAF_CHOICE, "line|fastq|fasta", "What no cut may fall within"},
    {"combine", SHEAF_BOOL, "no", "Gather small files into one split, up to its size"},
    {"recursive", SHEAF_BOOL, "no", "Take the files of subdirectories too"},
    SPLIT_TASK_OPTIONS,
    {0},
};
static const struct sheaf_format ops = {.read_argument = read_argument};
SHEAF_FORMAT(ops, .name = "splits",
             .summary = "Files or directories, cut into splits of whole lines", .options = options,
             .open = check_options);

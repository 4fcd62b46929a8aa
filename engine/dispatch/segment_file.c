#include "engine/dispatch/segment_file.h"
#include "engine/rundir/shared_fs.h"
#include <errno.h>
#include <sheaf/codec.h>
#include <sheaf/stream.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>

#define NAME "segments"

/* The serializer and the codec are those of the campaign's own settings. */
struct segment_file {
    struct campaign *campaign;
    struct job_table *table;
    int fd;
    struct sheaf_ctx *codec, *serializer;
    struct segment loaded;
    size_t loaded_row; /* if it has a workflow */
};

void segment_file_close(struct segment_file *file)
{
    if (!file)
        return;
    segment_free(&file->loaded);
    sheaf_close(file->codec);
    sheaf_close(file->serializer);
    close_fd(&file->fd);
    free(file);
}

static int fail_on_file(const struct campaign *campaign, const char *verb)
{
    return sheaf_fail_system(campaign->ctx, errno, "cannot %s %s/" NAME, verb, campaign->path);
}

/* Takes `fd`, or reports why there is none. */
static struct segment_file *file_new(struct campaign *campaign, struct job_table *table, int fd)
{
    struct sheaf_ctx *ctx = campaign->ctx;
    if (fd < 0) {
        fail_on_file(campaign, "open");
        return NULL;
    }
    struct segment_file *file = sheaf_alloc(ctx, 1, sizeof *file);
    if (!file) {
        close(fd);
        return NULL;
    }
    *file = (struct segment_file){.campaign = campaign, .table = table, .fd = fd};
    if ((file->codec = sheaf_open_configured(ctx, SHEAF_KIND_CODEC, NULL)) &&
        (file->serializer = sheaf_open_configured(ctx, SHEAF_KIND_SERIALIZER, NULL)))
        return file;
    segment_file_close(file);
    return NULL;
}

static int encode(struct sheaf_ctx *ctx, const struct segment *segment, struct sheaf_text *bytes)
{
    struct sheaf_output *out = sheaf_output_memory(ctx, bytes);
    struct sheaf_writer *writer = out ? sheaf_writer_open(ctx, NULL, out) : NULL;
    int result = writer ? segment_store(ctx, writer, segment) : -1;
    if (sheaf_writer_close(writer) == 0 && result == 0)
        return sheaf_output_close(out);
    sheaf_output_discard(out);
    return -1;
}

static int append(struct segment_file *file, const struct segment *segment, struct segment_row *row)
{
    struct sheaf_ctx *ctx = file->campaign->ctx;
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    if (encode(ctx, segment, &bytes) < 0)
        return -1;
    size_t room = sheaf_codec_bound(file->codec, bytes.length);
    SHEAF_AUTOFREE char *packed = sheaf_alloc(ctx, room, 1);
    ssize_t size =
        packed ? sheaf_compress(file->codec, bytes.data, bytes.length, packed, room) : -1;
    if (size < 0)
        return -1;
    row->packed_size = (uint64_t)size;
    row->size = bytes.length;
    row->checksum = XXH3_64bits(packed, (size_t)size);
    return write_all(file->fd, packed, (size_t)size) < 0 ? fail_on_file(file->campaign, "write")
                                                         : 0;
}

static int fill(struct segment_file *file, const struct run *run)
{
    struct sheaf_ctx *ctx = file->campaign->ctx;
    struct job_table *table = file->table;
    struct segmenter segmenter = {.run = run};
    table->plan_id = run->plan_id;
    int more = 1;
    for (uint64_t offset = 0; more > 0;) {
        struct segment segment = {0};
        struct segment_row row = {.first = segmenter.next, .offset = offset};
        more = segment_cut(ctx, &segmenter, &segment);
        if (more > 0 && (append(file, &segment, &row) < 0 ||
                         SHEAF_RESERVE(ctx, table->segments, table->segment_capacity,
                                       table->segment_count + 1) < 0))
            more = -1;
        if (more > 0)
            table->segments[table->segment_count++] = row;
        offset += row.packed_size;
        segment_free(&segment);
    }
    free(segmenter.position);
    return more;
}

int campaign_store_plan(struct campaign *campaign, const struct run *run, struct job_table *table)
{
    struct segment_file *file = file_new(
        campaign, table, openat(campaign->fd, NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    int result = file ? fill(file, run) : -1;
    if (result == 0 && fsync(file->fd) < 0)
        result = fail_on_file(campaign, "write");
    segment_file_close(file);
    return result < 0 ? -1 : job_table_write(campaign, table);
}

static int open_scratch(void)
{
    FILE *scratch = tmpfile();
    if (!scratch)
        return -1;
    int fd = fcntl(fileno(scratch), F_DUPFD_CLOEXEC, 0);
    fclose(scratch);
    return fd;
}

struct segment_file *segment_file_open(struct campaign *campaign, struct job_table *table,
                                       const struct run *run)
{
    struct segment_file *file =
        file_new(campaign, table, run ? open_scratch() : fresh_open(campaign->fd, NAME));
    if (!file || !run || fill(file, run) == 0)
        return file;
    segment_file_close(file);
    return NULL;
}

static int fail_as_damaged(const struct campaign *campaign)
{
    return sheaf_fail_system(campaign->ctx, 0,
                             "%s/" NAME " is damaged; cancel the run, and run it again",
                             campaign->path);
}

static int decode(struct segment_file *file, const char *bytes, size_t size)
{
    struct sheaf_ctx *ctx = file->campaign->ctx;
    struct sheaf_input *in = sheaf_input_memory(ctx, NAME, bytes, size);
    struct sheaf_reader *reader =
        in ? sheaf_reader_open(ctx, sheaf_name(file->serializer), in) : NULL;
    int result = reader ? segment_load(ctx, reader, &file->loaded) : -1;
    if (reader && sheaf_reader_close(reader) < 0)
        result = -1;
    sheaf_input_close(in);
    if (result < 0)
        segment_free(&file->loaded);
    return result;
}

static int load(struct segment_file *file, size_t index)
{
    struct sheaf_ctx *ctx = file->campaign->ctx;
    if (file->loaded.flow && file->loaded_row == index)
        return 0;
    segment_free(&file->loaded);
    file->loaded_row = index;
    const struct segment_row *row = &file->table->segments[index];
    SHEAF_AUTOFREE char *packed = sheaf_alloc(ctx, row->packed_size, 1);
    SHEAF_AUTOFREE char *bytes = sheaf_alloc(ctx, row->size, 1);
    if (!packed || !bytes)
        return -1;
    ssize_t got = read_at(file->fd, packed, row->packed_size, row->offset);
    if (got < 0)
        return fail_on_file(file->campaign, "read");
    if (XXH3_64bits(packed, (size_t)got) != row->checksum)
        return fail_as_damaged(file->campaign);
    if (sheaf_decompress(file->codec, packed, row->packed_size, bytes, row->size) < 0)
        return -1;
    return decode(file, bytes, row->size);
}

int piece_read(struct segment_file *file, uint32_t job, uint32_t offset, struct piece *piece)
{
    const struct job_table *table = file->table;
    uint32_t position = table->jobs[job].first + offset;
    size_t low = 0;
    for (size_t high = table->segment_count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(table->segments[middle].first <= position ? &low : &high) = middle;
    }
    if (table->segment_count == 0)
        return fail_as_damaged(file->campaign);
    if (load(file, low) < 0)
        return -1;
    uint32_t first = position - table->segments[low].first, count = file->loaded.flow->count;
    if (first >= count)
        return fail_as_damaged(file->campaign);
    *piece =
        (struct piece){&file->loaded, first, MIN(count - first, table->jobs[job].tasks - offset)};
    return 0;
}

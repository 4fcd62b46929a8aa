#include "engine/rundir/output_file.h"
#include "engine/rundir/bytes.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <xxhash.h>

bool is_output_file(const char *path)
{
    return file_begins_with(path, OUTPUT_MAGIC) || file_begins_with(path, COMPACT_MAGIC);
}

/* Stale if another host has put a compact file in its place. */
static ssize_t read_some(const struct output_file *file, void *bytes, size_t length, uint64_t at)
{
    ssize_t got = at >> 48 ? 0 : read_at(file->fd, bytes, length, at);
    if (got < 0 && errno != ESTALE)
        return sheaf_fail_system(file->ctx, errno, "cannot read %s", file->path);
    return got < 0 ? 0 : got;
}

static int read_whole(const struct output_file *file, void *bytes, size_t length, uint64_t at)
{
    ssize_t got = read_some(file, bytes, length, at);
    return got < 0 ? -1 : (size_t)got == length;
}

static int read_file_header(struct output_file *file)
{
    char header[OUTPUT_HEADER_SIZE + 1] = "";
    const char *codec = header + strlen(OUTPUT_MAGIC);
    int found = read_whole(file, header, OUTPUT_HEADER_SIZE, 0);
    if (found <= 0)
        return found;
    snprintf(file->codec, sizeof file->codec, "%.*s", (int)strcspn(codec, "\n"), codec);
    if (strncmp(header, COMPACT_MAGIC, strlen(COMPACT_MAGIC)) != 0)
        return strncmp(header, OUTPUT_MAGIC, strlen(OUTPUT_MAGIC)) == 0 && strchr(codec, '\n');
    const unsigned char *at = (unsigned char *)header + COMPACT_FIELDS;
    file->extents = take_field(&at, 8);
    file->dropped = take_field(&at, 8);
    return strchr(codec, '\n') && file->extents <= file->size / EXTENT_SIZE;
}

int output_file_open(struct output_file *file, const struct run *run, uint32_t runner)
{
    output_file_close(file);
    *file = (struct output_file){.ctx = run->ctx, .fd = -1};
    if (!(file->path =
              run_path(run, "%s" OUTPUTS "/%s", run->runners[runner].is_added ? ADDED "/" : "",
                       run->runners[runner].name)))
        return -1;
    struct stat status;
    if ((file->fd = fresh_open(AT_FDCWD, file->path)) < 0 && errno == ENOENT)
        return 0;
    if (file->fd < 0 || fstat(file->fd, &status) < 0)
        return sheaf_fail_system(run->ctx, errno, "cannot read %s", file->path);
    file->size = (uint64_t)status.st_size;
    return read_file_header(file);
}

void output_file_close(struct output_file *file)
{
    if (file->path)
        close_fd(&file->fd);
    free(file->path);
    file->path = NULL;
}

static int find_extent(struct output_file *file, uint64_t offset)
{
    struct extent best = {.end = UINT64_MAX};
    for (uint64_t low = 0, high = file->extents; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        unsigned char bytes[EXTENT_SIZE];
        int found =
            read_whole(file, bytes, sizeof bytes, OUTPUT_HEADER_SIZE + middle * EXTENT_SIZE);
        if (found <= 0)
            return found;
        const unsigned char *at = bytes;
        uint64_t start = take_field(&at, 8);
        if (start > offset) {
            best.end = start;
            high = middle;
        } else {
            best.offset = start;
            best.position = take_field(&at, 8);
            low = middle + 1;
        }
    }
    file->recent = best;
    return 1;
}

static bool decode_chunk(const unsigned char *header, struct chunk *chunk)
{
    const unsigned char *at = header + CHUNK_CHECK;
    chunk->previous = take_field(&at, CHUNK_PREVIOUS);
    chunk->stream = (int)take_field(&at, CHUNK_STREAM);
    chunk->size = take_field(&at, CHUNK_LENGTH);
    chunk->stored = take_field(&at, CHUNK_LENGTH);
    return chunk->previous < chunk->offset && (chunk->stream == 1 || chunk->stream == 2) &&
           chunk->size <= OUTPUT_CHUNK && chunk->stored <= chunk->size;
}

int chunk_find(struct output_file *file, uint64_t offset, struct chunk *chunk)
{
    const struct extent *extent = &file->recent;
    int found = offset >= extent->offset && offset < extent->end ? 1 : find_extent(file, offset);
    *chunk = (struct chunk){offset, .position = extent->position + (offset - extent->offset)};
    unsigned char header[CHUNK_HEADER_SIZE];
    if (found > 0)
        found = read_whole(file, header, sizeof header, chunk->position);
    return found <= 0 ? found : decode_chunk(header, chunk);
}

int chunk_load(struct output_file *file, const struct chunk *chunk, unsigned char *bytes)
{
    size_t length = CHUNK_HEADER_SIZE + chunk->stored;
    int found = read_whole(file, bytes, length, chunk->position);
    if (found <= 0)
        return found;
    const unsigned char *at = bytes;
    uint64_t check = take_field(&at, CHUNK_CHECK);
    return check == (uint32_t)XXH3_64bits_withSeed(at, length - CHUNK_CHECK, chunk->offset);
}

int chunks_measure(struct output_file *file, uint64_t last, uint64_t *bytes)
{
    for (struct chunk chunk = {.previous = last}; chunk.previous;) {
        int found = chunk_find(file, chunk.previous, &chunk);
        if (found <= 0)
            return found;
        *bytes += CHUNK_HEADER_SIZE + chunk.stored;
    }
    return 1;
}

bool output_may_go_on(const struct run *run, const struct result *result)
{
    return result->output && !run->runners[result->runner].folded &&
           (result->state == SHEAF_RUNNING || result->ending == SHEAF_ENDING_LOST);
}

int chunk_catch_up(struct output_file *file, uint64_t *last)
{
    enum { WINDOW = UNRECORDED_SPAN + CHUNK_HEADER_SIZE };
    SHEAF_AUTOFREE unsigned char *window = sheaf_alloc(file->ctx, WINDOW + LONGEST_CHUNK, 1);
    uint64_t start = *last;
    ssize_t got = !window ? -1 : file->extents ? 0 : read_some(file, window, WINDOW, start);
    if (got < 0)
        return -1;
    struct chunk chunk;
    for (size_t at = 0; at + CHUNK_HEADER_SIZE <= (size_t)got;
         at += CHUNK_HEADER_SIZE + chunk.stored) {
        chunk.offset = chunk.position = start + at;
        if (!decode_chunk(window + at, &chunk))
            break;
        int is_next = chunk.previous == *last ? chunk_load(file, &chunk, window + WINDOW) : 0;
        if (is_next < 0)
            return -1;
        if (is_next)
            *last = chunk.offset;
    }
    return 1;
}

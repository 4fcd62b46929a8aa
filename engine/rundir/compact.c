#include "engine/rundir/compact.h"
#include "engine/rundir/bytes.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#define TEMPORARY ".tmp"

int stretches_add(struct stretches *live, struct output_file *file, uint64_t last)
{
    for (struct chunk chunk = {.previous = last}; chunk.previous;) {
        int found = chunk_find(file, chunk.previous, &chunk);
        if (found <= 0)
            return found;
        if (SHEAF_RESERVE(file->ctx, live->at, live->capacity, live->count + 1) < 0)
            return -1;
        uint64_t length = CHUNK_HEADER_SIZE + chunk.stored;
        live->at[live->count++] = (struct stretch){chunk.offset, chunk.position, length};
    }
    return 1;
}

static int compare_stretches(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void sort_and_join(struct stretches *live)
{
    if (live->count == 0)
        return;
    qsort(live->at, live->count, sizeof *live->at, compare_stretches);
    struct stretch *last = live->at;
    for (const struct stretch *next = last + 1; next < live->at + live->count; next++) {
        if (next->offset == last->offset + last->length)
            last->length += next->length;
        else
            *++last = *next;
    }
    live->count = (size_t)(last - live->at) + 1;
}

static void write_extents(FILE *copy, const struct output_file *file, const struct stretches *live,
                          uint64_t dropped)
{
    unsigned char bytes[OUTPUT_HEADER_SIZE] = "", *at = bytes + COMPACT_FIELDS;
    snprintf((char *)bytes, COMPACT_FIELDS, COMPACT_MAGIC "%.255s\n", file->codec);
    put_field(&at, live->count, 8);
    put_field(&at, dropped, 8);
    fwrite(bytes, sizeof bytes, 1, copy);
    uint64_t position = OUTPUT_HEADER_SIZE + live->count * EXTENT_SIZE;
    for (size_t i = 0; i < live->count; position += live->at[i++].length) {
        at = bytes;
        put_field(&at, live->at[i].offset, 8);
        put_field(&at, position, 8);
        fwrite(bytes, EXTENT_SIZE, 1, copy);
    }
}

static bool copy_stretch(FILE *copy, const struct output_file *file, const struct stretch *stretch)
{
    char bytes[OUTPUT_CHUNK];
    for (uint64_t done = 0; done < stretch->length; done += sizeof bytes) {
        size_t length = MIN(sizeof bytes, stretch->length - done);
        if (read_at(file->fd, bytes, length, stretch->position + done) != (ssize_t)length ||
            fwrite(bytes, length, 1, copy) != 1)
            return false;
    }
    return true;
}

int compact_by_copying(struct output_file *file, struct stretches *live, uint64_t dropped)
{
    SHEAF_AUTOFREE char *temporary =
        sheaf_asprintf(file->ctx, "%s.%016" PRIx64 TEMPORARY, file->path, unique_number());
    FILE *copy = temporary ? fopen(temporary, "wxe") : NULL;
    if (!copy)
        return sheaf_fail_system(file->ctx, errno, "cannot compact %s", file->path);
    sort_and_join(live);
    write_extents(copy, file, live, dropped);
    bool copied = true;
    for (size_t i = 0; copied && i < live->count; i++)
        copied = copy_stretch(copy, file, &live->at[i]);
    copied = copied && fflush(copy) == 0 && !ferror(copy) && fdatasync(fileno(copy)) == 0;
    if (fclose(copy) == 0 && copied && rename(temporary, file->path) == 0)
        return 1;
    sheaf_fail_system(file->ctx, errno, "cannot compact %s", file->path);
    unlink(temporary);
    return -1;
}

int compact_in_place(struct output_file *file, struct stretches *live)
{
    AUTOCLOSE_FD int fd = open(file->path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    uint64_t end = OUTPUT_HEADER_SIZE + file->extents * EXTENT_SIZE;
    sort_and_join(live);
    for (const struct stretch *next = live->at; fd >= 0 && next < live->at + live->count; next++) {
        if (next->position > end)
            fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)end,
                      (off_t)(next->position - end));
        end = MAX(end, next->position + next->length);
    }
    if (fd < 0 || (end < file->size && ftruncate(fd, (off_t)end) < 0))
        return sheaf_fail_system(file->ctx, errno, "cannot shorten %s", file->path);
    return 1;
}

bool is_compacting_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return starts_with_runner_name(name) && dot && strcmp(dot, TEMPORARY) == 0;
}

/* Reading and appending records. */
#include "engine/added/pack.h"
#include "engine/rundir/bytes.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { MOST_LOOKS = 100, LOOK_PAUSE = SHEAF_SECOND / 20 };

int pages_open(struct sheaf_ctx *ctx, struct pages *pages, const char *path)
{
    *pages = (struct pages){.ctx = ctx, .path = sheaf_strdup(ctx, path), .page_is_single = true};
    struct stat status;
    if ((pages->fd = fresh_open(AT_FDCWD, path)) < 0 && (errno == ENOENT || errno == ENOTDIR))
        return pages->path ? 0 : -1;
    if (pages->fd < 0 || fstat(pages->fd, &status) < 0)
        return sheaf_fail_system(ctx, errno, "cannot read %s", path);
    pages->user = status.st_uid;
    return pages->path ? S_ISDIR(status.st_mode) : -1;
}

static void close_pack(struct pages *pages)
{
    if (pages->pack)
        fclose(pages->pack);
    pages->pack = NULL;
}

static void drop_draft(struct pages *pages)
{
    if (pages->has_draft)
        unlinkat(pages->fd, temporary_name(pages->draft_mark).text, 0);
    pages->has_draft = false;
}

void pages_close(struct pages *pages)
{
    drop_draft(pages);
    close_pack(pages);
    close_fd(&pages->fd);
    sheaf_text_free(&pages->singles);
    sheaf_text_free(&pages->record);
    sheaf_text_free(&pages->draft);
    free(pages->path);
}

int pages_fail_damaged(const struct pages *pages, uint64_t record)
{
    return sheaf_fail_system(pages->ctx, 0,
                             "%s is damaged at record %" PRIu64 "; --fresh starts the run over",
                             pages->path, record);
}

int pages_open_file(const struct pages *pages, const char *name, bool is_sure)
{
    int fd = is_sure ? fresh_open(pages->fd, name)
                     : openat(pages->fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 && (errno == ENOENT || errno == ESTALE))
        return -1;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0) {
        if (errno != ESTALE)
            sheaf_fail_system(pages->ctx, errno, "cannot read %s/%s", pages->path, name);
    } else if (status.st_uid != pages->user) {
        sheaf_fail_system(pages->ctx, 0, "%s/%s was written by another user", pages->path, name);
    } else {
        return fd;
    }
    close_fd(&fd);
    return -1;
}

struct sheaf_shown temporary_name(uint64_t mark)
{
    struct sheaf_shown name;
    snprintf(name.text, sizeof name.text, "new-%016" PRIx64, mark);
    return name;
}

int pages_create_file(const struct pages *pages, uint64_t mark)
{
    return openat(pages->fd, temporary_name(mark).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  0600);
}

/* Reading. */

struct header {
    uint64_t length, mark, checksum;
};

static struct header header_at(const void *bytes)
{
    const unsigned char *at = bytes;
    struct header header;
    header.length = take_field(&at, 8);
    header.mark = take_field(&at, 8);
    header.checksum = take_field(&at, 8);
    return header;
}

/* Appends the single records that follow, up to the end of the page. */
static int gather_singles(struct pages *pages)
{
    struct sheaf_text *singles = &pages->singles;
    uint64_t number = pages->next;
    do {
        AUTOCLOSE_FD int fd =
            pages_open_file(pages, sheaf_show_integer((int64_t)number).text, true);
        size_t start = singles->length;
        if (fd < 0)
            break;
        if (read_rest(fd, singles) < 0) {
            singles->length = start;
            return errno == ESTALE ? 0
                                   : sheaf_fail_system(pages->ctx, errno, "cannot read %s/%" PRIu64,
                                                       pages->path, number);
        }
        size_t size = singles->length - start;
        if (size < RECORD_HEADER_SIZE ||
            header_at(singles->data + start).length != size - RECORD_HEADER_SIZE)
            return pages_fail_damaged(pages, number);
    } while (++number % PAGE_RECORDS != 0);
    return sheaf_fault(pages->ctx) ? -1 : 0;
}

/* Returns 1, or 0 if the pack has been removed under it, on another host. */
static int read_from_pack(struct pages *pages, uint64_t number)
{
    char buffer[1 << 14];
    sheaf_text_clear(&pages->record);
    for (uint64_t left = RECORD_HEADER_SIZE; left > 0 && !pages->record.failed;) {
        size_t wanted = MIN(left, sizeof buffer);
        if (fread(buffer, 1, wanted, pages->pack) < wanted)
            return ferror(pages->pack) && errno == ESTALE ? 0 : pages_fail_damaged(pages, number);
        left = pages->record.length == 0 ? header_at(buffer).length : left - wanted;
        sheaf_text_add_bytes(&pages->record, buffer, wanted);
    }
    return sheaf_text_get(pages->ctx, &pages->record) ? 1 : -1;
}

/* Finds where the next records are, if there are any. */
static int find_source(struct pages *pages)
{
    if (pages->next % PAGE_RECORDS == 0) {
        sheaf_text_clear(&pages->singles);
        pages->singles_read = 0;
        pages->page_is_single = true;
    }
    if (gather_singles(pages) < 0)
        return -1;
    struct pack pack;
    int found = pack_find(pages, pages->next, pages->singles.length > pages->singles_read, &pack);
    if (found <= 0)
        return found;
    pages->singles.length = pages->singles_read;
    pages->page_is_single = false;
    pages->pack = pack.file;
    pages->pack_end = pack.end;
    for (uint64_t number = pack.first; found > 0 && number < pages->next; number++)
        found = read_from_pack(pages, number);
    if (found == 0)
        close_pack(pages);
    return found < 0 ? -1 : 0;
}

/* Returns as pages_read() does. */
static int next_stored(struct pages *pages, const char **stored)
{
    for (;;) {
        if (!pages->pack && pages->singles_read == pages->singles.length && find_source(pages) < 0)
            return -1;
        if (!pages->pack)
            break;
        int found = read_from_pack(pages, pages->next);
        if (found == 0 || pages->next + 1 == pages->pack_end)
            close_pack(pages);
        *stored = pages->record.data;
        if (found != 0)
            return found;
    }
    if (pages->singles_read == pages->singles.length)
        return 0;
    *stored = pages->singles.data + pages->singles_read;
    pages->singles_read += RECORD_HEADER_SIZE + header_at(*stored).length;
    return 1;
}

static int read_marked(struct pages *pages, struct bytes *record, uint64_t *mark)
{
    const char *stored = NULL;
    int found = next_stored(pages, &stored);
    if (found <= 0)
        return found;
    struct header header = header_at(stored);
    *record = (struct bytes){stored + RECORD_HEADER_SIZE, header.length};
    *mark = header.mark;
    if (XXH3_64bits_withSeed(record->at, record->length, header.mark) != header.checksum)
        return pages_fail_damaged(pages, pages->next);
    pages->next++;
    return 1;
}

int pages_read(struct pages *pages, struct bytes *record)
{
    uint64_t mark;
    return read_marked(pages, record, &mark);
}

/* Appending. */

static int write_draft(struct pages *pages, struct bytes offered)
{
    drop_draft(pages);
    if (bytes_keep(pages->ctx, &pages->draft, offered) < 0)
        return -1;
    unsigned char header[RECORD_HEADER_SIZE], *at = header;
    pages->draft_mark = unique_number();
    put_field(&at, offered.length, 8);
    put_field(&at, pages->draft_mark, 8);
    put_field(&at, XXH3_64bits_withSeed(offered.at, offered.length, pages->draft_mark), 8);
    AUTOCLOSE_FD int fd = pages_create_file(pages, pages->draft_mark);
    pages->has_draft = fd >= 0;
    if (fd < 0 || write_all(fd, header, sizeof header) < 0 ||
        write_all(fd, offered.at, offered.length) < 0 || fdatasync(fd) < 0) {
        sheaf_fail_system(pages->ctx, errno, "cannot write to %s", pages->path);
        drop_draft(pages);
        return -1;
    }
    return 0;
}

/* NFS may report a link that it has made as having been there, so the mark has the last word. */
int pages_append(struct pages *pages, struct bytes offered, struct bytes *record)
{
    if ((!pages->has_draft || !bytes_equal(bytes_of(&pages->draft), offered)) &&
        write_draft(pages, offered) < 0)
        return -1;
    struct sheaf_shown name = sheaf_show_integer((int64_t)pages->next);
    for (int looks = 0; looks < MOST_LOOKS; looks++, usleep(LOOK_PAUSE)) {
        bool linked =
            linkat(pages->fd, temporary_name(pages->draft_mark).text, pages->fd, name.text, 0) == 0;
        if (!linked && errno != EEXIST)
            return sheaf_fail_system(pages->ctx, errno, "cannot make a hard link in %s",
                                     pages->path);
        uint64_t mark = 0;
        int found = read_marked(pages, record, &mark);
        if (found < 0)
            return -1;
        if (found == 0)
            continue;
        if (mark == pages->draft_mark) {
            drop_draft(pages);
            return 1;
        }
        if (linked)
            unlinkat(pages->fd, name.text, 0);
        return 0;
    }
    return sheaf_fail_system(pages->ctx, 0, "%s/%s exists, but cannot be seen", pages->path,
                             name.text);
}

int pages_sync(struct pages *pages)
{
    return sync_directory(pages->path) < 0
               ? sheaf_fail_system(pages->ctx, errno, "cannot sync %s", pages->path)
               : 0;
}

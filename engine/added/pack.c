/* A pack is named FIRST-END after the records that it holds. It has a header, the tally, the ids of
 * the tasks that those records add, and the records. */
#include "engine/added/pack.h"
#include "core/base/context.h"
#include "engine/rundir/bytes.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    PARTS = 8, /* of each pack above a page */
    LARGEST = PAGE_RECORDS * PARTS * PARTS * PARTS * PARTS,
    HEADER_SIZE = 24, /* the sizes of the tally and the ids, and the tally's checksum */
    ID_ROW_SIZE = 12, /* a hash of the id, and the task */
};

static struct sheaf_shown pack_name(uint64_t first, uint64_t end)
{
    struct sheaf_shown name;
    snprintf(name.text, sizeof name.text, "%" PRIu64 "-%" PRIu64, first, end);
    return name;
}

/* Returns 1 with the file at its first record, or 0 if it has been removed on another host. */
static int read_header(const struct pages *pages, int fd, struct pack *pack)
{
    unsigned char header[HEADER_SIZE];
    const unsigned char *at = header;
    struct stat status;
    ssize_t got = fstat(fd, &status) < 0 ? -1 : read_at(fd, header, sizeof header, 0);
    if (got < HEADER_SIZE)
        return got < 0 && errno == ESTALE ? 0 : pages_fail_damaged(pages, pack->first);
    pack->tally_size = take_field(&at, 8);
    pack->ids_size = take_field(&at, 8);
    if (MAX(pack->tally_size, pack->ids_size) > (uint64_t)status.st_size)
        return pages_fail_damaged(pages, pack->first);
    if (lseek(fd, (off_t)(HEADER_SIZE + pack->tally_size + pack->ids_size), SEEK_SET) < 0 ||
        !(pack->file = fdopen(fd, "r")))
        return sheaf_fail_system(pages->ctx, errno, "cannot read %s", pages->path);
    return 1;
}

/* Returns as pack_find() does. */
static int pack_open(const struct pages *pages, uint64_t first, uint64_t end, bool is_sure,
                     struct pack *pack)
{
    *pack = (struct pack){.first = first, .end = end};
    int fd = pages_open_file(pages, pack_name(first, end).text, is_sure);
    if (fd < 0)
        return sheaf_fault(pages->ctx) ? -1 : 0;
    int found = read_header(pages, fd, pack);
    if (!pack->file)
        close(fd);
    return found;
}

/* The smallest first, since it is removed only when a larger one is there. */
int pack_find(const struct pages *pages, uint64_t record, bool is_sure, struct pack *pack)
{
    int found = 0;
    for (uint64_t size = PAGE_RECORDS; found == 0 && size <= LARGEST; size *= PARTS) {
        uint64_t first = record - record % size;
        found = pack_open(pages, first, first + size, is_sure, pack);
    }
    return found;
}

/* Appends bytes of the pack to `text`, or else writes them to `fd`. Returns whether all were there.
 */
static bool copy_part(const struct pack *pack, uint64_t offset, uint64_t length,
                      struct sheaf_text *text, int fd)
{
    char buffer[1 << 16];
    while (length > 0) {
        ssize_t got = read_at(fileno(pack->file), buffer, MIN(length, sizeof buffer), offset);
        if (got <= 0 || (!text && write_all(fd, buffer, (size_t)got) < 0))
            return false;
        if (text)
            sheaf_text_add_bytes(text, buffer, (size_t)got);
        offset += (uint64_t)got;
        length -= (uint64_t)got;
    }
    return !text || !text->failed;
}

static bool read_tally(const struct pack *pack, struct sheaf_text *tally)
{
    unsigned char checksum[8];
    const unsigned char *at = checksum;
    sheaf_text_clear(tally);
    return read_at(fileno(pack->file), checksum, 8, HEADER_SIZE - 8) == 8 &&
           copy_part(pack, HEADER_SIZE, pack->tally_size, tally, -1) &&
           XXH3_64bits(tally->data, tally->length) == take_field(&at, 8);
}

static bool read_ids(const struct pack *pack, struct sheaf_text *ids)
{
    return copy_part(pack, HEADER_SIZE + pack->tally_size, pack->ids_size, ids, -1);
}

/* Folding. */

void add_id_row(struct sheaf_text *ids, const char *id, uint32_t task)
{
    unsigned char row[ID_ROW_SIZE], *at = row;
    put_field(&at, XXH3_64bits(id, strlen(id)), 8);
    put_field(&at, task, 4);
    sheaf_text_add_bytes(ids, row, sizeof row);
}

static bool copy_records(const struct pack *part, int fd)
{
    struct stat status;
    uint64_t start = HEADER_SIZE + part->tally_size + part->ids_size;
    return fstat(fileno(part->file), &status) == 0 && (uint64_t)status.st_size >= start &&
           copy_part(part, start, (uint64_t)status.st_size - start, NULL, fd);
}

/* The records are the page's own, and then those of any `parts`. */
static bool write_pack(const struct pages *pages, const struct page *page, uint64_t end,
                       const struct pack *parts)
{
    if (page->tally.failed || page->ids.failed || page->records.failed)
        return false;
    unsigned char header[HEADER_SIZE], *at = header;
    put_field(&at, page->tally.length, 8);
    put_field(&at, page->ids.length, 8);
    put_field(&at, XXH3_64bits(page->tally.data, page->tally.length), 8);
    uint64_t mark = unique_number();
    int fd = pages_create_file(pages, mark);
    bool is_whole = fd >= 0 && write_all(fd, header, sizeof header) == 0 &&
                    write_all(fd, page->tally.data, page->tally.length) == 0 &&
                    write_all(fd, page->ids.data, page->ids.length) == 0 &&
                    write_all(fd, page->records.data, page->records.length) == 0;
    for (int i = 0; is_whole && parts && i < PARTS; i++)
        is_whole = copy_records(&parts[i], fd);
    is_whole = is_whole && fdatasync(fd) == 0;
    close_fd(&fd);
    is_whole = is_whole && (linkat(pages->fd, temporary_name(mark).text, pages->fd,
                                   pack_name(page->first, end).text, 0) == 0 ||
                            errno == EEXIST);
    unlinkat(pages->fd, temporary_name(mark).text, 0);
    return is_whole && sync_directory(pages->path) == 0;
}

/* Replaces the packs of `size` records that end at `end` with one. */
static bool merge(const struct pages *pages, uint64_t end, uint64_t size)
{
    struct page whole = {.first = end - size * PARTS};
    struct pack parts[PARTS] = {0};
    bool has_all = true;
    for (uint64_t i = 0, first = whole.first; has_all && i < PARTS; i++, first += size)
        has_all = pack_open(pages, first, first + size, true, &parts[i]) > 0 &&
                  read_ids(&parts[i], &whole.ids);
    bool merged = has_all && read_tally(&parts[PARTS - 1], &whole.tally) &&
                  write_pack(pages, &whole, end, parts);
    for (int i = 0; i < PARTS && parts[i].file; i++) {
        fclose(parts[i].file);
        if (merged)
            unlinkat(pages->fd, pack_name(parts[i].first, parts[i].end).text, 0);
    }
    sheaf_text_free(&whole.tally);
    sheaf_text_free(&whole.ids);
    return merged;
}

void pages_fold(struct pages *pages, const struct page *page)
{
    struct isolated quiet;
    struct pages view = {.ctx = context_isolate(&quiet, pages->ctx),
                         .path = pages->path,
                         .fd = pages->fd,
                         .user = pages->user};
    uint64_t end = page->first + PAGE_RECORDS;
    struct pack pack;
    int found = pack_find(&view, page->first, true, &pack);
    if (found > 0)
        fclose(pack.file);
    if (found != 0 || !write_pack(&view, page, end, NULL))
        return;
    for (uint64_t record = page->first; record < end; record++)
        unlinkat(pages->fd, sheaf_show_integer((int64_t)record).text, 0);
    for (uint64_t size = PAGE_RECORDS; size < LARGEST && end % (size * PARTS) == 0; size *= PARTS)
        if (!merge(&view, end, size))
            break;
}

/* Reading past the records. */

int pages_skip(struct pages *pages, struct sheaf_text *tally)
{
    struct sheaf_names *names = list_directory(pages->ctx, pages->path);
    uint64_t latest = 0;
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i), *dash = name + strspn(name, "0123456789");
        if (dash > name && *dash == '-')
            latest = MAX(latest, strtoull(dash + 1, NULL, 10));
    }
    sheaf_names_free(names);
    struct pack pack;
    int found = !names ? -1 : latest > 0 ? pack_find(pages, latest - 1, true, &pack) : 0;
    if (found <= 0)
        return found;
    found = read_tally(&pack, tally);
    fclose(pack.file);
    if (found)
        pages->next = pack.end;
    return found;
}

int pages_find_id(struct pages *pages, uint64_t end, const char *id, uint32_t *task)
{
    uint64_t hash = XXH3_64bits(id, strlen(id));
    SHEAF_AUTOTEXT struct sheaf_text ids = {0};
    *task = SHEAF_NONE;
    for (struct pack pack; end > 0 && *task == SHEAF_NONE; end = pack.first) {
        int found = pack_find(pages, end - 1, true, &pack);
        if (found <= 0)
            return found;
        sheaf_text_clear(&ids);
        found = read_ids(&pack, &ids);
        fclose(pack.file);
        if (!found)
            return 0;
        for (size_t row = 0; row + ID_ROW_SIZE <= ids.length; row += ID_ROW_SIZE) {
            const unsigned char *at = (unsigned char *)ids.data + row;
            if (take_field(&at, 8) == hash)
                *task = (uint32_t)take_field(&at, 4);
        }
    }
    return 1;
}

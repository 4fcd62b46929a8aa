/* Reading a stored file, one checked block at a time. */
#include "core/base/stream.h"
#include "core/base/system.h"
#include "core/host/host.h"
#include "core/kinds/checkpoint/container.h"
#include "core/kinds/checkpoint/stored.h"
#include <errno.h>
#include <fcntl.h>
#include <sheaf/codec.h>
#include <string.h>
#include <sys/param.h>

struct header {
    char line[LONGEST_HEADER + 1];
    const char *serializer, *codec; /* in `line` */
    uint32_t wire_type;
};

static int damage(struct stored_file *file, const char *what)
{
    file->damaged = true;
    return sheaf_fail(file->ctx, "damaged at byte %" PRIu64 ": %s", file->offset, what);
}

static ssize_t get(struct stored_file *file, void *buffer, size_t length, uint64_t offset)
{
    ssize_t got = read_at(file->fd, buffer, length, offset);
    return got < 0 ? sheaf_fail_system(file->ctx, errno, "cannot read %s", file->path) : got;
}

static int get_all(struct stored_file *file, void *buffer, size_t length, uint64_t offset)
{
    ssize_t got = get(file, buffer, length, offset);
    return got < 0 ? -1 : (size_t)got < length ? damage(file, "the file is cut short") : 0;
}

/* Leaves the first line in `line`, less its checksum. */
static int get_header_line(struct stored_file *file, char *line)
{
    ssize_t got = get(file, line, LONGEST_HEADER, 0);
    if (got < 0)
        return -1;
    line[got] = '\0';
    size_t length = strcspn(line, "\n");
    if (!line[length] || length < sizeof CONTAINER_MAGIC + CHECKSUM_DIGITS ||
        memcmp(line, CONTAINER_MAGIC " ", sizeof CONTAINER_MAGIC) != 0)
        return damage(file, "it does not begin as sheaf's files do");
    char checksum[CHECKSUM_DIGITS + 1];
    file->checksum = XXH3_64bits(line, length - CHECKSUM_DIGITS);
    snprintf(checksum, sizeof checksum, CHECKSUM_FORMAT, file->checksum);
    if (memcmp(checksum, line + length - CHECKSUM_DIGITS, CHECKSUM_DIGITS) != 0)
        return damage(file, "the header's checksum is wrong");
    line[length - CHECKSUM_DIGITS] = '\0';
    file->offset = length + 1;
    return 0;
}

static const char *next_word(char **rest)
{
    return *rest ? strsep(rest, " ") : "";
}

/* SHEAF_NONE, which is no version and no wire type, for anything but a number. */
static uint32_t next_number(char **rest)
{
    int64_t number;
    bool valid = sheaf_parse_integer(next_word(rest), &number) && number == (uint32_t)number;
    return valid ? (uint32_t)number : SHEAF_NONE;
}

static int check_version(struct sheaf_ctx *ctx, const char *what, uint32_t version, uint32_t newest)
{
    if (version <= newest)
        return 0;
    return sheaf_fail(ctx,
                      "its %s format is version %u, but sheaf %s reads only up to %u; use a "
                      "newer sheaf",
                      what, version, sheaf_version(), newest);
}

static int get_header(struct stored_file *file, struct header *header)
{
    char *rest = header->line + sizeof CONTAINER_MAGIC;
    if (get_header_line(file, header->line) < 0 ||
        check_version(file->ctx, "container", next_number(&rest), CONTAINER_VERSION) < 0)
        return -1;
    const char *type = next_word(&rest);
    if (strcmp(type, file->type) != 0)
        return sheaf_fail(file->ctx, "it holds \"%s\", not \"%s\"", type, file->type);
    uint32_t newest = file->checkpoint.version;
    file->checkpoint.version = next_number(&rest);
    header->serializer = next_word(&rest);
    header->codec = next_word(&rest);
    header->wire_type = next_number(&rest);
    return check_version(file->ctx, type, file->checkpoint.version, newest);
}

/* Any codec of the file's wire type will do if the one that wrote it is not here. */
static struct sheaf_ctx *open_codec(struct sheaf_ctx *ctx, const struct header *header)
{
    struct sheaf_ctx *codec = sheaf_open_named(ctx, SHEAF_KIND_CODEC, header->codec);
    if (codec || sheaf_fault(ctx) != SHEAF_FAULT_INPUT)
        return codec;
    struct isolated first;
    context_adopt_failure(context_isolate(&first, ctx), ctx);
    codec = sheaf_codec_open_wire(ctx, header->wire_type);
    if (sheaf_fault(ctx) == SHEAF_FAULT_INPUT) {
        sheaf_recover(ctx);
        context_adopt_failure(ctx, &first.ctx);
    }
    return codec;
}

/* Without a codec, only checks it. */
static int get_block(struct stored_file *file)
{
    struct frame frame = {{0}};
    if (get_all(file, frame.line, FRAME_LENGTH, file->offset) < 0)
        return -1;
    /* However these parse, the line is then compared whole with what it should be. */
    char *rest;
    size_t packed = strtoul(frame.line, &rest, 16), length = strtoul(rest, NULL, 16);
    if (packed > length || length > BLOCK_SIZE)
        return damage(file, "a block's length is impossible");
    char *body = packed < length ? file->packed : file->block;
    if (get_all(file, body, packed, file->offset + FRAME_LENGTH) < 0)
        return -1;
    if (strcmp(frame.line, frame_for(&file->checksum, body, packed, length).line) != 0)
        return damage(file, "a block's checksum is wrong");
    file->offset += FRAME_LENGTH + packed;
    file->length = length;
    file->taken = 0;
    file->ended = length == 0;
    bool unpack = file->codec && packed < length;
    return unpack ? sheaf_decompress(file->codec, body, packed, file->block, length) : 0;
}

static ssize_t hand_out(void *state, void *buffer, size_t size)
{
    struct stored_file *file = state;
    if (file->taken == file->length && !file->ended && get_block(file) < 0)
        return -1;
    size = MIN(size, file->length - file->taken);
    memcpy(buffer, file->block + file->taken, size);
    file->taken += size;
    return (ssize_t)size;
}

/* Goes through the whole file, and then back to its first block. */
static int check_file(struct stored_file *file, struct header *header)
{
    /* Not blocking, in case it is a pipe. */
    if ((file->fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0) {
        file->missing = errno == ENOENT;
        return sheaf_fail_system(file->ctx, errno, "cannot read %s", file->path);
    }
    if (!(file->packed = sheaf_alloc(file->ctx, BLOCK_SIZE, 1)) || get_header(file, header) < 0)
        return -1;
    uint64_t offset = file->offset, checksum = file->checksum;
    while (!file->ended)
        if (get_block(file) < 0)
            return -1;
    ssize_t extra = get(file, file->packed, 1, file->offset);
    if (extra != 0)
        return extra < 0 ? -1 : damage(file, "other bytes follow its end");
    file->checkpoint.size = file->offset;
    file->offset = offset;
    file->checksum = checksum;
    file->ended = false;
    return 0;
}

int stored_verify(struct stored_file *file)
{
    return check_file(file, &(struct header){0});
}

int stored_open(struct stored_file *file)
{
    struct sheaf_ctx *ctx = file->ctx;
    struct header header = {0};
    if (check_file(file, &header) == 0 && (file->codec = open_codec(ctx, &header)) &&
        (file->in = input_new(ctx, file->path, (struct source){hand_out, NULL, file})) &&
        (file->checkpoint.reader = sheaf_reader_open(ctx, header.serializer, file->in)))
        return 0;
    return sheaf_fault(ctx) == SHEAF_FAULT_SYSTEM ? -1 : sheaf_fail_within(ctx, "%s", file->path);
}

bool is_stored_file(const char *path, const char *type)
{
    char head[sizeof CONTAINER_MAGIC + LONGEST_TYPE + 8];
    snprintf(head, sizeof head, CONTAINER_MAGIC " %d %s ", CONTAINER_VERSION, type);
    return file_begins_with(path, head);
}

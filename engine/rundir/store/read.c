/* Reading a stored file, one checked block at a time. */
#include "core/base/stream.h"
#include "core/host/host.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/store/container.h"
#include "engine/rundir/store/stored.h"
#include <errno.h>
#include <fcntl.h>
#include <sheaf/codec.h>
#include <string.h>
#include <sys/param.h>

struct block_source {
    struct sheaf_ctx *ctx, *codec;
    const char *path;
    int fd;
    uint64_t offset, checksum;
    char *packed, *unpacked; /* BLOCK_SIZE each */
    const char *unread;
    size_t left;
    bool ended, damaged;
};

struct header {
    char line[LONGEST_HEADER + 1];
    const char *serializer, *codec; /* in `line` */
    uint32_t version, wire_type;
};

static int damage(struct block_source *source, const char *what)
{
    source->damaged = true;
    return sheaf_fail(source->ctx, "damaged at byte %" PRIu64 ": %s", source->offset, what);
}

static ssize_t get(struct block_source *source, void *buffer, size_t length, uint64_t offset)
{
    ssize_t got = read_at(source->fd, buffer, length, offset);
    return got < 0 ? sheaf_fail_system(source->ctx, errno, "cannot read %s", source->path) : got;
}

static int get_all(struct block_source *source, void *buffer, size_t length, uint64_t offset)
{
    ssize_t got = get(source, buffer, length, offset);
    return got < 0 ? -1 : (size_t)got < length ? damage(source, "the file is cut short") : 0;
}

/* Leaves the first line in `line`, less its checksum. */
static int get_header_line(struct block_source *source, char *line)
{
    ssize_t got = get(source, line, LONGEST_HEADER, 0);
    if (got < 0)
        return -1;
    line[got] = '\0';
    size_t length = strcspn(line, "\n");
    if (!line[length] || length < sizeof CONTAINER_MAGIC + CHECKSUM_DIGITS ||
        memcmp(line, CONTAINER_MAGIC " ", sizeof CONTAINER_MAGIC) != 0)
        return damage(source, "it does not begin as sheaf's files do");
    char checksum[CHECKSUM_DIGITS + 1];
    source->checksum = XXH3_64bits(line, length - CHECKSUM_DIGITS);
    snprintf(checksum, sizeof checksum, CHECKSUM_FORMAT, source->checksum);
    if (memcmp(checksum, line + length - CHECKSUM_DIGITS, CHECKSUM_DIGITS) != 0)
        return damage(source, "the header's checksum is wrong");
    line[length - CHECKSUM_DIGITS] = '\0';
    source->offset = length + 1;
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

static int get_header(struct block_source *source, const struct stored_type *type,
                      struct header *header)
{
    char *rest = header->line + sizeof CONTAINER_MAGIC;
    if (get_header_line(source, header->line) < 0 ||
        check_version(source->ctx, "container", next_number(&rest), CONTAINER_VERSION) < 0)
        return -1;
    const char *name = next_word(&rest);
    if (strcmp(name, type->name) != 0)
        return sheaf_fail(source->ctx, "it holds \"%s\", not \"%s\"", name, type->name);
    header->version = next_number(&rest);
    header->serializer = next_word(&rest);
    header->codec = next_word(&rest);
    header->wire_type = next_number(&rest);
    return check_version(source->ctx, type->name, header->version, type->version);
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

static int get_block(struct block_source *source)
{
    struct frame frame = {{0}};
    if (get_all(source, frame.line, FRAME_LENGTH, source->offset) < 0)
        return -1;
    /* However these parse, the line is then compared whole with what it should be. */
    char *rest;
    size_t packed = strtoul(frame.line, &rest, 16), length = strtoul(rest, NULL, 16);
    if (packed > length || length > BLOCK_SIZE)
        return damage(source, "a block's length is impossible");
    if (get_all(source, source->packed, packed, source->offset + FRAME_LENGTH) < 0)
        return -1;
    if (strcmp(frame.line, frame_for(&source->checksum, source->packed, packed, length).line) != 0)
        return damage(source, "a block's checksum is wrong");
    if (packed < length &&
        sheaf_decompress(source->codec, source->packed, packed, source->unpacked, length) < 0)
        return -1;
    source->offset += FRAME_LENGTH + packed;
    source->unread = packed < length ? source->unpacked : source->packed;
    source->left = length;
    source->ended = length == 0;
    return 0;
}

static ssize_t hand_out(void *state, void *buffer, size_t size)
{
    struct block_source *source = state;
    if (!source->left && !source->ended && get_block(source) < 0)
        return -1;
    size = MIN(size, source->left);
    memcpy(buffer, source->unread, size);
    source->unread += size;
    source->left -= size;
    return (ssize_t)size;
}

static int check_rest(struct block_source *source)
{
    while (!source->ended)
        if (get_block(source) < 0)
            return -1;
    ssize_t extra = get(source, source->packed, 1, source->offset);
    return extra > 0 ? damage(source, "other bytes follow its end") : (int)extra;
}

static int get_content(struct block_source *source, const struct header *header,
                       stored_read_fn *read, void *data)
{
    struct sheaf_ctx *ctx = source->ctx;
    SHEAF_AUTOCLOSE struct sheaf_ctx *codec = source->codec = open_codec(ctx, header);
    SHEAF_AUTOFREE char *buffers = sheaf_alloc(ctx, 2, BLOCK_SIZE);
    if (!codec || !buffers)
        return -1;
    source->packed = buffers;
    source->unpacked = buffers + BLOCK_SIZE;
    struct sheaf_input *in = input_new(ctx, source->path, (struct source){hand_out, NULL, source});
    struct sheaf_reader *reader = in ? sheaf_reader_open(ctx, header->serializer, in) : NULL;
    int result = reader ? read(reader, header->version, data) : -1;
    if (sheaf_reader_close(reader) < 0)
        result = -1;
    sheaf_input_close(in);
    return result == 0 ? check_rest(source) : result;
}

bool is_stored_file(const char *path)
{
    return file_begins_with(path, CONTAINER_MAGIC " ");
}

enum stored_result stored_read(struct sheaf_ctx *ctx, const char *path,
                               const struct stored_type *type, stored_read_fn *read, void *data)
{
    /* Not blocking, in case it is a pipe. */
    AUTOCLOSE_FD int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        bool missing = errno == ENOENT;
        sheaf_fail_system(ctx, errno, "cannot read %s", path);
        return missing ? STORED_MISSING : STORED_FAILED;
    }
    struct block_source source = {.ctx = ctx, .path = path, .fd = fd};
    struct header header = {0};
    if (get_header(&source, type, &header) == 0 && get_content(&source, &header, read, data) >= 0)
        return STORED_OK;
    if (sheaf_fault(ctx) == SHEAF_FAULT_SYSTEM)
        return STORED_FAILED;
    /* The reader names the file in the failures that pass through it. */
    if (strncmp(sheaf_error(ctx), path, strlen(path)) != 0 || sheaf_error(ctx)[strlen(path)] != ':')
        sheaf_fail_within(ctx, "%s", path);
    return source.damaged ? STORED_DAMAGED : STORED_REFUSED;
}

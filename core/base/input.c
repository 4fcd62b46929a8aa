/* Buffering a source, and reading it as bytes or as lines. */
#include "core/base/input.h"
#include "core/base/context.h"
#include <string.h>
#include <sys/param.h>

enum { READ_SIZE = 1 << 16, SAMPLE_SIZE = 4096 };

struct sheaf_input *input_new(struct sheaf_ctx *ctx, const char *name, struct source source)
{
    struct sheaf_input *in = sheaf_alloc(ctx, 1, sizeof *in);
    if (!in) {
        if (source.close)
            source.close(source.state);
        return NULL;
    }
    *in = (struct sheaf_input){.ctx = ctx, .name = sheaf_strdup(ctx, name), .source = source};
    if (in->name)
        return in;
    sheaf_input_close(in);
    return NULL;
}

void sheaf_input_close(struct sheaf_input *in)
{
    if (!in)
        return;
    if (in->source.close)
        in->source.close(in->source.state);
    free(in->buffer);
    free(in->name);
    free(in);
}

struct memory_source {
    const char *bytes;
    size_t left;
};

static ssize_t read_memory(void *state, void *buffer, size_t size)
{
    struct memory_source *memory = state;
    size = MIN(size, memory->left);
    if (size) {
        memcpy(buffer, memory->bytes, size);
        memory->bytes += size;
        memory->left -= size;
    }
    return (ssize_t)size;
}

struct sheaf_input *sheaf_input_memory(struct sheaf_ctx *ctx, const char *name, const void *bytes,
                                       size_t length)
{
    struct memory_source *memory = sheaf_alloc(ctx, 1, sizeof *memory);
    if (!memory)
        return NULL;
    *memory = (struct memory_source){bytes, length};
    return input_new(ctx, name, (struct source){read_memory, free, memory});
}

const char *sheaf_input_name(const struct sheaf_input *in)
{
    return in->name;
}

uint64_t sheaf_input_offset(const struct sheaf_input *in)
{
    return in->offset;
}

void sheaf_input_set_timeout(struct sheaf_input *in, double seconds)
{
    if (in->patience)
        in->patience->seconds = seconds;
}

void input_set_interrupt(struct sheaf_input *in, int fd)
{
    if (in->patience)
        in->patience->interrupt = fd;
}

static ssize_t read_source(struct sheaf_input *in, void *buffer, size_t size)
{
    if (in->failed)
        return -1;
    ssize_t got = in->ended ? 0 : in->source.read(in->source.state, buffer, size);
    in->failed = got < 0;
    in->ended = got == 0;
    return got;
}

static int read_more(struct sheaf_input *in)
{
    if (in->start) {
        memmove(in->buffer, in->buffer + in->start, in->end - in->start);
        in->end -= in->start;
        in->start = 0;
    }
    if (SHEAF_RESERVE(in->ctx, in->buffer, in->capacity, in->end + READ_SIZE + 1) < 0)
        return -1;
    ssize_t got = read_source(in, in->buffer + in->end, in->capacity - in->end - 1);
    if (got < 0)
        return -1;
    in->end += (size_t)got;
    return 0;
}

ssize_t sheaf_input_peek(struct sheaf_input *in, size_t wanted, const char **bytes)
{
    while (in->end - in->start < wanted && !in->ended)
        if (read_more(in) < 0)
            return -1;
    *bytes = in->buffer ? in->buffer + in->start : "";
    return (ssize_t)(in->end - in->start);
}

void sheaf_input_skip(struct sheaf_input *in, size_t length)
{
    in->start += length;
    in->offset += length;
}

ssize_t sheaf_input_chunk(struct sheaf_input *in, const char **bytes)
{
    ssize_t length = sheaf_input_peek(in, 1, bytes);
    if (length > 0)
        sheaf_input_skip(in, (size_t)length);
    return length;
}

ssize_t sheaf_input_read(struct sheaf_input *in, void *buffer, size_t length)
{
    size_t done = 0;
    for (ssize_t got = 1; got > 0 && done < length; done += (size_t)got) {
        size_t left = length - done;
        const char *bytes;
        if (in->start == in->end && left >= READ_SIZE) {
            /* A large read needs no copy. */
            if ((got = read_source(in, (char *)buffer + done, left)) < 0)
                return -1;
            in->offset += (size_t)got;
            continue;
        }
        if ((got = sheaf_input_peek(in, 1, &bytes)) < 0)
            return -1;
        if ((size_t)got > left)
            got = (ssize_t)left;
        memcpy((char *)buffer + done, bytes, (size_t)got);
        sheaf_input_skip(in, (size_t)got);
    }
    return (ssize_t)done;
}

int sheaf_input_expect_text(struct sheaf_input *in)
{
    if (in->line_end)
        return 0;
    const char *head;
    ssize_t got = sheaf_input_peek(in, SAMPLE_SIZE, &head);
    if (got < 0)
        return -1;
    size_t length = (size_t)got;
    if (length >= 2 && (memcmp(head, "\xFF\xFE", 2) == 0 || memcmp(head, "\xFE\xFF", 2) == 0))
        return sheaf_fail_at(in->ctx, in->name, 1, "the file is UTF-16; save it as UTF-8");
    if (memchr(head, '\0', MIN(length, SAMPLE_SIZE)))
        return sheaf_fail_at(in->ctx, in->name, 1,
                             "the file is binary or UTF-16, not text: it holds a NUL byte; if it "
                             "is a list from find -print0, add -0");
    /* A CR ends a line only in a file without LF; elsewhere it may be part of a command. */
    const char *cr = memchr(head, '\r', length);
    bool only_cr = cr && cr != head + length - 1 && !memchr(head, '\n', length);
    in->line_end = only_cr ? '\r' : '\n';
    if (length >= 3 && memcmp(head, "\xEF\xBB\xBF", 3) == 0)
        sheaf_input_skip(in, 3);
    return 0;
}

int sheaf_input_line(struct sheaf_input *in, char **line)
{
    if (sheaf_input_expect_text(in) < 0)
        return -1;
    const char *bytes, *end = NULL;
    size_t searched = 0;
    while (!end && searched <= SHEAF_MAX_LINE + 1) {
        ssize_t held = sheaf_input_peek(in, searched + 1, &bytes);
        if (held <= 0)
            return (int)held;
        if ((size_t)held == searched)
            break;
        end = memchr(bytes + searched, in->line_end, (size_t)held - searched);
        searched = (size_t)held;
    }
    size_t length = end ? (size_t)(end - bytes) : searched;
    *line = in->buffer + in->start;
    sheaf_input_skip(in, length + (end != NULL));
    in->line_number++;
    while (length && bytes[length - 1] == '\r')
        length--;
    if (length > SHEAF_MAX_LINE || (!end && !in->ended))
        return sheaf_fail_at(in->ctx, in->name, in->line_number,
                             "the line is longer than the limit of %s",
                             sheaf_show_size(SHEAF_MAX_LINE).text);
    if (memchr(bytes, '\0', length))
        return sheaf_fail_at(in->ctx, in->name, in->line_number,
                             "the file is binary or damaged: this line holds a NUL byte");
    (*line)[length] = '\0';
    return 1;
}

uint64_t sheaf_input_line_number(const struct sheaf_input *in)
{
    return in->line_number;
}

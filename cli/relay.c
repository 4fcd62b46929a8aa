#include "cli/relay.h"
#include <string.h>
#include <unistd.h>

/* How far one task's output has come. The arrays are by stream. */
struct cursor {
    uint32_t attempt;
    uint64_t position;
    struct sheaf_text partial[STDERR_FILENO + 1];
    bool in_line[STDERR_FILENO + 1]; /* one that was too long to keep back */
};

struct relay {
    struct sheaf_ctx *ctx;
    struct sheaf_run *run;
    struct sheaf_log *log;
    bool tags;

    uint32_t *watched;
    struct cursor *cursors; /* beside those */
    size_t count, watched_capacity, cursor_capacity;

    /* The task at hand. */
    uint32_t task, last_attempt;
    size_t place; /* among the watched; SIZE_MAX if it has the `passing` cursor */
    struct cursor passing;
    bool is_open, is_last;
    struct sheaf_text tag, lines;
};

struct relay *relay_new(struct sheaf_ctx *ctx, struct sheaf_run *run, bool tags)
{
    struct relay *self = sheaf_alloc(ctx, 1, sizeof *self);
    if (self)
        *self = (struct relay){.ctx = ctx, .run = run, .log = sheaf_log_open(run), .tags = tags};
    if (!self || self->log)
        return self;
    free(self);
    return NULL;
}

static void cursor_free(struct cursor *cursor)
{
    sheaf_text_free(&cursor->partial[STDOUT_FILENO]);
    sheaf_text_free(&cursor->partial[STDERR_FILENO]);
}

void relay_free(struct relay *relay)
{
    if (!relay)
        return;
    for (size_t i = 0; i < relay->count; i++)
        cursor_free(&relay->cursors[i]);
    cursor_free(&relay->passing);
    free(relay->watched);
    free(relay->cursors);
    sheaf_text_free(&relay->tag);
    sheaf_text_free(&relay->lines);
    sheaf_log_close(relay->log);
    free(relay);
}

static size_t place_of(const struct relay *self, uint32_t task)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->watched[i] == task)
            return i;
    return SIZE_MAX;
}

int relay_watch(struct relay *relay, uint32_t task)
{
    if (place_of(relay, task) != SIZE_MAX)
        return 0;
    if (SHEAF_RESERVE(relay->ctx, relay->watched, relay->watched_capacity, relay->count + 1) < 0 ||
        SHEAF_RESERVE(relay->ctx, relay->cursors, relay->cursor_capacity, relay->count + 1) < 0)
        return -1;
    relay->watched[relay->count] = task;
    relay->cursors[relay->count++] =
        (struct cursor){.attempt = sheaf_run_result(relay->run, task)->attempts};
    return 0;
}

struct sheaf_span relay_watched(const struct relay *relay)
{
    return (struct sheaf_span){relay->watched, (uint32_t)relay->count};
}

static struct cursor *cursor_of(struct relay *self)
{
    return self->place == SIZE_MAX ? &self->passing : &self->cursors[self->place];
}

static void make_tag(struct relay *self)
{
    const struct sheaf_workflow *flow = sheaf_run_workflow(self->run);
    struct sheaf_span values = {0};
    if (self->task < sheaf_task_count(flow))
        values = sheaf_task_list(flow, self->task, SHEAF_TASK_VALUES);
    sheaf_text_clear(&self->tag);
    for (uint32_t i = 0; i < values.count; i++) {
        const char *value = strchrnul(sheaf_list_text(flow, SHEAF_TASK_VALUES, values.at[i]), '=');
        value += *value != '\0';
        sheaf_text_add(&self->tag, i ? " " : "");
        sheaf_text_add_printable(&self->tag, value, strlen(value));
    }
    const char *id = values.count ? "" : sheaf_run_task_id(self->run, self->task);
    sheaf_text_add_printable(&self->tag, id, strlen(id));
    sheaf_text_add(&self->tag, "\t");
}

int relay_seek(struct relay *relay, uint32_t task, uint32_t attempt, bool is_last)
{
    relay->task = task;
    relay->is_open = true;
    relay->is_last = is_last;
    relay->place = place_of(relay, task);
    relay->last_attempt = attempt ? attempt : sheaf_run_result(relay->run, task)->attempts;
    relay->passing.attempt = relay->last_attempt;
    relay->passing.position = 0;
    if (relay->tags)
        make_tag(relay);
    struct cursor *cursor = cursor_of(relay);
    return sheaf_log_seek_on(relay->log, task, cursor->attempt, &cursor->position);
}

/* Moves what was kept back, and then these bytes, to `lines`. */
static void pass_on(struct relay *self, int stream, const char *bytes, size_t length,
                    bool ends_line)
{
    struct cursor *cursor = cursor_of(self);
    struct sheaf_text *partial = &cursor->partial[stream];
    if (self->tags && !cursor->in_line[stream])
        sheaf_text_add_bytes(&self->lines, self->tag.data, self->tag.length);
    if (partial->length > 0)
        sheaf_text_add_bytes(&self->lines, partial->data, partial->length);
    sheaf_text_add_bytes(&self->lines, bytes, length);
    self->lines.failed |= partial->failed || self->tag.failed;
    sheaf_text_clear(partial);
    cursor->in_line[stream] = !ends_line;
}

static void take_piece(struct relay *self, int stream, const char *bytes, size_t length)
{
    const char *end = bytes + length;
    for (const char *newline; (newline = memchr(bytes, '\n', (size_t)(end - bytes)));
         bytes = newline + 1)
        pass_on(self, stream, bytes, (size_t)(newline + 1 - bytes), true);
    struct sheaf_text *partial = &cursor_of(self)->partial[stream];
    if (partial->length + (size_t)(end - bytes) > SHEAF_MAX_LINE)
        pass_on(self, stream, bytes, (size_t)(end - bytes), false);
    else
        sheaf_text_add_bytes(partial, bytes, (size_t)(end - bytes));
}

/* The next task's tag must begin a line. Returns whether there was anything to end. */
static bool end_line(struct relay *self, int *stream)
{
    struct cursor *cursor = cursor_of(self);
    for (*stream = STDOUT_FILENO; *stream <= STDERR_FILENO; ++*stream) {
        if (cursor->partial[*stream].length > 0 || cursor->in_line[*stream]) {
            pass_on(self, *stream, "\n", self->tags, true);
            return true;
        }
    }
    return false;
}

/* The attempt at hand has no more for now. */
static int move_on(struct relay *self, int *stream)
{
    struct cursor *cursor = cursor_of(self);
    bool has_next = cursor->attempt < self->last_attempt;
    if ((has_next || self->is_last) && end_line(self, stream))
        return 0;
    if (has_next) {
        cursor->position = 0;
        return sheaf_log_seek_on(self->log, self->task, ++cursor->attempt, &cursor->position);
    }
    self->is_open = false;
    if (self->is_last && self->place != SIZE_MAX) {
        cursor_free(cursor);
        *cursor = self->cursors[--self->count];
        self->watched[self->place] = self->watched[self->count];
    }
    return 0;
}

ssize_t relay_read(struct relay *relay, int *stream, const char **bytes)
{
    sheaf_text_clear(&relay->lines);
    while (relay->is_open && relay->lines.length == 0 && !relay->lines.failed) {
        ssize_t length = sheaf_log_read(relay->log, stream, bytes);
        if (length < 0 || (length > 0 && !relay->tags && relay->place == SIZE_MAX))
            return length;
        if (length > 0)
            take_piece(relay, *stream, *bytes, (size_t)length);
        else if (move_on(relay, stream) < 0)
            return -1;
    }
    *bytes = sheaf_text_get(relay->ctx, &relay->lines);
    return *bytes ? (ssize_t)relay->lines.length : -1;
}

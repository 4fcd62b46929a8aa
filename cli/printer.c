#include "cli/printer.h"
#include "cli/cli.h"
#include "cli/relay.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* Seconds. */
#define MOMENT 0.002
#define LAST_CHANCE 1.0

struct printer {
    struct sheaf_ctx *ctx;
    struct sheaf_run *run;
    struct relay *relay;
    uint32_t begun, printed; /* tasks that have ended with output */
    struct entry {
        uint32_t task;
        bool is_last;
    } * queue;
    size_t next, count, capacity;

    /* What is left of the piece at hand. */
    int stream;
    const char *bytes;
    size_t length;

    bool is_file[STDERR_FILENO + 1], is_terminal[STDERR_FILENO + 1];
    bool lost_reader, gave_up, line_open;
};

struct printer *printer_new(struct sheaf_ctx *ctx, struct sheaf_run *run, bool tags)
{
    struct printer *self = sheaf_alloc(ctx, 1, sizeof *self);
    if (!self || !(self->relay = relay_new(ctx, run, tags))) {
        free(self);
        return NULL;
    }
    self->ctx = ctx;
    self->run = run;
    sheaf_run_mark_printed(run, 0);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat file;
        self->is_file[fd] = fstat(fd, &file) == 0 && S_ISREG(file.st_mode);
        self->is_terminal[fd] = isatty(fd);
    }
    return self;
}

void printer_free(struct printer *printer)
{
    if (!printer)
        return;
    relay_free(printer->relay);
    free(printer->queue);
    free(printer);
}

static int enqueue(struct printer *self, uint32_t task, bool is_last)
{
    if (SHEAF_RESERVE(self->ctx, self->queue, self->capacity, self->count + 1) < 0)
        return -1;
    self->queue[self->count++] = (struct entry){task, is_last};
    return 0;
}

int printer_add(struct printer *printer, uint32_t task)
{
    bool may_have_any =
        sheaf_run_result(printer->run, task)->has_output || relay_watched(printer->relay).count > 0;
    return may_have_any ? enqueue(printer, task, true) : 0;
}

int printer_watch(struct printer *printer, uint32_t task)
{
    return relay_watch(printer->relay, task);
}

/* One that has ended is queued by printer_add(), and must not be found again after that. */
int printer_poll(struct printer *printer, bool is_last)
{
    struct sheaf_span watched = relay_watched(printer->relay);
    if (printer->count > 0 && !is_last)
        return 0;
    for (uint32_t i = 0; i < watched.count; i++) {
        enum sheaf_task_state state = sheaf_run_result(printer->run, watched.at[i])->state;
        if (state != SHEAF_DONE && state != SHEAF_FAILED &&
            enqueue(printer, watched.at[i], is_last) < 0)
            return -1;
    }
    return 0;
}

/* Returns 1 once there are bytes to print, or 0 if the queue is empty. */
static int load_piece(struct printer *self)
{
    while (self->length == 0) {
        ssize_t length = relay_read(self->relay, &self->stream, &self->bytes);
        if (length < 0)
            return -1;
        if ((self->length = (size_t)length) > 0)
            break;
        if (self->printed < self->begun)
            sheaf_run_mark_printed(self->run, ++self->printed);
        if (self->next == self->count) {
            self->next = self->count = 0;
            return 0;
        }
        struct entry entry = self->queue[self->next++];
        self->begun += entry.is_last && sheaf_run_result(self->run, entry.task)->has_output;
        if (relay_seek(self->relay, entry.task, 0, entry.is_last) < 0)
            return -1;
    }
    return 1;
}

/* The stream is shared with others, so it cannot be made non-blocking. But once a pipe has room at
 * all, it has room for PIPE_BUF bytes. Returns 1, or 0 if it has none. */
static int write_some(struct printer *self)
{
    size_t length = self->length;
    if (!self->is_file[self->stream]) {
        if (poll(&(struct pollfd){self->stream, POLLOUT, 0}, 1, 0) <= 0)
            return 0;
        length = MIN(length, PIPE_BUF);
    }
    terminal_clear();
    ssize_t written = write(self->stream, self->bytes, length);
    if (written > 0) {
        self->bytes += written;
        self->length -= (size_t)written;
        if (self->is_terminal[self->stream])
            self->line_open = self->bytes[-1] != '\n';
    } else if (errno == EPIPE) {
        self->lost_reader = self->gave_up = true;
    } else if (errno != EINTR && errno != EAGAIN) {
        return sheaf_fail_system(self->ctx, errno, "cannot write task output to %s",
                                 self->stream == STDOUT_FILENO ? "stdout" : "stderr");
    }
    return 1;
}

int printer_print(struct printer *printer)
{
    double deadline = seconds_now() + MOMENT;
    while (!printer->gave_up) {
        int more = load_piece(printer);
        if (more <= 0)
            return more;
        int had_room = seconds_now() < deadline ? write_some(printer) : 0;
        if (had_room <= 0)
            return had_room < 0 ? -1 : printer->stream;
    }
    return 0;
}

int printer_finish(struct printer *printer)
{
    double deadline = INFINITY;
    int stream;
    while ((stream = printer_print(printer)) > 0) {
        if (stop_signal())
            deadline = fmin(deadline, seconds_now() + LAST_CHANCE);
        printer->gave_up = seconds_now() > deadline;
        poll(&(struct pollfd){stream, POLLOUT, 0}, 1, 100);
    }
    return stream;
}

bool printer_lost_reader(const struct printer *printer)
{
    return printer->lost_reader;
}

bool printer_gave_up(const struct printer *printer)
{
    return printer->gave_up;
}

bool printer_left_line_open(const struct printer *printer)
{
    return printer->line_open;
}

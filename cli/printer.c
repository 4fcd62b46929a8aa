#include "cli/printer.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "core/base/system.h"
#include "engine/rundir/output.h"
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOMENT = MICROSECONDS / 10, LAST_CHANCE = MICROSECONDS };

struct printer {
    const struct run *run;
    struct output_reader *reader;
    uint32_t *queue;
    size_t next, count, capacity;
    struct output_piece piece; /* what is left of it */
    bool is_file[STDERR_FILENO + 1], is_terminal[STDERR_FILENO + 1];
    bool behind, failed, gave_up, line_open;
};

struct printer *printer_new(const struct run *run)
{
    struct printer *self = sheaf_alloc(run->ctx, 1, sizeof *self);
    if (!self || !(self->reader = output_reader_new(run))) {
        free(self);
        return NULL;
    }
    self->run = run;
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
    output_reader_free(printer->reader);
    free(printer->queue);
    free(printer);
}

/* Returns 1 once there are bytes to print, or 0 if the queue is empty. */
static int load_piece(struct printer *self)
{
    while (self->piece.length == 0) {
        int found = output_next(self->reader, &self->piece);
        if (found == 0 && self->next == self->count) {
            self->next = self->count = 0;
            return 0;
        }
        if (found == 0)
            found = output_seek(self->reader, &self->run->results[self->queue[self->next++]]);
        if (found < 0)
            return -1;
    }
    return 1;
}

/* The stream is shared with others, so it cannot be made non-blocking. But once a pipe has room at
 * all, it has room for PIPE_BUF bytes. */
static int write_some(struct printer *self, int64_t patience)
{
    struct output_piece *piece = &self->piece;
    size_t length = piece->length;
    if (!self->is_file[piece->stream]) {
        if (poll(&(struct pollfd){piece->stream, POLLOUT, 0}, 1, (int)(patience / 1000) + 1) <= 0)
            return 0;
        length = length < PIPE_BUF ? length : PIPE_BUF;
    }
    terminal_clear();
    ssize_t written = write(piece->stream, piece->bytes, length);
    if (written > 0) {
        piece->bytes += written;
        piece->length -= (size_t)written;
        if (self->is_terminal[piece->stream])
            self->line_open = piece->bytes[-1] != '\n';
    } else if (errno == EPIPE) {
        self->gave_up = true;
        stop_as_if(SIGPIPE);
    } else if (errno != EINTR && errno != EAGAIN) {
        return sheaf_fail_system(self->run->ctx, errno, "cannot write task output to %s",
                                 piece->stream == STDOUT_FILENO ? "stdout" : "stderr");
    }
    return 0;
}

static int print_for(struct printer *self, int64_t patience)
{
    int64_t deadline = steady_clock() + patience;
    int more = 0;
    while (!self->failed && !self->gave_up && (more = load_piece(self)) > 0 &&
           (patience = deadline - steady_clock()) > 0)
        self->failed = write_some(self, patience) < 0;
    self->failed |= more < 0;
    self->behind = more > 0 && !self->gave_up;
    return self->failed ? -1 : 0;
}

int printer_add(struct printer *printer, uint32_t task)
{
    if (printer->failed || !printer->run->results[task].output)
        return printer->failed ? -1 : 0;
    if (SHEAF_RESERVE(printer->run->ctx, printer->queue, printer->capacity, printer->count + 1) < 0)
        return -1;
    printer->queue[printer->count++] = task;
    /* A reader that has fallen behind is not waited for at every task. */
    return printer->behind ? 0 : print_for(printer, MOMENT);
}

int printer_resume(struct printer *printer)
{
    return print_for(printer, MOMENT);
}

int printer_finish(struct printer *printer)
{
    while (print_for(printer, MOMENT) == 0 && printer->behind) {
        if (stop_signal()) {
            print_for(printer, LAST_CHANCE);
            printer->gave_up |= printer->behind;
        }
    }
    return printer->failed ? -1 : 0;
}

bool printer_gave_up(const struct printer *printer)
{
    return printer->gave_up;
}

bool printer_left_line_open(const struct printer *printer)
{
    return printer->line_open;
}

/* The input is cut at the ends of lines, and each piece is read as an input of its own. Lines at
 * the start that make no task, such as a table's header, go before every piece. */
#include "cli/stream.h"
#include "cli/answer.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 1 << 16,
    MOST_WAITING = 1 << 16, /* tasks that have not ended; beyond that the input is left unread */
    PAUSE_MS = 20,
    /* What cannot be read may only lack lines that are still to come: so many, each so soon. */
    MOST_LINES_TO_COME = 1000,
    SECONDS_TO_COME = 2,
};

struct stream {
    struct sheaf_ctx *ctx;
    const struct call *call;
    int fd;
    char separator;
    bool has_ended, has_tasks, is_refused;
    bool by_lines; /* a piece is one line more than has been tried */
    struct sheaf_text head, unread;
    uint64_t lines; /* before `unread` */
    size_t tried;   /* of `unread`, without success */
    double read_at;
    struct answers answers;
};

static size_t count_lines(const struct stream *self, size_t length)
{
    size_t lines = 0;
    for (size_t at = 0; at < length; at++)
        lines += self->unread.data[at] == self->separator;
    return lines;
}

static size_t piece_length(const struct stream *self)
{
    const char *from = self->unread.data + self->tried;
    size_t left = self->unread.length - self->tried;
    const char *end =
        self->by_lines ? memchr(from, self->separator, left) : memrchr(from, self->separator, left);
    if (end)
        return (size_t)(end + 1 - self->unread.data);
    return self->has_ended ? self->unread.length : self->tried;
}

static void consume(struct stream *self, size_t length)
{
    struct sheaf_text *unread = &self->unread;
    self->lines += count_lines(self, length);
    self->tried = 0;
    memmove(unread->data, unread->data + length, unread->length - length + 1);
    unread->length -= length;
}

static struct sheaf_workflow *read_start(struct stream *self, size_t length)
{
    SHEAF_AUTOTEXT struct sheaf_text piece = {0};
    sheaf_text_add_bytes(&piece, self->head.length ? self->head.data : "", self->head.length);
    sheaf_text_add_bytes(&piece, self->unread.data, length);
    return sheaf_text_get(self->ctx, &piece) ? read_piece(self->ctx, self->call, &piece) : NULL;
}

/* The input ends here, and the tasks before it go on. */
static void refuse(struct stream *self)
{
    say("%s", sheaf_error(self->ctx));
    if (self->has_tasks)
        say("the stream is not read from its line %llu on", (unsigned long long)self->lines + 1);
    sheaf_recover(self->ctx);
    self->has_ended = self->is_refused = true;
    self->unread.length = self->tried = 0;
}

static void refuse_what_was_tried(struct stream *self)
{
    sheaf_workflow_free(read_start(self, self->tried));
    refuse(self);
}

static int take_piece(struct stream *self, size_t length)
{
    struct sheaf_workflow *flow = read_start(self, length);
    if (!flow && sheaf_fault(self->ctx) == SHEAF_FAULT_INPUT) {
        sheaf_recover(self->ctx);
        self->tried = self->by_lines ? length : 0;
        self->by_lines = true;
        if (count_lines(self, self->tried) > MOST_LINES_TO_COME)
            refuse_what_was_tried(self);
        return 0;
    }
    uint32_t count = flow ? sheaf_task_count(flow) : 0;
    int result = flow && sheaf_adder_add(self->answers.adder, flow, NULL) != SHEAF_NONE ? 0 : -1;
    sheaf_workflow_free(flow);
    if (result < 0 && sheaf_fault(self->ctx) == SHEAF_FAULT_INPUT) {
        refuse(self);
        return 0;
    }
    self->answers.counts.total += count;
    self->by_lines &= count == 0 || (self->has_tasks && self->tried == 0);
    self->has_tasks |= count > 0;
    if (!self->has_tasks)
        sheaf_text_add_bytes(&self->head, self->unread.data, length);
    consume(self, length);
    return result;
}

static int take_input(struct stream *self)
{
    char buffer[PIECE_SIZE];
    ssize_t got = read(self->fd, buffer, sizeof buffer);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN
                   ? 0
                   : sheaf_fail_system(self->ctx, errno, "cannot read %s", *self->call->operands);
    sheaf_text_add_bytes(&self->unread, buffer, (size_t)got);
    if (!sheaf_text_get(self->ctx, &self->unread))
        return -1;
    self->has_ended = got == 0;
    self->read_at = seconds_now();
    for (size_t length; (length = piece_length(self)) > self->tried;)
        if (take_piece(self, length) < 0)
            return -1;
    if (self->unread.length > SHEAF_MAX_LINE) {
        sheaf_fail(self->ctx, "a line or a command is longer than the limit of %s",
                   sheaf_show_size(SHEAF_MAX_LINE).text);
        refuse(self);
    }
    return 0;
}

static uint32_t waiting(const struct sheaf_counts *counts)
{
    return counts->total - counts->done - counts->failed - counts->blocked;
}

/* Returns a sheaf_outcome, or -1. */
static int feed(struct stream *self)
{
    while (!self->has_ended) {
        int outcome = answers_collect(&self->answers, 0);
        if (stop_signal() || (outcome != SHEAF_RUN_GOING && outcome != SHEAF_RUN_ENDED))
            return stop_signal() && outcome >= 0 ? SHEAF_RUN_STOPPED : outcome;
        uint32_t left = waiting(&self->answers.counts);
        struct pollfd input = {
            left < MOST_WAITING || flag_value(self->call, "detach") ? self->fd : -1, POLLIN, 0};
        if (poll(&input, 1, left > 0 ? PAUSE_MS : 50 * PAUSE_MS) > 0 && take_input(self) < 0)
            return -1;
        if (self->tried > 0 && (self->has_ended || seconds_now() - self->read_at > SECONDS_TO_COME))
            refuse_what_was_tried(self);
    }
    return flag_value(self->call, "detach") ? SHEAF_RUN_DETACHED
                                            : answers_collect(&self->answers, -1);
}

static int sum_up(struct stream *self, const char *directory, int status)
{
    struct sheaf_counts *counts = &self->answers.counts;
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    counts->pending = status ? 0 : waiting(counts);
    describe_counts(counts, &text);
    if (!sheaf_text_get(self->ctx, &text))
        return -1;
    say("%s%s; the run is in %s", text.data, status ? "; stopped" : "", directory);
    if (self->is_refused && !status)
        return SHEAF_FAULT_INPUT;
    return status ? status : counts->failed + counts->blocked > counts->excused;
}

/* Returns 0, or the status for a signal. */
static int attend(struct sheaf_ctx *ctx, struct sheaf_run *run)
{
    if (sheaf_run_attend(run) < 0)
        return -1;
    while (!stop_signal()) {
        const struct sheaf_event *event = sheaf_run_next(run, PAUSE_MS / 1000.0);
        if (!event || event->type == SHEAF_EVENT_END)
            return event ? 0 : -1;
    }
    return sheaf_run_cancel_at(ctx, sheaf_run_directory(run)) < 0
               ? -1
               : EXIT_SIGNAL_BASE + stop_signal();
}

/* A run that is the stream's own has ended only when what its tasks added has. */
static int await_rest(struct stream *self, const char *directory)
{
    struct sheaf_run *run = sheaf_run_open(self->ctx, directory);
    int status = run ? 0 : -1;
    if (run && sheaf_run_counts(run)->total > self->answers.counts.total) {
        status = attend(self->ctx, run);
        self->answers.counts = *sheaf_run_counts(run);
    }
    sheaf_run_close(run);
    return status;
}

static int follow(struct stream *self, const char *directory)
{
    struct sheaf_adder *adder = sheaf_adder_open(self->ctx, directory);
    if (!adder)
        return -1;
    self->answers = (struct answers){.ctx = self->ctx,
                                     .adder = adder,
                                     .quiet = flag_value(self->call, "quiet") ||
                                              flag_value(self->call, "detach"),
                                     .names_failures = true};
    warn_of_idle_flags(self->ctx, self->call, adder);
    stop_adder_on_signals(adder);
    int status = answers_finish(&self->answers, feed(self));
    close_adder(adder);
    if (status == 0 && !flag_value(self->call, "directory") && !flag_value(self->call, "detach"))
        status = await_rest(self, directory);
    return status < 0 ? -1 : sum_up(self, directory, status);
}

/* A run that is there keeps its settings. */
static char *open_directory(struct sheaf_ctx *ctx, const struct call *call)
{
    struct sheaf_run_options options = {.size = sizeof options,
                                        .directory = flag_value(call, "directory"),
                                        .fresh = flag_value(call, "fresh"),
                                        .take_over = flag_value(call, "take-over")};
    if (options.directory && !options.fresh && !options.take_over)
        return sheaf_strdup(ctx, options.directory);
    return sheaf_run_create(ctx, &options);
}

int run_stream(struct sheaf_ctx *ctx, const struct call *call)
{
    if (call->operand_count != 1)
        return sheaf_fail(ctx, "--stream needs one input: - for stdin, or a pipe");
    if (refuse_flags_of_plans(ctx, call) < 0)
        return -1;
    const char *input = *call->operands;
    struct stream self = {.ctx = ctx,
                          .call = call,
                          .by_lines = true,
                          .separator = flag_value(call, "null") ? '\0' : '\n'};
    if (strcmp(input, "-") != 0 && (self.fd = open(input, O_RDONLY | O_CLOEXEC)) < 0)
        return sheaf_fail(ctx, "%s: %s", input, strerror(errno));
    SHEAF_AUTOFREE char *directory = open_directory(ctx, call);
    int status = directory ? follow(&self, directory) : -1;
    if (self.fd != STDIN_FILENO)
        close(self.fd);
    sheaf_text_free(&self.head);
    sheaf_text_free(&self.unread);
    return status;
}

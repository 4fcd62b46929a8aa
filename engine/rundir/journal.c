/* Writing a journal. Records reach the kernel at once, and the disk within a second. */
#include "engine/rundir/journal.h"
#include "core/base/system.h"
#include "engine/rundir/frame.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/output.h"
#include "engine/rundir/process.h"
#include "engine/rundir/survivors.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { HELD_FRAMES = 64, SYNC_PERIOD = SHEAF_SECOND * 9 / 10 };
/* Looking for its directory costs a call for each level, and workers are many. */
enum { WORKERS_PERIODS_PER_CHECK = 5 };

struct journal {
    struct run *run;
    uint32_t runner;
    char name[RUNNER_NAME_SIZE];
    char *directory, *path, *token;
    int fd, directory_fd;
    unsigned periods_per_check;
    uint64_t salt, written;
    unsigned char held[HELD_FRAMES * FRAME_SIZE];
    size_t held_bytes;
    struct output_writer *output;
    bool failed; /* after which nothing more is written: a retried sync can lie */

    /* Shared with the syncing thread. */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    pthread_t syncer;
    bool syncer_started, closing, name_synced;
    atomic_bool dirty, displaced;
    atomic_int sync_error;
};

/* Output first, since records point into it. Call with the lock held. */
static void sync_files(struct journal *self)
{
    if (self->sync_error || !atomic_exchange(&self->dirty, false))
        return;
    if (output_sync(self->output) < 0 || fdatasync(self->fd) < 0 ||
        (!self->name_synced && sync_directory(self->directory) < 0))
        self->sync_error = errno;
    self->name_synced = true;
}

/* Records that go to a directory which was removed, or moved aside, would never be found, and
 * another run may be at the same tasks. */
static void check_place(struct journal *self)
{
    self->displaced |= is_displaced(self->directory_fd, self->directory);
}

static void *keep_syncing(void *data)
{
    struct journal *self = data;
    unsigned periods = 0;
    pthread_mutex_lock(&self->lock);
    for (int64_t due = steady_clock() + SYNC_PERIOD; !self->closing;) {
        struct timespec until = {due / SHEAF_SECOND, due % SHEAF_SECOND * 1000};
        if (pthread_cond_timedwait(&self->wake, &self->lock, &until) == ETIMEDOUT) {
            due = steady_clock() + SYNC_PERIOD;
            if (++periods % self->periods_per_check == 0)
                check_place(self);
            sync_files(self);
        }
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static int fail(struct journal *self, int error, const char *verb)
{
    self->failed = true;
    return sheaf_fail_system(self->run->ctx, error, "cannot %s %s", verb, self->path);
}

static int start_file(struct journal *self, const struct runner_record *who)
{
    struct run *run = self->run;
    struct runner_record record = *who;
    if (!*record.name)
        snprintf(record.name, sizeof record.name, "%016" PRIx64, unique_number());
    memcpy(self->name, record.name, sizeof record.name);
    if (!*record.host)
        gethostname(record.host, sizeof record.host - 1);
    record.is_own = true;
    self->periods_per_check = *record.worker_id ? WORKERS_PERIODS_PER_CHECK : 1;
    record.started = record.ended = wall_clock();
    record.consumed = self->written = JOURNAL_HEADER_SIZE;
    self->salt = journal_salt(run->plan_id, self->name);
    if (!(self->directory = run_path(run, JOURNALS)) ||
        !(self->path = run_path(run, JOURNALS "/%s", self->name)) ||
        !(self->token = token_for(run, self->name)) ||
        !(self->output = output_writer_new(run, self->name)) ||
        (self->runner = run_add_runner(run, &record)) == SHEAF_NONE)
        return -1;

    unsigned char header[JOURNAL_HEADER_SIZE];
    header_encode(header, run->plan_id, &record);
    if (make_directory(self->directory) < 0 ||
        (self->directory_fd = open(self->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 ||
        (self->fd = open(self->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0 ||
        write_all(self->fd, header, sizeof header) < 0)
        return fail(self, errno, "write");
    int error = start_thread(&self->syncer, keep_syncing, self);
    self->syncer_started = error == 0;
    return error ? fail(self, error, "start a thread for") : 0;
}

struct journal *journal_create(struct run *run, const struct runner_record *who)
{
    struct journal *self = sheaf_alloc(run->ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    self->run = run;
    self->fd = self->directory_fd = -1;
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&self->wake, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&self->lock, NULL);
    if (start_file(self, who) == 0)
        return self;
    self->failed = true;
    journal_close(self);
    return NULL;
}

const char *journal_name(const struct journal *journal)
{
    return journal->name;
}

const char *journal_run_path(const struct journal *journal)
{
    return journal->run->path;
}

const char *journal_token(const struct journal *journal)
{
    return journal->token;
}

int journal_flush(struct journal *journal)
{
    if (journal->failed)
        return -1;
    if (journal->displaced) {
        journal->failed = true;
        return sheaf_fail_system(journal->run->ctx, 0, "%s was removed or replaced",
                                 journal->run->path);
    }
    if (journal->sync_error)
        return fail(journal, journal->sync_error, "sync");
    if (journal->held_bytes == 0)
        return 0;
    if (write_all(journal->fd, journal->held, journal->held_bytes) < 0)
        return fail(journal, errno, "write");
    journal->written += journal->held_bytes;
    journal->held_bytes = 0;
    journal->run->runners[journal->runner].consumed = journal->written;
    journal->dirty = true;
    return 0;
}

static int hold(struct journal *self, enum frame_type type, const struct attempt *attempt)
{
    if (self->held_bytes == sizeof self->held && journal_flush(self) < 0)
        return -1;
    frame_encode(self->held + self->held_bytes, self->salt, self->written + self->held_bytes, type,
                 attempt);
    self->held_bytes += FRAME_SIZE;
    return 0;
}

int journal_record(struct journal *journal, uint32_t task, struct result *result)
{
    result->runner = journal->runner;
    if (hold(journal, FRAME_RESULT, &(struct attempt){task, *result}) < 0)
        return -1;
    return run_apply(journal->run, task, result);
}

int journal_add_stamps(struct journal *journal, struct result *result, const uint64_t *stamps,
                       size_t count)
{
    for (size_t i = 0; i < count; i += STAMPS_PER_FRAME) {
        if (journal->held_bytes == sizeof journal->held && journal_flush(journal) < 0)
            return -1;
        stamps_encode(journal->held + journal->held_bytes, journal->salt,
                      journal->written + journal->held_bytes, stamps + i,
                      count - i < STAMPS_PER_FRAME ? count - i : STAMPS_PER_FRAME);
        journal->held_bytes += FRAME_SIZE;
    }
    return run_add_stamps(journal->run, result, stamps, count);
}

int journal_add_output(struct journal *journal, int stream, const void *bytes, size_t length,
                       uint64_t *last)
{
    return output_append(journal->output, stream, bytes, length, last);
}

int journal_add_remark(struct journal *journal, const char *remark, uint64_t *last)
{
    SHEAF_AUTOFREE char *line = sheaf_asprintf(journal->run->ctx, "sheaf: %.4000s\n", remark);
    return line ? journal_add_output(journal, STDERR_FILENO, line, strlen(line), last) : -1;
}

int journal_refuse(struct journal *journal, uint32_t task, uint32_t attempt, const char *reason)
{
    struct result result = {.start = wall_clock(),
                            .attempt = attempt,
                            .state = SHEAF_FAILED,
                            .ending = SHEAF_ENDING_UNRUNNABLE};
    if (journal_add_remark(journal, reason, &result.output) < 0)
        return -1;
    return journal_record(journal, task, &result);
}

int journal_sync(struct journal *journal, struct byte_range *needed)
{
    if (journal_flush(journal) < 0)
        return -1;
    pthread_mutex_lock(&journal->lock);
    sync_files(journal);
    pthread_mutex_unlock(&journal->lock);
    if (needed)
        *needed = (struct byte_range){0, journal->written};
    return journal_flush(journal);
}

static int mark_closed(struct journal *self)
{
    struct attempt end = {.result.start = wall_clock()};
    if (self->failed || hold(self, FRAME_CLOSE, &end) < 0 || journal_sync(self, NULL) < 0)
        return -1;
    self->run->runners[self->runner].ended = end.result.start;
    run_close_runner(self->run, self->runner);
    self->run->runners[self->runner].folded = true;
    return 0;
}

int journal_close(struct journal *journal)
{
    if (!journal)
        return 0;
    if (journal->syncer_started) {
        pthread_mutex_lock(&journal->lock);
        journal->closing = true;
        pthread_cond_signal(&journal->wake);
        pthread_mutex_unlock(&journal->lock);
        pthread_join(journal->syncer, NULL);
        check_place(journal);
    }
    int result = mark_closed(journal);
    /* On NFS a write can fail as late as this. */
    if (journal->fd >= 0 && close(journal->fd) < 0)
        result = fail(journal, errno, "write");
    if (output_writer_close(journal->output) < 0)
        result = -1;
    close_fd(&journal->directory_fd);
    pthread_cond_destroy(&journal->wake);
    pthread_mutex_destroy(&journal->lock);
    free(journal->directory);
    free(journal->path);
    free(journal->token);
    free(journal);
    return result;
}

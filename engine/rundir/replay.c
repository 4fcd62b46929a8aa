/* Reading journals into a run. */
#include "core/base/system.h"
#include "engine/rundir/frame.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/output_file.h"
#include "engine/rundir/retired.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

enum { FRAMES_AT_ONCE = 1024 };

struct replay {
    struct run *run;
    const char *name, *path;
    int fd;
    uint32_t runner;
    bool thorough;    /* go on past damage, rather than wait for it to become whole */
    uint64_t damaged; /* the first bad frame's offset since the last good one; 0 if none */
    uint64_t *stamps; /* for the next result */
    size_t stamp_count, stamp_capacity;
};

/* Returns 1 once the journal has a runner, or 0 if it is not one to read. */
static int read_header(struct replay *self)
{
    struct run *run = self->run;
    unsigned char bytes[JOURNAL_HEADER_SIZE];
    ssize_t got = read_at(self->fd, bytes, sizeof bytes, 0);
    if (got < 0)
        return sheaf_fail_system(run->ctx, errno, "cannot read %s", self->path);
    if (got < JOURNAL_HEADER_SIZE)
        return 0;
    struct runner_record record = {.consumed = JOURNAL_HEADER_SIZE};
    uint64_t plan_id = run->plan_id;
    uint32_t version = header_decode(bytes, &plan_id, &record);
    if (version > JOURNAL_VERSION)
        return sheaf_fail(run->ctx, "%s has format version %u, which needs a newer sheaf",
                          self->path, version);
    if (plan_id != run->plan_id || (version == 0 && !self->thorough))
        return 0;
    /* Its frames may still vouch for themselves. */
    run->lost_records |= version == 0;
    if (version == 0)
        sheaf_warn(run->ctx, "%s is damaged in its header", self->path);
    memcpy(record.name, self->name, RUNNER_NAME_SIZE);
    self->runner = run_add_runner(run, &record);
    return self->runner == SHEAF_NONE ? -1 : 1;
}

static int take_stamps(struct replay *self, const unsigned char *bytes)
{
    if (SHEAF_RESERVE(self->run->ctx, self->stamps, self->stamp_capacity,
                      self->stamp_count + STAMPS_PER_FRAME) < 0)
        return -1;
    self->stamp_count += stamps_decode(bytes, self->stamps + self->stamp_count);
    return 1;
}

static int take_result(struct replay *self, struct attempt *attempt)
{
    if (run_add_stamps(self->run, &attempt->result, self->stamps, self->stamp_count) < 0)
        return -1;
    self->stamp_count = 0;
    return run_apply(self->run, attempt->task, &attempt->result) < 0 ? -1 : 1;
}

/* Returns 1 to go on, 0 to stop here, or -1. */
static int take_frame(struct replay *self, const unsigned char *bytes, uint64_t salt,
                      uint64_t offset)
{
    struct run *run = self->run;
    struct runner_record *runner = &run->runners[self->runner];
    struct attempt attempt = {.result.runner = self->runner};
    enum frame_type type = frame_decode(bytes, salt, offset, &attempt);
    if (type == FRAME_DAMAGED || (type == FRAME_RESULT && attempt.task >= run->count)) {
        self->damaged = self->damaged ? self->damaged : offset;
        run->lost_records |= self->thorough;
        self->stamp_count = 0;
        return self->thorough;
    }
    /* Bad frames with none good after them are only a torn tail. */
    if (self->damaged)
        sheaf_warn(run->ctx,
                   "%s is damaged from byte %" PRIu64 " to %" PRIu64
                   "; a task recorded there will run again",
                   self->path, self->damaged, offset);
    self->damaged = 0;
    /* Until their result is there too, they do not count as read. */
    if (type == FRAME_STAMPS)
        return take_stamps(self, bytes);
    runner->consumed = offset + FRAME_SIZE;
    if (type == FRAME_RESULT)
        return take_result(self, &attempt);
    if (attempt.result.start > runner->ended)
        runner->ended = attempt.result.start;
    runner->closed = true;
    return 0;
}

static int read_frames(struct replay *self)
{
    unsigned char bytes[FRAMES_AT_ONCE * FRAME_SIZE];
    uint64_t salt = journal_salt(self->run->plan_id, self->name);
    for (uint64_t offset = self->run->runners[self->runner].consumed;; offset += sizeof bytes) {
        ssize_t got = read_at(self->fd, bytes, sizeof bytes, offset);
        if (got < 0)
            return sheaf_fail_system(self->run->ctx, errno, "cannot read %s", self->path);
        for (size_t at = 0; at + FRAME_SIZE <= (size_t)got; at += FRAME_SIZE) {
            int more = take_frame(self, bytes + at, salt, offset + at);
            if (more <= 0)
                return more;
        }
        if ((size_t)got < sizeof bytes)
            return 0;
    }
}

/* Whether its journal has nothing more for the run, or is of an earlier plan. */
static bool is_spent(const struct run *run, uint32_t runner)
{
    return runner != SHEAF_NONE && (run->runners[runner].folded || runner < run->first_runner);
}

/* Returns as run_read_journal() does. */
static int replay(struct run *run, const char *name, bool thorough, bool must_exist)
{
    if (!is_runner_name(name))
        return 0;
    uint32_t runner = run_find_runner(run, name);
    if (is_spent(run, runner))
        return 1;
    SHEAF_AUTOFREE char *path = run_path(run, JOURNALS "/%s", name);
    if (!path || sheaf_fault(run->ctx))
        return -1;
    /* Opened anew each time: that is when NFS shows what another host has written. */
    AUTOCLOSE_FD int fd = fresh_open(AT_FDCWD, path);
    if (fd < 0)
        return errno == ENOENT && !must_exist
                   ? 0
                   : sheaf_fail_system(run->ctx, errno, "cannot read %s", path);
    struct replay self = {run, name, path, fd, runner, thorough, 0, NULL, 0, 0};
    int found = runner == SHEAF_NONE ? read_header(&self) : 1;
    if (found > 0 && read_frames(&self) < 0)
        found = -1;
    free(self.stamps);
    return found;
}

int run_read_journal(struct run *run, const char *name)
{
    return replay(run, name, false, false);
}

static struct sheaf_names *list_journals(const struct run *run)
{
    SHEAF_AUTOFREE char *directory = run_path(run, JOURNALS);
    return directory ? list_directory(run->ctx, directory) : NULL;
}

static int replay_all(struct run *run, bool thorough)
{
    struct sheaf_names *names = list_journals(run);
    int result = names ? 0 : -1;
    for (uint32_t i = 0; result >= 0 && i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i);
        uint32_t runner = run_find_runner(run, name);
        if (thorough || runner == SHEAF_NONE || !run->runners[runner].closed)
            result = replay(run, name, thorough, false);
    }
    sheaf_names_free(names);
    return result < 0 ? -1 : 0;
}

int run_read_journals(struct run *run)
{
    return replay_all(run, false);
}

int run_salvage_journals(struct run *run)
{
    return replay_all(run, true);
}

/* Once a runner is folded, nobody looks for chunks that its journal did not record. */
static int find_last_chunks(struct run *run)
{
    AUTOCLOSE_OUTPUT struct output_file file = {0};
    for (size_t row = 0; row < run_attempt_count(run); row++) {
        struct result *result = run_row(run, row);
        int found =
            output_may_go_on(run, result) ? output_file_open(&file, run, result->runner) : 0;
        if (found < 0 || (found > 0 && chunk_catch_up(&file, &result->output) < 0))
            return -1;
    }
    return 0;
}

/* Leaves in `read` the names of the journals that were. */
static int replay_last(struct run *run, struct sheaf_names *names, bool owner,
                       struct sheaf_names *read)
{
    uint32_t listed = sheaf_names_count(names);
    /* A listing may lack some. */
    for (size_t i = run->first_runner; i < run->runner_count; i++)
        sheaf_names_add(names, run->runners[i].name, RUNNER_NAME_SIZE - 1);
    for (uint32_t i = 0; i < sheaf_names_count(names) && !sheaf_fault(run->ctx); i++) {
        const char *name = sheaf_names_text(names, i);
        if (!is_spent(run, run_find_runner(run, name)) &&
            replay(run, name, true, owner && i < listed) > 0)
            sheaf_names_add(read, name, strlen(name));
    }
    return sheaf_fault(run->ctx) ? -1 : 0;
}

int run_finish_journals(struct run *run, bool owner)
{
    struct sheaf_names *names = list_journals(run), *read = sheaf_names_new(run->ctx);
    int result = names && read ? replay_last(run, names, owner, read) : -1;
    if (result == 0 && sheaf_names_count(read) > 0)
        result = find_last_chunks(run);
    for (uint32_t i = 0; result == 0 && i < sheaf_names_count(read); i++)
        run->runners[run_find_runner(run, sheaf_names_text(read, i))].folded = run->has_news = true;
    for (uint32_t runner = 0; result == 0 && runner < run->runner_count; runner++)
        run_close_runner(run, runner);
    sheaf_names_free(names);
    sheaf_names_free(read);
    if (run->lost_records)
        doubt_retired(run);
    return result;
}

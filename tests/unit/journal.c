/* Journals and checkpoints: cut at every byte, damaged at every byte, and read in any order. */
#include "engine/rundir/adopt.h"
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/frame.h"
#include "engine/rundir/keys.h"
#include "tests/unit/unit.h"
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TASKS = 4, FAILING_TASK = 2 };

static unsigned warnings;

static void count_warning(void *data, bool warning, const char *text)
{
    (void)data, (void)text;
    warnings += warning;
}

static struct run *begin_run(void)
{
    write_file("t.txt", "a\nb\nc\nd\n");
    sheaf_host_listen(ctx, count_warning, NULL);
    struct sheaf_workflow *flow = sheaf_workflow_read(ctx, "t.txt", "lines");
    struct run *run = run_recover(ctx, ".");
    ck_assert_int_eq(run_adopt(run, flow, workflow_keys(ctx, flow)), 1);
    ck_ok(run_set_plan(run, sheaf_plan_make(ctx, flow)));
    return run;
}

static void record(struct journal *journal, uint32_t task, uint32_t attempt,
                   enum sheaf_task_state state)
{
    struct result result = {.start = 1, .attempt = attempt, .state = (uint8_t)state};
    ck_ok(journal_record(journal, task, &result));
}

/* A start and an end for each task, in turn. Returns the journal's path. */
static char *write_journal(struct sheaf_text *bytes)
{
    struct run *run = begin_run();
    struct journal *journal = journal_create(run, &(struct runner_record){.cores = 1});
    for (uint32_t task = 0; task < TASKS; task++) {
        record(journal, task, 1, SHEAF_RUNNING);
        record(journal, task, 1, task == FAILING_TASK ? SHEAF_FAILED : SHEAF_DONE);
    }
    struct byte_range needed;
    ck_ok(journal_sync(journal, &needed));
    ck_assert(needed.start == 0 && needed.end == JOURNAL_HEADER_SIZE + 2 * TASKS * FRAME_SIZE);
    char *path = run_path(run, "journals/%s", journal_name(journal));
    ck_ok(journal_close(journal));
    ck_ok(read_file(path, bytes));
    run_free(run);
    return path;
}

static size_t end_frame_offset(uint32_t task)
{
    return JOURNAL_HEADER_SIZE + (2 * (size_t)task + 1) * FRAME_SIZE;
}

/* The tasks that are done once the journal has these bytes, as bits. */
static unsigned done_with(const char *path, const char *bytes, size_t length)
{
    AUTOCLOSE_FD int fd = open(path, O_WRONLY | O_CLOEXEC);
    ck_assert(write_all(fd, bytes, length) == 0 && ftruncate(fd, (off_t)length) == 0);
    warnings = 0;
    struct run *run = run_open(ctx, ".", RUN_JOURNALS);
    ck_assert_msg(run, "%s", sheaf_error(ctx));
    unsigned done = 0;
    for (uint32_t task = 0; task < TASKS; task++)
        done |= (unsigned)(run->results[task].state == SHEAF_DONE) << task;
    run_free(run);
    return done;
}

START_TEST(a_cut_at_any_byte_is_quiet)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    SHEAF_AUTOFREE char *path = write_journal(&bytes);
    for (size_t length = 0; length <= bytes.length; length++) {
        unsigned expected = 0;
        for (uint32_t task = 0; task < TASKS; task++)
            if (task != FAILING_TASK && end_frame_offset(task) + FRAME_SIZE <= length)
                expected |= 1U << task;
        ck_assert_uint_eq(done_with(path, bytes.data, length), expected);
        ck_assert_uint_eq(warnings, 0);
    }
}
END_TEST

START_TEST(a_flip_at_any_byte_costs_only_its_frame)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    SHEAF_AUTOFREE char *path = write_journal(&bytes);
    uint64_t seed = 3;
    for (size_t at = 0; at < bytes.length; at++) {
        unsigned expected = 0;
        for (uint32_t task = 0; task < TASKS; task++)
            if (task != FAILING_TASK && at - end_frame_offset(task) >= FRAME_SIZE)
                expected |= 1U << task;
        char original = bytes.data[at];
        bytes.data[at] = (char)(original ^ 1 << sheaf_random(&seed) % 8);
        ck_assert_uint_eq(done_with(path, bytes.data, bytes.length), expected);
        ck_assert_uint_eq(warnings, at < bytes.length - FRAME_SIZE);
        bytes.data[at] = original;
    }
}
END_TEST

START_TEST(a_frame_counts_only_in_its_own_place)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    SHEAF_AUTOFREE char *path = write_journal(&bytes);
    memmove(bytes.data + JOURNAL_HEADER_SIZE, bytes.data + end_frame_offset(0), FRAME_SIZE);
    ck_assert_uint_eq(done_with(path, bytes.data, JOURNAL_HEADER_SIZE + FRAME_SIZE), 0);
}
END_TEST

START_TEST(journals_can_be_read_in_any_order)
{
    struct run *run = begin_run();
    struct journal *journals[2];
    for (uint32_t i = 0; i < 2; i++) {
        journals[i] = journal_create(run, &(struct runner_record){.cores = 1});
        record(journals[i], 0, i + 1, i ? SHEAF_RUNNING : SHEAF_DONE);
        record(journals[i], 1, 1, i ? SHEAF_FAILED : SHEAF_DONE);
        ck_ok(journal_flush(journals[i]));
    }
    for (size_t first = 0; first < 2; first++) {
        struct run *reader = run_open(ctx, ".", 0);
        ck_assert_int_eq(run_read_journal(reader, journal_name(journals[first])), 1);
        ck_assert_int_eq(run_read_journal(reader, journal_name(journals[!first])), 1);
        ck_assert_int_eq(reader->results[0].state, SHEAF_RUNNING);
        ck_assert_int_eq(reader->results[1].state, SHEAF_DONE);
        ck_assert_uint_eq(reader->earlier_count, 2);
        run_free(reader);
    }
    ck_ok(journal_close(journals[0]));
    ck_ok(journal_close(journals[1]));
    run_free(run);
}
END_TEST

START_TEST(a_checkpoint_replaces_the_journal)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    SHEAF_AUTOFREE char *path = write_journal(&bytes);
    struct run *run = run_recover(ctx, ".");
    struct byte_range needed;
    struct stat snapshot;
    ck_ok(run_checkpoint(run, &needed));
    run_free(run);
    ck_ok(stat("snapshot.3", &snapshot));
    ck_assert(needed.start == 0 && needed.end == (uint64_t)snapshot.st_size);
    ck_assert(access("snapshot.1", F_OK) < 0 && access(path, F_OK) < 0);
    /* As if a kill had come before the pruning. */
    write_file(path, "");
    ck_assert_uint_eq(done_with(path, bytes.data, JOURNAL_HEADER_SIZE + FRAME_SIZE), 0xB);
}
END_TEST

START_TEST(a_reader_catches_up_with_a_checkpoint)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    SHEAF_AUTOFREE char *path = write_journal(&bytes);
    struct run *reader = run_open(ctx, ".", 0), *owner = run_recover(ctx, ".");
    ck_ok(run_checkpoint(owner, NULL));
    ck_assert(access(path, F_OK) < 0);
    ck_ok(run_catch_up(reader));
    struct sheaf_counts counts = run_settle(reader);
    ck_assert(counts.done == TASKS - 1 && counts.failed == 1);
    run_free(reader);
    run_free(owner);
}
END_TEST

/* Stored runs are matched by these, so they may never change. */
START_TEST(keys_are_fixed)
{
    write_file("t.csv", "id,after,command\na,,true\nb,,true\nc,a b,true\n");
    struct sheaf_workflow *flow = sheaf_workflow_read(ctx, "t.csv", "table");
    SHEAF_AUTOFREE struct key *keys = workflow_keys(ctx, flow);
    ck_assert_uint_eq(keys[0].low, UINT64_C(0xA9BDBD5E510CAB93));
    ck_assert_uint_eq(keys[1].low, UINT64_C(0x4676543D35D208A9));
    ck_assert_uint_eq(keys[2].high, UINT64_C(0x977A1AE6670BE389));
    sheaf_workflow_free(flow);
}
END_TEST

SUITE("journal", a_cut_at_any_byte_is_quiet, a_flip_at_any_byte_costs_only_its_frame,
      a_frame_counts_only_in_its_own_place, journals_can_be_read_in_any_order,
      a_checkpoint_replaces_the_journal, a_reader_catches_up_with_a_checkpoint, keys_are_fixed);

/* Series of checkpoints, through the public calls. */
#include "core/base/system.h"
#include "tests/unit/unit.h"
#include <glob.h>
#include <sheaf/checkpoint.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct sheaf_checkpoint *begin(uint32_t version, uint64_t after, int64_t value)
{
    struct sheaf_checkpoint *checkpoint = sheaf_checkpoint_begin(ctx, ".", "s", version, after);
    ck_assert_msg(checkpoint, "%s", sheaf_error(ctx));
    sheaf_write_integer(checkpoint->writer, "value", value);
    return checkpoint;
}

static uint64_t commit(struct sheaf_checkpoint *checkpoint, uint32_t keep)
{
    ck_ok(sheaf_checkpoint_commit(checkpoint, keep));
    uint64_t epoch = checkpoint->epoch;
    ck_ok(sheaf_checkpoint_close(checkpoint));
    return epoch;
}

static uint64_t save(int64_t value, uint32_t keep)
{
    return commit(begin(1, 0, value), keep);
}

/* Gives the value, or -1 if there is none, and in `found` what was said of the checkpoint. */
static int64_t restore(uint64_t below, struct sheaf_checkpoint *found)
{
    struct sheaf_checkpoint *checkpoint = sheaf_checkpoint_restore(ctx, ".", "s", 2, below);
    ck_assert_msg(checkpoint, "%s", sheaf_error(ctx));
    *found = *checkpoint;
    int64_t value = checkpoint->reader ? sheaf_read_integer(checkpoint->reader, "value") : -1;
    ck_ok(sheaf_checkpoint_close(checkpoint));
    return value;
}

static void ck_files(const char *expected)
{
    SHEAF_AUTOTEXT struct sheaf_text names = {0};
    glob_t found;
    ck_assert_int_eq(glob("*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        sheaf_text_printf(&names, "%s%s", i ? " " : "", found.gl_pathv[i]);
    globfree(&found);
    ck_assert_str_eq(names.data, expected);
}

static void ck_restore_fails(const char *part)
{
    ck_assert_ptr_null(sheaf_checkpoint_restore(ctx, ".", "s", 2, 0));
    ck_failure(part);
}

static void hear(void *heard, bool warning, const char *text)
{
    ck_assert(warning);
    sheaf_text_add(heard, text);
}

START_TEST(the_newest_are_kept_and_restored)
{
    struct sheaf_checkpoint found;
    ck_assert_int_eq(restore(0, &found), -1);
    ck_assert(found.epoch == 0 && found.newest == 0);
    for (int64_t epoch = 1; epoch <= 11; epoch++)
        ck_assert_uint_eq(save(100 + epoch, 3), (uint64_t)epoch);
    ck_files("s.10 s.11 s.9");
    ck_assert_int_eq(restore(0, &found), 111);
    ck_assert_int_eq(restore(11, &found), 110);
    ck_assert(found.epoch == 10 && found.newest == 11 && found.damaged == 0);
    ck_assert_uint_eq(commit(begin(1, 40, 0), 0), 41);
    ck_files("s.10 s.11 s.41 s.9");
    save(0, 1);
    ck_files("s.42");
}

START_TEST(a_damaged_one_is_passed_over_and_does_not_count_as_kept)
{
    SHEAF_AUTOTEXT struct sheaf_text heard = {0};
    struct sheaf_checkpoint found;
    sheaf_host_listen(ctx, hear, &heard);
    save(10, 2);
    save(20, 2);
    restore(0, &found);
    ck_ok(truncate("s.2", (off_t)found.size - 1));
    ck_assert_int_eq(restore(0, &found), 10);
    ck_assert(found.epoch == 1 && found.newest == 2 && found.damaged == 1);
    ck_assert_ptr_nonnull(strstr(heard.data, "./s.2: damaged at byte"));
    save(30, 2);
    ck_files("s.1 s.2 s.3");
    save(40, 2);
    ck_files("s.3 s.4");
}

START_TEST(only_checkpoints_of_the_type_are_removed)
{
    commit(sheaf_checkpoint_begin(ctx, ".", "other", 1, 0), 1);
    ck_ok(rename("other.1", "s.2"));
    write_file("s.1", "");
    write_file("s.7", "mine\n");
    write_file("s.3.0123abcd.tmp", "mine\n");
    ck_assert_uint_eq(save(0, 1), 8);
    ck_ok(link("s.8", "s.8.copy"));
    ck_ok(symlink("s.8.copy", "s.4"));
    save(0, 1);
    ck_files("s.1 s.2 s.3.0123abcd.tmp s.4 s.7 s.8.copy s.9");

    struct sheaf_checkpoint *checkpoint = begin(1, 0, 0);
    write_file("s.10", "mine\n");
    ck_assert_int_eq(sheaf_checkpoint_commit(checkpoint, 1), -1);
    ck_failure("cannot write ./s.10: File exists");
    sheaf_checkpoint_close(checkpoint);
    ck_assert(file_begins_with("s.10", "mine"));
    ck_files("s.1 s.10 s.2 s.3.0123abcd.tmp s.4 s.7 s.8.copy s.9");
}

START_TEST(an_unfinished_one_changes_nothing)
{
    save(10, 1);
    struct sheaf_checkpoint *checkpoint = begin(1, 0, 20), found;
    sheaf_write_list(checkpoint->writer, "unended", 1);
    ck_ok(sheaf_checkpoint_close(checkpoint));
    ck_assert_int_eq(sheaf_fault(ctx), SHEAF_FAULT_NONE);
    checkpoint = begin(1, 0, 20);
    sheaf_write_list(checkpoint->writer, "unended", 1);
    ck_assert_int_eq(sheaf_checkpoint_commit(checkpoint, 1), -1);
    ck_failure("unfinished");
    ck_assert_int_eq(sheaf_checkpoint_commit(checkpoint, 1), -1);
    ck_failure("is not being written");
    sheaf_checkpoint_close(checkpoint);
    ck_files("s.1");

    pid_t child = fork();
    if (child == 0 && sheaf_checkpoint_begin(ctx, ".", "s", 1, 0))
        raise(SIGKILL);
    int status = 0;
    ck_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    ck_assert_int_eq(restore(0, &found), 10);
    save(30, 0);
    ck_files("s.1 s.2");
}

START_TEST(what_cannot_be_read_is_not_taken_for_absence)
{
    struct sheaf_checkpoint found;
    save(10, 0);
    ck_assert(restore(0, &found) == 10 && found.version == 1);
    commit(begin(3, 0, 20), 0);
    ck_restore_fails("./s.2: its s format is version 3");
    ck_ok(symlink("nowhere", "s.3"));
    ck_restore_fails("cannot read ./s.3: No such file");
    ck_ok(symlink("s.4", "s.4"));
    ck_restore_fails("cannot read ./s.4: Too many levels");

    struct sheaf_checkpoint *checkpoint = sheaf_checkpoint_restore(ctx, ".", "s", 1, 2);
    sheaf_read_integer(checkpoint->reader, "value");
    sheaf_read_integer(checkpoint->reader, "one too many");
    ck_assert_int_eq(sheaf_checkpoint_close(checkpoint), -1);
    ck_failure("./s.1: ");
}

START_TEST(bad_names_are_refused)
{
    static const char *const types[] = {"", "a b", "../a", "a.b",
                                        "abcdefghijklmnopqrstuvwxyz0123456"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(types); i++) {
        ck_assert_ptr_null(sheaf_checkpoint_begin(ctx, ".", types[i], 1, 0));
        ck_failure("1 to 32 letters");
        ck_assert_ptr_null(sheaf_checkpoint_restore(ctx, ".", types[i], 1, 0));
        ck_failure("1 to 32 letters");
    }
    ck_assert_ptr_null(sheaf_checkpoint_begin(ctx, "absent", "s", 1, 0));
    ck_failure("cannot write absent/s.1");
    write_file("s.999999999999999999", "");
    ck_assert_ptr_null(sheaf_checkpoint_begin(ctx, ".", "s", 1, 0));
    ck_failure("no epoch is left");
}

START_TEST(a_reader_keeps_up_with_a_writer_that_prunes)
{
    enum { LAST = 200 };
    save(1, 1);
    pid_t child = fork();
    if (child == 0) {
        for (int64_t value = 2; value <= LAST; value++)
            save(value, 1);
        raise(SIGKILL);
    }
    struct sheaf_checkpoint found;
    while (waitpid(child, NULL, WNOHANG) == 0) {
        int64_t value = restore(0, &found);
        ck_assert_int_eq(value, (int64_t)found.epoch);
    }
    ck_assert_int_eq(restore(0, &found), LAST);
}

SUITE("checkpoint", the_newest_are_kept_and_restored,
      a_damaged_one_is_passed_over_and_does_not_count_as_kept,
      only_checkpoints_of_the_type_are_removed, an_unfinished_one_changes_nothing,
      what_cannot_be_read_is_not_taken_for_absence, bad_names_are_refused,
      a_reader_keeps_up_with_a_writer_that_prunes);

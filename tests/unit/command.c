/* <sheaf/command.h> */
#include "core/base/system.h"
#include "tests/unit/unit.h"
#include <fcntl.h>
#include <sheaf/command.h>
#include <sys/file.h>
#include <sys/wait.h>

START_TEST(words_input_and_environment_arrive_as_they_are)
{
    SHEAF_AUTOCOMMAND struct sheaf_command sh = {
        .environment = (char *[]){"PATH=/usr/bin:/bin", "KEPT=1", "HIDDEN=2", NULL},
        .hide = (const char *const[]){"HID", NULL},
        .directory = "/",
        .input = "in"};
    SHEAF_COMMAND_ADD(&sh, "sh", "-c", "cat; echo \"$0|$KEPT$HIDDEN|$PWD\"; echo a >&2; exit 4");
    sheaf_command_addf(&sh, "%d $x 'y'", 7);
    for (int run = 0; run < 2; run++) {
        ck_ok(sheaf_command_run(ctx, &sh));
        ck_assert_int_eq(sh.status, 4);
        ck_assert_str_eq(sh.output.data, "in7 $x 'y'|1|/\n");
        ck_assert_str_eq(sh.errors.data, "a\n");
    }
}

START_TEST(a_missing_program_is_the_systems_fault)
{
    SHEAF_AUTOCOMMAND struct sheaf_command command = {0};
    ck_assert_int_eq(sheaf_command_run(ctx, &command), -1);
    ck_failure("has no words");
    SHEAF_COMMAND_ADD(&command, "./missing");
    ck_ok(sheaf_command_run(ctx, &command));
    ck_assert_int_eq(command.status, SHEAF_COMMAND_MISSING);
    sheaf_command_fail(ctx, &command, SHEAF_FAULT_INPUT);
    ck_assert_int_eq(sheaf_fault(ctx), SHEAF_FAULT_SYSTEM);
    ck_failure("cannot run ./missing: No such file");
}

START_TEST(a_signal_is_told_from_a_high_status)
{
    SHEAF_AUTOCOMMAND struct sheaf_command sh = {.input = "kill -KILL $$"};
    SHEAF_COMMAND_ADD(&sh, "sh");
    ck_ok(sheaf_command_run(ctx, &sh));
    ck_assert(sh.status == 137 && sh.signal == 9);
    sheaf_command_fail(ctx, &sh, SHEAF_FAULT_INPUT);
    ck_assert_int_eq(sheaf_fault(ctx), SHEAF_FAULT_SYSTEM);
    ck_failure("sh was ended by signal 9");
    sh.input = "exit 137";
    ck_ok(sheaf_command_run(ctx, &sh));
    ck_assert(sh.status == 137 && sh.signal == 0);
}

START_TEST(a_time_limit_ends_its_children_too)
{
    SHEAF_AUTOCOMMAND struct sheaf_command sh = {.time_limit = 0.3};
    SHEAF_COMMAND_ADD(&sh, "sh", "-c", "flock lock sleep 1000; true");
    ck_ok(sheaf_command_run(ctx, &sh));
    ck_assert(sh.timed_out);
    sheaf_command_fail(ctx, &sh, SHEAF_FAULT_INPUT);
    ck_failure("sh gave no answer in 300 ms");
    AUTOCLOSE_FD int lock = open("lock", O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    ck_assert_int_eq(flock(lock, LOCK_EX), 0);
}

START_TEST(several_run_at_once_and_freeing_ends_one)
{
    SHEAF_AUTOCOMMAND struct sheaf_command waiter = {.time_limit = 100};
    SHEAF_AUTOCOMMAND struct sheaf_command maker = {0};
    SHEAF_COMMAND_ADD(&waiter, "sh", "-c", "until test -e go; do sleep 0.01; done");
    SHEAF_COMMAND_ADD(&maker, "sh", "-c", ": >go; exec sleep 1000");
    ck_ok(sheaf_command_start(ctx, &waiter));
    ck_ok(sheaf_command_start(ctx, &maker));
    ck_ok(sheaf_command_wait(ctx, &waiter));
    ck_assert_int_eq(waiter.status, 0);
    sheaf_command_free(&maker);
    ck_assert_int_eq(waitpid(-1, NULL, WNOHANG), -1);
}

SUITE("command", words_input_and_environment_arrive_as_they_are,
      a_missing_program_is_the_systems_fault, a_signal_is_told_from_a_high_status,
      a_time_limit_ends_its_children_too, several_run_at_once_and_freeing_ends_one);

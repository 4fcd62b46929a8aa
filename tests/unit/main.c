/* Runs every registered suite, or those that CK_RUN_SUITE names. */
#include "engine/rundir/disk.h"
#include "tests/unit/unit.h"
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct sheaf_ctx *ctx;

static SRunner *runner;
static char scratch[] = "/tmp/sheaf-unit-XXXXXX";

static void set_up(void)
{
    char directory[sizeof scratch + 8];
    snprintf(directory, sizeof directory, "%s/XXXXXX", scratch);
    ck_assert_ptr_nonnull(mkdtemp(directory));
    ck_assert_int_eq(chdir(directory), 0);
    ctx = sheaf_host_new(NULL);
    ck_assert_ptr_nonnull(ctx);
}

static void tear_down(void)
{
    sheaf_host_free(ctx);
}

void unit_register(const char *name, const TTest *const *tests)
{
    Suite *suite = suite_create(name);
    TCase *group = tcase_create(name);
    tcase_add_checked_fixture(group, set_up, tear_down);
    tcase_set_timeout(group, 120);
    for (; *tests; tests++)
        tcase_add_test(group, *tests);
    suite_add_tcase(suite, group);
    if (runner)
        srunner_add_suite(runner, suite);
    else
        runner = srunner_create(suite);
}

void ck_failure(const char *part)
{
    ck_assert_msg(sheaf_fault(ctx) && strstr(sheaf_error(ctx), part), "wanted \"%s\", got \"%s\"",
                  part, sheaf_error(ctx));
    sheaf_recover(ctx);
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    ck_assert_int_ge(fputs(text, file), 0);
    ck_assert_int_eq(fclose(file), 0);
}

int main(void)
{
    if (!mkdtemp(scratch))
        return EXIT_FAILURE;
    srunner_run_all(runner, CK_ENV);
    /* A mistyped CK_RUN_SUITE runs nothing, which must not pass. */
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    remove_tree(scratch);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

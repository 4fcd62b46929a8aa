/* What the Check suites share. All of them link into one program. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include "core/host/host.h"
#include <check.h>

/* Each test gets a fresh host with the build tree's plugins, and runs in an empty directory. */
extern struct sheaf_ctx *ctx;

/* SUITE("names", first_test, second_test); registers tests made with START_TEST. */
#define SUITE(name, ...)                                                                           \
    __attribute__((constructor)) static void register_suite(void)                                  \
    {                                                                                              \
        unit_register(name, (const TTest *[]){__VA_ARGS__, NULL});                                 \
    }                                                                                              \
    struct unused
void unit_register(const char *name, const TTest *const *tests);

/* Requires a call to succeed, showing its failure if it does not. */
#define ck_ok(call) ck_assert_msg((call) >= 0, "%s: %s", #call, sheaf_error(ctx))
/* Requires a recorded failure that contains `part`, and clears it. */
void ck_failure(const char *part);
/* Writes a file in the test's directory. */
void write_file(const char *path, const char *text);

/* The path of something under tests/fixtures. */
#define FIXTURE(path) FIXTURES "/" path

#endif

/* What the libFuzzer targets share. Each holds several parsers, and an input's first byte chooses
 * one; seeds.py knows the same letters. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "core/host/host.h"

struct trial {
    struct sheaf_ctx *ctx;
    const char *bytes; /* followed by a NUL */
    size_t length;
    const char *path; /* of a file that holds them */
};

struct parser {
    char letter;
    /* Returns 0, or -1 with a failure recorded. */
    int (*parse)(const struct trial *trial, const char *choice);
    const char *choice;
};

/* Each target defines this table, which ends with {0}. */
extern const struct parser parsers[];

/* Replaces what the trial's file holds. */
void trial_save(const void *bytes, size_t length);

/* A broken promise is a finding too. */
#define REQUIRE(ctx, condition) ((condition) ? (void)0 : trial_abort(ctx, #condition))
_Noreturn void trial_abort(const struct sheaf_ctx *ctx, const char *condition);

#endif

/* The conformance checks: for each kind of plugin, what the host relies on it to do. */
#ifndef CLI_KIT_CHECK_CHECK_H
#define CLI_KIT_CHECK_CHECK_H

#include "core/host/host.h"
#include <sheaf/format.h>

/* The plugin under test. Asking the host for its kind and name gives this very plugin. */
struct subject {
    struct sheaf_ctx *ctx, *plugin; /* the latter is an open instance */
    enum sheaf_kind kind;
    const char *name;
    const char *scratch;        /* a directory for the checks' files */
    const char *const *samples; /* from the user, then NULL */
    bool may_submit;
    int variant;
};

/* A check's result, if not 0 or -1. The first two have their reason recorded as a failure, and are
 * shown as skipped. */
enum {
    CHECK_SKIPPED = 1,   /* the plugin was not asked */
    CHECK_REFUSED,       /* it was, and said why it would not */
    CHECK_NOT_APPLICABLE /* it lacks the operation */
};

/* What a pass shows. */
enum evidence {
    OF_CONDUCT,     /* nothing that a plugin which refuses all work could not do too */
    OF_WORK,        /* that the plugin does its job */
    OF_WORK_AT_LAST /* the same, but it is tried only on one that has refused all work so far */
};

/* Each runs in a process of its own. */
struct check {
    const char *title;
    int (*run)(const struct subject *subject);
    int variant;
    enum evidence evidence;
};

/* Each ends with {0}. */
extern const struct check format_checks[], serializer_checks[], clusterer_checks[], packer_checks[],
    split_checks[], locality_checks[], codec_checks[], trace_checks[], executor_checks[];

/* support.c */

int skip(struct sheaf_ctx *ctx, const char *reason);
/* Whether the failure is that the plugin refused its input, and said why. */
bool was_refusal(const struct sheaf_ctx *ctx);
/* A check's result after a failure: CHECK_REFUSED or -1. */
int refused_or_failed(const struct sheaf_ctx *ctx);
/* After feeding a plugin bad input: forgets a refusal, and returns -1 for any other failure. */
int forgive_refusal(struct sheaf_ctx *ctx);

uint64_t random_below(uint64_t *seed, uint64_t limit);
void random_fill(uint64_t *seed, void *bytes, size_t length);
bool same_text(const struct sheaf_text *a, const struct sheaf_text *b);
/* The path of a file in the scratch directory, written unless `bytes` is NULL. The caller frees it.
 */
char *scratch_file(const struct subject *subject, const char *name, const void *bytes,
                   size_t length);

/* Reads bytes, and returns -1 if it is left with a failure that must not be forgiven. */
typedef int attempt_fn(const struct subject *subject, const char *bytes, size_t length);
/* Attempts noise, and `good` cut short and with bytes changed. */
int attempt_damaged(const struct subject *subject, const struct sheaf_text *good,
                    attempt_fn *attempt);
/* Checks the `match` operation of a format or a trace plugin. */
int check_match(struct sheaf_ctx *ctx,
                enum sheaf_match (*match)(const char *, const char *, size_t));

/* workflows.c */

enum shape {
    SHAPE_SINGLE,
    SHAPE_BAG,
    SHAPE_BARE_BAG, /* only commands */
    SHAPE_CHAIN,
    SHAPE_FAN,
    SHAPE_TANGLE,  /* children come before their parents in the input */
    SHAPE_AWKWARD, /* ids and commands that look like markup and shell syntax */
    SHAPE_PIECES,  /* numbered tasks, each with a split of one file */
};
struct sheaf_workflow *sample_workflow(struct sheaf_ctx *ctx, enum shape shape);

#endif

/* What the readers of traces share. */
#ifndef PLUGINS_TRACE_READING_H
#define PLUGINS_TRACE_READING_H

#include "bytes.h"
#include <sheaf/trace.h>

#define TIMEOUT_OPTION                                                                             \
    {                                                                                              \
        "timeout", SHEAF_DURATION, "60s", "Give up when a pipe is silent this long; 0 never does"  \
    }

#define UNIT_OPTION                                                                                \
    {                                                                                              \
        "unit", SHEAF_CHOICE, "auto|ns|us",                                                        \
            "The unit of time, which the file does not state; auto tells it from the date"         \
    }

/* HPCToolkit once counted microseconds. As nanoseconds, those would be dates before April 1973. */
static inline int64_t chosen_tick(const struct sheaf_ctx *ctx, int64_t first_time)
{
    const char *unit = sheaf_option_text(ctx, "unit");
    bool looks_old =
        first_time >= INT64_C(100000000000000) && first_time < INT64_C(100000000000000000);
    return strcmp(unit, "us") == 0 || (strcmp(unit, "auto") == 0 && looks_old) ? 1000 : 1;
}

static inline enum sheaf_match match_magic(const char *magic, const char *head)
{
    return strncmp(head, magic, strlen(magic)) == 0 ? SHEAF_MATCH_CONTENT : SHEAF_MATCH_NONE;
}

/* Consumes the bytes that the format begins with. */
static inline int expect_magic(struct sheaf_ctx *ctx, struct sheaf_input *in, const char *magic)
{
    const char *head;
    size_t length = strlen(magic);
    ssize_t held = sheaf_input_peek(in, length, &head);
    if (held < (ssize_t)length || memcmp(head, magic, length) != 0)
        return sheaf_fail(ctx, "is not a trace in the %s format", sheaf_name(ctx));
    sheaf_input_skip(in, length);
    return 0;
}

/* Reads all of something, which `what` names. */
static inline int read_whole(struct sheaf_ctx *ctx, struct sheaf_input *in, void *buffer,
                             size_t length, const char *what)
{
    ssize_t got = sheaf_input_read(in, buffer, length);
    if (got == (ssize_t)length)
        return 0;
    return sheaf_fail(ctx, "the input ends %s %s", got ? "inside" : "before", what);
}

/* Whether input is left, without waiting for a pipe to close. */
static inline bool more_at_hand(struct sheaf_ctx *ctx, struct sheaf_input *in)
{
    const char *rest;
    sheaf_input_set_timeout(in, 0.001);
    bool more = sheaf_input_peek(in, 1, &rest) > 0;
    sheaf_recover(ctx);
    return more;
}

#endif

/* Trace readers, and the codecs under them. */
#include "fuzz.h"
#include <sheaf/trace.h>

/* In place of zlib's, or no change to a native block would get past its checksum. */
__attribute__((visibility("default"))) unsigned long crc32_z(unsigned long crc, const void *bytes,
                                                             size_t length)
{
    (void)crc, (void)bytes, (void)length;
    return 0;
}

static int check_timeline(struct sheaf_ctx *ctx, void *data, const struct sheaf_timeline *timeline)
{
    uint64_t *sum = data;
    REQUIRE(ctx, timeline->count <= SHEAF_MAX_RECORDS);
    /* Reading the ends lets the sanitizer see whether the arrays are as long as is said. */
    if (timeline->count > 0)
        *sum +=
            (uint64_t)timeline->time[timeline->count - 1] + timeline->context[timeline->count - 1];
    return 0;
}

static int read_trace(const struct trial *trial, const char *format)
{
    uint64_t sum = 0;
    struct sheaf_listener listener = {
        .size = sizeof listener, .data = &sum, .threads = 1, .timeline = check_timeline};
    return sheaf_trace_read(trial->ctx, trial->path, format, &listener);
}

const struct parser parsers[] = {
    {'r', read_trace, "packets,compression=0"},
    {'z', read_trace, "packets,compression=1"},
    {'n', read_trace, "native"},
    {'h', read_trace, "hpctrace"},
    {'d', read_trace, "tracedb"},
    {0},
};

#include "cli/kit/check/check.h"
#include "engine/rundir/disk.h"
#include <errno.h>
#include <sheaf/trace.h>

enum { RANKS = 3 };

static const struct sheaf_trace_format *ops_of(const struct subject *subject)
{
    return plugin_ops(subject->plugin);
}

static int matches(const struct subject *subject)
{
    return check_match(subject->ctx, ops_of(subject)->match);
}

static int64_t time_of(int64_t rank, int64_t record)
{
    return INT64_C(1700000000000000) + rank + record * (record + 1000);
}

static int invent_records(struct sheaf_ctx *ctx, const struct sheaf_packet *packet,
                          const uint8_t *bytes, int64_t *time, uint32_t *context)
{
    (void)ctx, (void)bytes;
    for (int64_t i = 0; i < packet->count; i++) {
        time[i] = time_of(packet->rank, i);
        context[i] = (uint32_t)((i + packet->rank) % 5);
    }
    return 0;
}

/* Plays a small trace, whose first rank has a single record. */
static int play(struct sheaf_ctx *ctx, struct sheaf_listener *listener, int64_t ranks)
{
    listener->threads = 1;
    struct sheaf_pool *pool = sheaf_pool_new(ctx, NULL, listener);
    if (!pool)
        return -1;
    sheaf_pool_announce(pool, (uint64_t)ranks);
    for (int64_t rank = 0; rank < ranks; rank++) {
        struct sheaf_packet packet = {.size = sizeof packet,
                                      .rank = rank,
                                      .count = 1 + 40 * rank,
                                      .begin = time_of(rank, 0),
                                      .end = time_of(rank, 40 * rank),
                                      .body = "",
                                      .decode = invent_records};
        if (sheaf_pool_add(pool, &packet) < 0)
            break;
    }
    return sheaf_pool_finish(pool);
}

static int note_records(struct sheaf_ctx *ctx, void *text, const struct sheaf_timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++) {
        int64_t record[] = {timeline->rank, timeline->time[i], timeline->context[i]};
        sheaf_text_add_bytes(text, record, sizeof record);
    }
    return sheaf_text_get(ctx, text) ? 0 : -1;
}

static struct sheaf_listener noting(struct sheaf_text *records, uint32_t threads)
{
    return (struct sheaf_listener){.size = sizeof(struct sheaf_listener),
                                   .data = records,
                                   .threads = threads,
                                   .in_order = true,
                                   .timeline = note_records};
}

static int read_records(const struct subject *subject, const char *path, uint32_t threads,
                        struct sheaf_text *records)
{
    struct sheaf_listener listener = noting(records, threads);
    return path ? sheaf_trace_read(subject->ctx, path, subject->name, &listener) : -1;
}

static int load(struct sheaf_ctx *ctx, const char *path, struct sheaf_text *bytes)
{
    return read_file(path, bytes) < 0 ? sheaf_fail_system(ctx, errno, "cannot read %s", path) : 0;
}

static int write_trace(const struct subject *subject, const char *path, int64_t ranks,
                       struct sheaf_text *bytes)
{
    struct sheaf_listener listener = {.size = sizeof listener};
    struct sheaf_trace_writer *writer =
        path ? sheaf_trace_writer_new(subject->ctx, path, subject->name, &listener) : NULL;
    int result = writer ? play(subject->ctx, &listener, ranks) : -1;
    sheaf_trace_writer_free(writer);
    return result < 0 ? -1 : load(subject->ctx, path, bytes);
}

static int writes(const struct subject *subject)
{
    if (!ops_of(subject)->write)
        return CHECK_NOT_APPLICABLE;
    SHEAF_AUTOFREE char *path = scratch_file(subject, "trace", NULL, 0);
    SHEAF_AUTOTEXT struct sheaf_text empty = {0};
    SHEAF_AUTOTEXT struct sheaf_text first = {0};
    SHEAF_AUTOTEXT struct sheaf_text second = {0};
    if (write_trace(subject, path, 0, &empty) < 0 ||
        write_trace(subject, path, RANKS, &first) < 0 ||
        write_trace(subject, path, RANKS, &second) < 0)
        return -1;
    if (same_text(&first, &empty))
        return sheaf_fail(subject->ctx, "it writes the same with records as without");
    if (!same_text(&first, &second))
        return sheaf_fail(subject->ctx, "the same trace was written in two different ways");
    return 0;
}

static int reads_its_own(const struct subject *subject)
{
    if (!ops_of(subject)->write || !ops_of(subject)->read)
        return CHECK_NOT_APPLICABLE;
    SHEAF_AUTOFREE char *path = scratch_file(subject, "trace", NULL, 0);
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    SHEAF_AUTOTEXT struct sheaf_text played = {0};
    SHEAF_AUTOTEXT struct sheaf_text read = {0};
    struct sheaf_listener listener = noting(&played, 1);
    if (play(subject->ctx, &listener, RANKS) < 0 || write_trace(subject, path, RANKS, &bytes) < 0 ||
        read_records(subject, path, 2, &read) < 0)
        return -1;
    return same_text(&played, &read) ? 0 : sheaf_fail(subject->ctx, "other records came back");
}

static int reads_samples(const struct subject *subject)
{
    if (!ops_of(subject)->read)
        return CHECK_NOT_APPLICABLE;
    for (const char *const *sample = subject->samples; *sample; sample++) {
        SHEAF_AUTOTEXT struct sheaf_text one = {0};
        SHEAF_AUTOTEXT struct sheaf_text several = {0};
        if (read_records(subject, *sample, 1, &one) < 0 ||
            read_records(subject, *sample, 4, &several) < 0)
            return -1;
        if (!same_text(&one, &several))
            return sheaf_fail(subject->ctx, "%s gives other records on several threads", *sample);
    }
    return *subject->samples ? 0 : skip(subject->ctx, "name one with --sample");
}

static int attempt_reading(const struct subject *subject, const char *bytes, size_t length)
{
    SHEAF_AUTOFREE char *path = scratch_file(subject, "input", bytes, length);
    SHEAF_AUTOTEXT struct sheaf_text records = {0};
    read_records(subject, path, 1, &records);
    return forgive_refusal(subject->ctx);
}

static int survives_damage(const struct subject *subject)
{
    if (!ops_of(subject)->read)
        return CHECK_NOT_APPLICABLE;
    SHEAF_AUTOFREE char *path = scratch_file(subject, "trace", NULL, 0);
    SHEAF_AUTOTEXT struct sheaf_text good = {0};
    int result = 0;
    if (*subject->samples)
        result = load(subject->ctx, *subject->samples, &good);
    else if (ops_of(subject)->write)
        result = write_trace(subject, path, RANKS, &good);
    return result < 0 ? -1 : attempt_damaged(subject, &good, attempt_reading);
}

const struct check trace_checks[] = {
    {"leaves other formats' files alone", matches, 0, OF_CONDUCT},
    {"writes a trace, the same way each time", writes, 0, OF_WORK},
    {"reads back what it wrote", reads_its_own, 0, OF_WORK},
    {"reads a sample, alike on one thread and on several", reads_samples, 0, OF_WORK},
    {"reads damaged input, or says why not", survives_damage, 0, OF_CONDUCT},
    {0},
};

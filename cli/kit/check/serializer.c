#include "cli/kit/check/check.h"
#include "cli/kit/check/script.h"
#include "core/base/stream.h"
#include <sheaf/serializer.h>

enum { RANDOM_STREAMS = 200, DAMAGED_SEED = 3 };

static int write_script(const struct subject *subject, enum script script, uint64_t seed,
                        struct sheaf_text *bytes)
{
    struct sheaf_output *out = sheaf_output_memory(subject->ctx, bytes);
    struct player player = {.ctx = subject->ctx, .seed = seed};
    if (out && (player.writer = sheaf_writer_open(subject->ctx, subject->name, out)))
        play(&player, script);
    int result = sheaf_writer_close(player.writer);
    sheaf_output_discard(out);
    return result;
}

/* Takes the stream. Returns 1 if a wrong value came back, and -1 for any other failure. */
static int read_script(const struct subject *subject, enum script script, uint64_t seed,
                       struct sheaf_input *in)
{
    struct player player = {.ctx = subject->ctx, .seed = seed};
    if (in && (player.reader = sheaf_reader_open(subject->ctx, subject->name, in)))
        play(&player, script);
    int result = sheaf_reader_close(player.reader);
    sheaf_input_close(in);
    return player.mismatch ? 1 : result;
}

static int read_bytes(const struct subject *subject, enum script script, uint64_t seed,
                      const char *bytes, size_t length)
{
    return read_script(subject, script, seed,
                       sheaf_input_memory(subject->ctx, "the stream", bytes, length));
}

static int round_trips(const struct subject *subject)
{
    enum script script = (enum script)subject->variant;
    unsigned streams = script == SCRIPT_RANDOM ? RANDOM_STREAMS : 1;
    for (unsigned seed = 0; seed < streams; seed++) {
        SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
        if (write_script(subject, script, seed, &bytes) < 0 ||
            read_bytes(subject, script, seed, bytes.data, bytes.length) != 0)
            return -1;
    }
    return 0;
}

struct trickle {
    const struct sheaf_text *bytes;
    size_t next;
};

static ssize_t give_one_byte(void *state, void *buffer, size_t size)
{
    (void)size;
    struct trickle *trickle = state;
    if (trickle->next == trickle->bytes->length)
        return 0;
    *(char *)buffer = trickle->bytes->data[trickle->next++];
    return 1;
}

static int reads_a_trickle(const struct subject *subject)
{
    for (unsigned seed = 0; seed < RANDOM_STREAMS / 10; seed++) {
        SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
        struct source source = {give_one_byte, NULL, &(struct trickle){&bytes, 0}};
        if (write_script(subject, SCRIPT_RANDOM, seed, &bytes) < 0 ||
            read_script(subject, SCRIPT_RANDOM, seed,
                        input_new(subject->ctx, "the stream", source)))
            return -1;
    }
    return 0;
}

static int notices_a_cut(const struct subject *subject)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    if (write_script(subject, SCRIPT_RANDOM, DAMAGED_SEED, &bytes) < 0)
        return -1;
    for (size_t length = 0; length < bytes.length; length += 1 + bytes.length / 1000)
        if (read_bytes(subject, SCRIPT_RANDOM, DAMAGED_SEED, bytes.data, length) > 0 ||
            forgive_refusal(subject->ctx) < 0)
            return sheaf_fail_within(subject->ctx, "cut at byte %zu", length);
    return 0;
}

static int attempt_reading(const struct subject *subject, const char *bytes, size_t length)
{
    read_bytes(subject, SCRIPT_RANDOM, DAMAGED_SEED, bytes, length);
    return forgive_refusal(subject->ctx);
}

static int survives_damage(const struct subject *subject)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    if (write_script(subject, SCRIPT_RANDOM, DAMAGED_SEED, &bytes) < 0)
        return -1;
    return attempt_damaged(subject, &bytes, attempt_reading);
}

const struct check serializer_checks[] = {
    {"keeps numbers at every boundary", round_trips, SCRIPT_NUMBERS, OF_WORK},
    {"keeps any string, and absent apart from empty", round_trips, SCRIPT_STRINGS, OF_WORK},
    {"keeps arrays of several segments", round_trips, SCRIPT_ARRAYS, OF_WORK},
    {"keeps the deepest nesting", round_trips, SCRIPT_DEEP, OF_WORK},
    {"keeps random streams", round_trips, SCRIPT_RANDOM, OF_WORK},
    {"reads a stream that arrives byte by byte", reads_a_trickle, 0, OF_WORK},
    {"invents no value for a stream that is cut short", notices_a_cut, 0, OF_WORK},
    {"survives damaged data", survives_damage, 0, OF_WORK},
    {0},
};

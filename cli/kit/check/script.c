#include "cli/kit/check/script.h"
#include "cli/kit/check/check.h"
#include <float.h>
#include <math.h>
#include <string.h>

static void expect(struct player *player, bool same, const char *type)
{
    if (same || !sheaf_reader_ok(player->reader))
        return;
    player->mismatch = type;
    sheaf_reader_fail(player->reader, "another %s came back", type);
}

/* Labels are for people: any text may be one, and reading goes without them. */
static const char *label(struct player *player)
{
    static const char *const labels[] = {NULL, "name", "", "<a b=\"&'\">\n", "\xFF\x01"};
    return labels[random_below(&player->seed, SHEAF_COUNT_OF(labels))];
}

#define PLAY(player, type, value, same)                                                            \
    do {                                                                                           \
        const char *name = label(player);                                                          \
        if ((player)->writer)                                                                      \
            sheaf_write_##type((player)->writer, name, value);                                     \
        else                                                                                       \
            expect(player, same(sheaf_read_##type((player)->reader, NULL), value), #type);         \
    } while (0)

static bool same_integer(int64_t a, int64_t b)
{
    return a == b;
}

static bool same_real(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static bool same_string(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void play_integers(struct player *player, uint64_t bits)
{
    PLAY(player, integer, (int64_t)bits, same_integer);
    PLAY(player, int64, (int64_t)bits, same_integer);
    PLAY(player, int32, (int32_t)bits, same_integer);
    PLAY(player, bool, bits & 1, same_integer);
}

static void play_bytes(struct player *player, const char *bytes, size_t length)
{
    if (player->writer) {
        sheaf_write_bytes(player->writer, "bytes", bytes, length);
        return;
    }
    size_t got;
    const void *read = sheaf_read_bytes(player->reader, NULL, &got);
    expect(player, got == length && memcmp(read, bytes, length) == 0, "run of bytes");
}

/* Constant, evenly rising, narrow or wide: a serializer may treat each in its own way. */
static void make_elements(uint64_t *seed, enum sheaf_element element, void *values, size_t count)
{
    uint64_t value = sheaf_random(seed) >> random_below(seed, 64);
    uint64_t step = random_below(seed, 3) - 1,
             jitter = sheaf_random(seed) >> random_below(seed, 64);
    jitter *= random_below(seed, 2);
    for (size_t i = 0; i < count; i++, value += step) {
        uint64_t bits = value + (sheaf_random(seed) & jitter);
        if (element == SHEAF_ARRAY_UINT8)
            ((uint8_t *)values)[i] = (uint8_t)bits;
        else if (element == SHEAF_ARRAY_UINT32)
            ((uint32_t *)values)[i] = (uint32_t)bits;
        else if (element == SHEAF_ARRAY_INT64)
            ((int64_t *)values)[i] = (int64_t)bits;
        else
            ((double *)values)[i] = (double)(int64_t)bits / 1000;
    }
}

static void play_array(struct player *player, enum sheaf_element element, size_t count)
{
    size_t size = sheaf_element_size(element), got;
    SHEAF_AUTOFREE void *values = sheaf_alloc(player->ctx, count, size);
    if (!values)
        return;
    make_elements(&player->seed, element, values, count);
    if (player->writer) {
        sheaf_write_array(player->writer, "array", element, values, count);
        return;
    }
    SHEAF_AUTOFREE void *read = sheaf_read_array(player->reader, NULL, element, count, &got);
    expect(player, read && got == count && memcmp(read, values, count * size) == 0, "array");
}

enum group { RECORD, PAIR, LIST, DICTIONARY, OBJECT, SEQUENCE, GROUPS };

static void write_begin(struct sheaf_writer *writer, enum group group, size_t count,
                        const char *type)
{
    if (group == RECORD)
        sheaf_write_record(writer, "record");
    else if (group == PAIR)
        sheaf_write_pair(writer, NULL);
    else if (group == LIST)
        sheaf_write_list(writer, "list", count);
    else if (group == DICTIONARY)
        sheaf_write_dictionary(writer, NULL, count);
    else if (group == OBJECT)
        sheaf_write_object(writer, "object", type);
    else
        sheaf_write_sequence(writer, NULL);
}

static void play_begin(struct player *player, enum group group, size_t count, const char *type)
{
    struct sheaf_reader *reader = player->reader;
    if (player->writer)
        write_begin(player->writer, group, count, type);
    else if (group == RECORD)
        sheaf_read_record(reader, NULL);
    else if (group == PAIR)
        sheaf_read_pair(reader, NULL);
    else if (group == LIST)
        expect(player, sheaf_read_list(reader, NULL, SIZE_MAX) == count, "count");
    else if (group == DICTIONARY)
        expect(player, sheaf_read_dictionary(reader, NULL, SIZE_MAX) == count, "count");
    else if (group == OBJECT)
        expect(player, same_string(sheaf_read_object(reader, NULL), type), "object type");
    else
        sheaf_read_sequence(reader, NULL);
}

static void play_segment(struct player *player, size_t count)
{
    if (player->writer)
        sheaf_write_segment(player->writer, count);
    else
        expect(player, sheaf_read_segment(player->reader) == count, "count");
}

static void play_end(struct player *player)
{
    if (player->writer)
        sheaf_write_end(player->writer);
    else
        sheaf_read_end(player->reader);
}

static void play_item(struct player *player, int depth);

static void play_group(struct player *player, int depth, const char *type)
{
    enum group group = (enum group)random_below(&player->seed, GROUPS);
    size_t count = random_below(&player->seed, 4);
    play_begin(player, group, count, type);
    size_t items = count;
    if (group == PAIR)
        items = 2;
    else if (group == DICTIONARY || group == SEQUENCE)
        items = 2 * count;
    for (size_t i = 0; i < items; i++) {
        if (group == SEQUENCE && i % 2 == 0)
            play_segment(player, 2);
        play_item(player, depth - 1);
    }
    play_end(player);
}

static void play_item(struct player *player, int depth)
{
    uint64_t *seed = &player->seed, bits = sheaf_random(seed);
    char text[24] = "";
    size_t length = random_below(seed, sizeof text);
    random_fill(seed, text, length);
    for (size_t i = 0; bits & 1 && i < length; i++)
        text[i] = (char)(' ' + (text[i] & 0x3F));
    double real;
    memcpy(&real, &bits, sizeof real);
    if (random_below(seed, 5) == 0) {
        bool present = bits & 2;
        PLAY(player, optional, present, same_integer);
        if (!present)
            return;
    }
    int64_t integer = (int64_t)bits / (INT64_C(1) << random_below(seed, 63));
    switch (random_below(seed, depth ? 10 : 5)) {
    case 0:
        PLAY(player, integer, integer, same_integer);
        break;
    case 1:
        PLAY(player, real, real, same_real);
        break;
    case 2:
        PLAY(player, string, text, same_string);
        break;
    case 3:
        play_bytes(player, text, length);
        break;
    case 4:
        play_array(player, (enum sheaf_element)(SHEAF_ARRAY_UINT8 + bits / 4 % 4), length);
        break;
    default:
        play_group(player, depth, text);
    }
}

static void play_numbers(struct player *player)
{
    static const double reals[] = {0,       -0.0,         0.1,      1.0 / 3,   -1e300, DBL_MAX,
                                   DBL_MIN, DBL_TRUE_MIN, INFINITY, -INFINITY, NAN};
    for (int shift = 0; shift < 64; shift++) {
        uint64_t power = UINT64_C(1) << shift;
        play_integers(player, power);
        play_integers(player, power - 1);
        play_integers(player, 0 - power);
        play_integers(player, ~power);
    }
    for (size_t i = 0; i < SHEAF_COUNT_OF(reals); i++)
        PLAY(player, real, reals[i], same_real);
}

static void play_strings(struct player *player)
{
    static const char *const strings[] = {NULL,
                                          "",
                                          " ",
                                          " padded ",
                                          "a\r\nb\rc\n\t",
                                          "<a b='c'>&amp;]]>\"",
                                          "\xC3\xA9\xF0\x9F\x8C\xBE",
                                          "\xC3",
                                          "\xED\xA0\x80",
                                          "\xEF\xBF\xBE",
                                          "\xEF\xBB\xBFmark",
                                          "\xC2\x85\xE2\x80\xA8"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(strings); i++)
        PLAY(player, optional_string, strings[i], same_string);
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        char text[] = {(char)byte, '\0'};
        PLAY(player, string, text, same_string);
        play_bytes(player, text, 1);
    }
    SHEAF_AUTOFREE char *longest = sheaf_alloc(player->ctx, SHEAF_MAX_LINE + 1, 1);
    if (!longest)
        return;
    play_bytes(player, longest, SHEAF_MAX_LINE);
    memset(longest, 'x', SHEAF_MAX_LINE);
    PLAY(player, string, longest, same_string);
}

static void play_arrays(struct player *player)
{
    static const size_t counts[] = {0, 1, 2, SHEAF_ARRAY_SEGMENT, 2 * SHEAF_ARRAY_SEGMENT + 1};
    for (size_t i = 0; i < SHEAF_COUNT_OF(counts); i++)
        for (enum sheaf_element element = SHEAF_ARRAY_UINT8; element <= SHEAF_ARRAY_REAL; element++)
            play_array(player, element, counts[i]);
}

static void play_deep(struct player *player)
{
    for (int depth = 0; depth < SHEAF_MAX_DEPTH; depth++) {
        play_begin(player, SEQUENCE, 0, NULL);
        play_segment(player, 1);
    }
    play_array(player, SHEAF_ARRAY_UINT8, 1);
    for (int depth = 0; depth < SHEAF_MAX_DEPTH; depth++)
        play_end(player);
}

static void play_random(struct player *player)
{
    for (int i = 0; i < 8; i++)
        play_item(player, 3);
}

void play(struct player *player, enum script script)
{
    static void (*const scripts[])(struct player *) = {
        [SCRIPT_NUMBERS] = play_numbers, [SCRIPT_STRINGS] = play_strings,
        [SCRIPT_ARRAYS] = play_arrays,   [SCRIPT_DEEP] = play_deep,
        [SCRIPT_RANDOM] = play_random,
    };
    scripts[script](player);
}

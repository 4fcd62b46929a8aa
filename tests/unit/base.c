/* Units, text, collections and streams. */
#include "core/base/names.h"
#include "tests/unit/unit.h"
#include <string.h>
#include <unistd.h>
#include <zlib.h>

START_TEST(durations)
{
    static const struct {
        const char *text;
        double seconds;
    } good[] = {{"90", 90},           {"90s", 90},    {"1.5h", 5400},  {"1:30:00", 5400},
                {"1:30", 90},         {"250ms", .25}, {"1h30m", 5400}, {"2 Days", 172800},
                {"1-0:00:01", 86401}, {"1e3", 1000}};
    static const char *const bad[] = {"",     "-1",  "s",      "1x",   "nan",     "0x10",
                                      "1:60", "1:",  ":1",     "1e10", "1:2:3:4", "1-2:3",
                                      "1h30", "1,5", "1.5:00", "1h-5m"};
    double seconds;
    for (size_t i = 0; i < SHEAF_COUNT_OF(good); i++) {
        ck_assert_msg(sheaf_parse_duration(good[i].text, &seconds), "%s", good[i].text);
        ck_assert_double_eq(seconds, good[i].seconds);
    }
    for (size_t i = 0; i < SHEAF_COUNT_OF(bad); i++)
        ck_assert_msg(!sheaf_parse_duration(bad[i], &seconds), "%s", bad[i]);
}
END_TEST

START_TEST(sizes_and_ranges)
{
    int64_t bytes;
    ck_assert(sheaf_parse_size("4096", &bytes) && bytes == 4096);
    ck_assert(sheaf_parse_size("64M", &bytes) && bytes == 64 << 20);
    ck_assert(sheaf_parse_size("1.5 gib", &bytes) && bytes == INT64_C(3) << 29);
    ck_assert(!sheaf_parse_size("1.5", &bytes) && !sheaf_parse_size("-1K", &bytes));
    ck_assert(!sheaf_parse_size("1Q", &bytes) && !sheaf_parse_size("99999P", &bytes));

    struct sheaf_range range;
    ck_assert(sheaf_parse_range("1:1000:5", &range) && range.count == 200);
    ck_assert(sheaf_parse_range("3:-3:-2", &range) && range.count == 4);
    ck_assert(sheaf_parse_range("2:1", &range) && range.count == 0);
    ck_assert(sheaf_parse_range("-9223372036854775808:9223372036854775807", &range));
    ck_assert(range.count == UINT64_MAX);
    ck_assert(!sheaf_parse_range("1:2:0", &range) && !sheaf_parse_range("1", &range));
}
END_TEST

#define ck_shown(call, expected)                                                                   \
    do {                                                                                           \
        struct sheaf_shown shown = call;                                                           \
        ck_assert_str_eq(shown.text, expected);                                                    \
    } while (0)

START_TEST(numbers_for_people)
{
    ck_shown(sheaf_show_duration(0.34), "340 ms");
    ck_shown(sheaf_show_duration(12.54), "12.5 s");
    ck_shown(sheaf_show_duration(59.99), "1m 00s");
    ck_shown(sheaf_show_duration(7500), "2h 05m");
    ck_shown(sheaf_show_size(1.5 * (1 << 30)), "1.5 GiB");
    ck_shown(sheaf_show_count(1000000), "1,000,000");
    ck_shown(sheaf_show_integer(INT64_MIN), "-9223372036854775808");
}
END_TEST

START_TEST(quoted_words_come_back)
{
    static const char alphabet[] = "a'\"\\ \t\n$`=%~#*;\xC3";
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char word[8] = "";
        for (size_t i = sheaf_random(&seed) % sizeof word; i-- > 0;)
            word[i] = alphabet[sheaf_random(&seed) % (sizeof alphabet - 1)];
        SHEAF_AUTOTEXT struct sheaf_text command = {0};
        SHEAF_AUTOTEXT struct sheaf_text words = {0};
        sheaf_text_add_word(&command, word);
        ck_assert_uint_eq(sheaf_command_words(command.data, &words), 1);
        ck_assert_str_eq(words.data, word);
    }
}
END_TEST

START_TEST(only_plain_words_are_split)
{
    static const char *const needs_shell[] = {"a $b",  "a \"$b\"", "a > b",   "a; b",
                                              "A=1 b", "a *",      "a ~",     "a #b",
                                              "a 'b",  "a\nb",     "a {b,c}", "! a"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(needs_shell); i++) {
        SHEAF_AUTOTEXT struct sheaf_text words = {0};
        ck_assert_msg(!sheaf_command_words(needs_shell[i], &words), "%s", needs_shell[i]);
        ck_assert_uint_eq(words.length, 0);
    }
}
END_TEST

START_TEST(the_first_failure_is_kept_and_made_safe)
{
    sheaf_fail_at(ctx, "f", 3, "bad \033[2J \xC2\x9B \xFF \xC3\xA9");
    sheaf_fail_system(ctx, 0, "later");
    sheaf_fail_within(ctx, "outer");
    ck_assert_int_eq(sheaf_fault(ctx), SHEAF_FAULT_INPUT);
    ck_assert_str_eq(sheaf_error(ctx), "outer: f:3: bad \\x1b[2J \\xc2\\x9b \\xff \xC3\xA9");
}
END_TEST

START_TEST(names_keep_their_codes_and_places)
{
    struct sheaf_names *names = sheaf_names_new(ctx);
    const char *first = sheaf_names_text(names, sheaf_names_add(names, "0", 1));
    for (uint32_t i = 1; i < 5000; i++) {
        struct sheaf_shown text = sheaf_show_integer(i);
        ck_assert((i % 2 ? names_append : sheaf_names_add)(names, text.text, strlen(text.text)) ==
                  i);
    }
    ck_assert_uint_eq(sheaf_names_find(names, "49999", 4), 4999);
    ck_assert_uint_eq(sheaf_names_find(names, "5000", 4), SHEAF_NONE);
    ck_assert_ptr_eq(sheaf_names_text(names, sheaf_names_add(names, "0", 1)), first);
    sheaf_names_free(names);
}
END_TEST

START_TEST(sort_and_heap_agree)
{
    enum { MOST = 500 };
    uint64_t seed = 2;
    for (uint32_t count = 1; count < MOST; count += 31) {
        int64_t key[MOST], negated[MOST];
        uint32_t up[MOST], down[MOST];
        struct sheaf_heap heap = {0};
        for (uint32_t i = 0; i < count; i++) {
            key[i] =
                (int64_t)(sheaf_random(&seed) % 64) * 123456789012345 - INT64_C(4000000000000000);
            negated[i] = -key[i];
            up[i] = down[i] = i;
            ck_ok(sheaf_heap_push(ctx, &heap, key[i], i));
        }
        ck_ok(sheaf_sort(ctx, up, count, key, SHEAF_ASCENDING));
        ck_ok(sheaf_sort(ctx, down, count, negated, SHEAF_DESCENDING));
        for (uint32_t i = 0; i < count; i++)
            ck_assert(sheaf_heap_pop(&heap).item == up[i] && up[i] == down[i] &&
                      (i == 0 || key[up[i - 1]] <= key[up[i]]));
        free(heap.entries);
    }
}
END_TEST

/* The lines of a file, each followed by |; NULL on failure. */
static const char *join_lines(const char *path, struct sheaf_text *joined)
{
    struct sheaf_input *in = sheaf_input_open(ctx, path);
    char *line;
    int got;
    sheaf_text_clear(joined);
    while ((got = sheaf_input_line(in, &line)) > 0)
        sheaf_text_printf(joined, "%s|", line);
    sheaf_input_close(in);
    return got < 0 ? NULL : joined->data;
}

START_TEST(lines_end_as_the_file_has_them)
{
    static const char *const cases[][2] = {{"a\nb", "a|b|"},
                                           {"\xEF\xBB\xBF"
                                            "a\r\n\r\nb\r\n",
                                            "a||b|"},
                                           {"a\rb\r", "a|b|"},
                                           {"printf 'a\rb'\n", "printf 'a\rb'|"}};
    SHEAF_AUTOTEXT struct sheaf_text joined = {0};
    for (size_t i = 0; i < SHEAF_COUNT_OF(cases); i++) {
        write_file("f", cases[i][0]);
        ck_assert_pstr_eq(join_lines("f", &joined), cases[i][1]);
    }
}
END_TEST

START_TEST(gzip_members_are_joined_and_a_cut_is_noticed)
{
    SHEAF_AUTOTEXT struct sheaf_text joined = {0};
    for (int member = 0; member < 2; member++) {
        gzFile file = gzopen("f", "ab");
        gzprintf(file, "%d\n", member);
        gzclose(file);
    }
    ck_assert_pstr_eq(join_lines("f", &joined), "0|1|");
    ck_assert_int_eq(truncate("f", 40), 0);
    ck_assert_ptr_null(join_lines("f", &joined));
    ck_failure("f: the gzip data is truncated");
}
END_TEST

START_TEST(json_and_seconds)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    struct sheaf_output *out = sheaf_output_memory(ctx, &text);
    sheaf_output_json(out, "\"\\\n</script>\xFF\xC3\xA9");
    for (const double *seconds = (const double[]){12.5, 0.000001, 0.9999999, -3, 0};
         *seconds != 0;) {
        sheaf_output_text(out, " ");
        sheaf_output_seconds(out, *seconds++);
    }
    ck_ok(sheaf_output_close(out));
    ck_assert_str_eq(text.data,
                     "\"\\\"\\\\\\u000a\\u003c/script>\\ufffd\xC3\xA9\" 12.5 0.000001 1 -3");
}
END_TEST

SUITE("base", durations, sizes_and_ranges, numbers_for_people, quoted_words_come_back,
      only_plain_words_are_split, the_first_failure_is_kept_and_made_safe,
      names_keep_their_codes_and_places, sort_and_heap_agree, lines_end_as_the_file_has_them,
      gzip_members_are_joined_and_a_cut_is_noticed, json_and_seconds);

/* The exact bytes of each encoding, and the host's own checks. Round trips are the conformance
 * checks of `sheaf plugins check`, which tests/cli/test_plugin_check.py runs on each serializer. */
#include "engine/rundir/disk.h"
#include "tests/unit/unit.h"
#include <sheaf/serializer.h>
#include <stdio.h>
#include <string.h>

static struct sheaf_text bytes;
static struct sheaf_output *out;
static struct sheaf_input *in;

static struct sheaf_writer *writing(const char *serializer)
{
    sheaf_text_clear(&bytes);
    out = sheaf_output_memory(ctx, &bytes);
    struct sheaf_writer *writer = sheaf_writer_open(ctx, serializer, out);
    ck_assert_msg(writer, "%s", sheaf_error(ctx));
    return writer;
}

static int written(struct sheaf_writer *writer)
{
    int result = sheaf_writer_close(writer);
    sheaf_output_discard(out);
    return result;
}

static struct sheaf_reader *reading(const char *serializer, const char *data, size_t length)
{
    in = sheaf_input_memory(ctx, "stream", data, length);
    struct sheaf_reader *reader = sheaf_reader_open(ctx, serializer, in);
    ck_assert_msg(reader, "%s", sheaf_error(ctx));
    return reader;
}
#define READING(serializer, literal) reading(serializer, literal, sizeof(literal) - 1)

static int done(struct sheaf_reader *reader)
{
    int result = sheaf_reader_close(reader);
    sheaf_input_close(in);
    return result;
}

static void ck_refused(struct sheaf_reader *reader, const char *why)
{
    ck_assert_int_eq(done(reader), -1);
    ck_failure(why);
}

static void ck_hex(const char *expected)
{
    SHEAF_AUTOTEXT struct sheaf_text hex = {0};
    for (size_t i = 0; i < bytes.length; i++)
        sheaf_text_printf(&hex, "%02x", (unsigned char)bytes.data[i]);
    ck_assert_str_eq(sheaf_text_get(ctx, &hex), expected);
}

START_TEST(vlongs_are_hadoops)
{
    SHEAF_AUTOTEXT struct sheaf_text table = {0};
    ck_ok(read_file(FIXTURE("serializer/vlong.tsv"), &table));
    int rows = 0;
    for (char *rest = strchr(table.data, '\n') + 1; *rest; rows++) {
        int64_t value;
        ck_assert(sheaf_parse_integer(strsep(&rest, "\t"), &value));
        struct sheaf_writer *writer = writing("writable");
        sheaf_write_integer(writer, NULL, value);
        ck_ok(written(writer));
        ck_hex(strsep(&rest, "\n"));
        struct sheaf_reader *reader = reading("writable", bytes.data, bytes.length);
        ck_assert_int_eq(sheaf_read_integer(reader, NULL), value);
        ck_ok(done(reader));
    }
    ck_assert_int_gt(rows, 10);
}

START_TEST(an_object_is_angels_envelope)
{
    SHEAF_AUTOTEXT struct sheaf_text angel = {0};
    ck_ok(read_file(FIXTURE("serializer/init-func.bin"), &angel));
    struct sheaf_writer *writer = writing("writable");
    sheaf_write_object(writer, "function", "org.example.ConstantInit");
    sheaf_write_int32(writer, "row", 7);
    sheaf_write_real(writer, "value", 0.5);
    sheaf_write_end(writer);
    ck_ok(written(writer));
    ck_assert_uint_eq(bytes.length, angel.length);
    ck_assert_mem_eq(bytes.data, angel.data, angel.length);
}

static void write_one_of_each(const char *serializer)
{
    struct sheaf_writer *writer = writing(serializer);
    sheaf_write_dictionary(writer, "d", 1);
    sheaf_write_string(writer, "key", "a<");
    sheaf_write_pair(writer, NULL);
    sheaf_write_int32(writer, NULL, -2);
    sheaf_write_optional_string(writer, "s", NULL);
    sheaf_write_end(writer);
    sheaf_write_end(writer);
    sheaf_write_sequence(writer, NULL);
    sheaf_write_segment(writer, 1);
    sheaf_write_real(writer, NULL, 2.5);
    sheaf_write_end(writer);
    sheaf_write_array(writer, NULL, SHEAF_ARRAY_UINT32, (uint32_t[]){300, 5}, 2);
    sheaf_write_optional_string(writer, NULL, "\x01");
    ck_assert_uint_eq(sheaf_writer_count(writer), 9);
    ck_ok(written(writer));
}

/* Stored files hold these bytes, so they can never change. */
START_TEST(the_encodings_are_fixed)
{
    write_one_of_each("writable");
    ck_hex("0000000102613cfffffffe00"
           "00000001400400000000000000000000"
           "000000020000012c00000005010101");
    write_one_of_each("binary");
    ck_hex("0202613c0300"
           "02c00800"
           "0410cd04d804020101");
    write_one_of_each("xml");
    ck_assert_str_eq(bytes.data, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                 "<sheaf>\n"
                                 " <dictionary name=\"d\" count=\"1\">\n"
                                 "  <string name=\"key\">a&lt;</string>\n"
                                 "  <pair>\n"
                                 "   <int32>-2</int32>\n"
                                 "   <present name=\"s\">false</present>\n"
                                 "  </pair>\n"
                                 " </dictionary>\n"
                                 " <record>\n"
                                 "  <list count=\"1\">\n"
                                 "   <real>2.5</real>\n"
                                 "  </list>\n"
                                 "  <list count=\"0\"/>\n"
                                 " </record>\n"
                                 " <array count=\"2\">\n"
                                 "  <integer>300</integer>\n"
                                 "  <integer>5</integer>\n"
                                 " </array>\n"
                                 " <present>true</present>\n"
                                 " <string encoding=\"hex\">01</string>\n"
                                 "</sheaf>\n");
}

START_TEST(binary_arrays_are_compact)
{
    enum { COUNT = 100000 };
    SHEAF_AUTOFREE int64_t *values = sheaf_alloc(ctx, COUNT, sizeof *values);
    uint64_t seed = 1;
    for (int jitter = 1; jitter <= 100; jitter += 99) {
        for (int i = 0; i < COUNT; i++)
            values[i] = INT64_C(1700000000000000) + 5000 * (int64_t)i +
                        (int64_t)(sheaf_random(&seed) % (uint64_t)jitter);
        struct sheaf_writer *writer = writing("binary");
        sheaf_write_array(writer, NULL, SHEAF_ARRAY_INT64, values, COUNT);
        ck_ok(written(writer));
        ck_assert_uint_lt(bytes.length, jitter == 1 ? 100 : COUNT + 100);
    }
}

START_TEST(a_miscounted_group_is_not_written)
{
    struct sheaf_writer *writer = writing("binary");
    sheaf_write_list(writer, NULL, 0);
    sheaf_write_bool(writer, NULL, true);
    ck_assert(!sheaf_writer_ok(writer));
    ck_assert_int_eq(written(writer), -1);
    ck_failure("more items than it announced");

    writer = writing("binary");
    sheaf_write_pair(writer, NULL);
    sheaf_write_optional_string(writer, NULL, "one item");
    sheaf_write_end(writer);
    ck_assert_int_eq(written(writer), -1);
    ck_failure("fewer items than it announced");

    writer = writing("binary");
    sheaf_write_record(writer, NULL);
    ck_assert_int_eq(written(writer), -1);
    ck_failure("unfinished");

    writer = writing("binary");
    sheaf_write_end(writer);
    ck_assert_int_eq(written(writer), -1);
    ck_failure("no group to end");

    writer = writing("binary");
    for (int depth = 0; depth <= SHEAF_MAX_DEPTH; depth++)
        sheaf_write_record(writer, NULL);
    ck_assert_int_eq(written(writer), -1);
    ck_failure("too deep");
}

START_TEST(a_count_is_only_a_claim)
{
    size_t count;
    struct sheaf_reader *reader = READING("writable", "\x7f\xff\xff\xff....");
    ck_assert_ptr_null(sheaf_read_array(reader, NULL, SHEAF_ARRAY_INT64, SIZE_MAX, &count));
    ck_assert_uint_eq(count, 0);
    ck_refused(reader, "stream: the data ends too early");

    reader = READING("writable", "\0\0\0\x09");
    ck_assert_uint_eq(sheaf_read_list(reader, "parts", 8), 0);
    ck_refused(reader, "parts: 9 is not from 0 to 8");

    reader = READING("writable", "\xff\xff\xff\xff");
    sheaf_read_bytes(reader, NULL, &count);
    ck_refused(reader, "negative or above 64 MiB");

    uint8_t two[] = {7, 7};
    reader = READING("writable", "\0\0\0\x03xyz");
    sheaf_read_array_into(reader, NULL, SHEAF_ARRAY_UINT8, two, 2);
    ck_assert(two[0] == 0 && two[1] == 0);
    ck_refused(reader, "3 is not from 2 to 2");
}

START_TEST(a_failure_sticks)
{
    struct sheaf_reader *reader = READING("binary", "\x03"
                                                    "a\0b\x02\x01x");
    ck_assert_str_eq(sheaf_read_string(reader, NULL), "");
    ck_assert_int_eq(sheaf_read_integer(reader, NULL), 0);
    ck_assert_str_eq(sheaf_read_string(reader, NULL), "");
    ck_refused(reader, "a string holds a NUL");
}

START_TEST(bad_xml_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        {"<sheaf>\n\n<real>1</real></sheaf>", "line 3: expected <integer>, not <real>"},
        {"<sheaf>\n<integer>1x</integer></sheaf>", "line 2: this is not a valid <integer>"},
        {"<sheaf><integer>1", "ends too early"},
        {"<other/>", "the root element is not <sheaf>"},
        {"<!DOCTYPE sheaf [<!ENTITY n '1'>]><sheaf><integer>&n;</integer></sheaf>", "DOCTYPE"},
    };
    for (size_t i = 0; i < SHEAF_COUNT_OF(cases); i++) {
        struct sheaf_reader *reader = reading("xml", cases[i][0], strlen(cases[i][0]));
        ck_assert_int_eq(sheaf_read_integer(reader, NULL), 0);
        ck_refused(reader, cases[i][1]);
    }
}

SUITE("serializer", vlongs_are_hadoops, an_object_is_angels_envelope, the_encodings_are_fixed,
      binary_arrays_are_compact, a_miscounted_group_is_not_written, a_count_is_only_a_claim,
      a_failure_sticks, bad_xml_is_refused_with_its_line);

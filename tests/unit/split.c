#include "core/kinds/split/split.h"
#include "engine/rundir/disk.h"
#include "tests/unit/unit.h"
#include <fcntl.h>
#include <sheaf/serializer.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct sheaf_split *make(const char *type, const struct sheaf_extent *extents, size_t count,
                                const char *const *arguments)
{
    struct sheaf_split_types *types = sheaf_split_types_new(ctx);
    struct sheaf_split *split = sheaf_split_new(types, type, extents, count, arguments);
    sheaf_split_types_free(types);
    return split;
}

static struct sheaf_split *file_split(const char *path, int64_t start, int64_t length)
{
    struct sheaf_split *split = make("file", &(struct sheaf_extent){path, start, length}, 1, NULL);
    ck_assert_msg(split, "%s", sheaf_error(ctx));
    return split;
}

static struct sheaf_text store(const struct sheaf_split *split, const char *serializer)
{
    struct sheaf_text bytes = {0};
    struct sheaf_output *out = sheaf_output_memory(ctx, &bytes);
    struct sheaf_writer *writer = sheaf_writer_open(ctx, serializer, out);
    ck_ok(sheaf_split_write(ctx, split, writer));
    ck_ok(sheaf_writer_close(writer));
    ck_ok(sheaf_output_close(out));
    return bytes;
}

static struct sheaf_split *load(const char *bytes, size_t length, const char *serializer)
{
    struct sheaf_input *in = sheaf_input_memory(ctx, "stored", bytes, length);
    struct sheaf_reader *reader = sheaf_reader_open(ctx, serializer, in);
    struct sheaf_split_types *types = sheaf_split_types_new(ctx);
    struct sheaf_split *split = sheaf_split_read(types, reader);
    sheaf_split_types_free(types);
    sheaf_reader_close(reader);
    sheaf_input_close(in);
    return split;
}

static bool are_same(const struct sheaf_split *a, const struct sheaf_split *b)
{
    SHEAF_AUTOTEXT struct sheaf_text first = {0}, second = {0};
    ck_ok(split_identify(ctx, a, &first));
    ck_ok(split_identify(ctx, b, &second));
    return first.length == second.length && memcmp(first.data, second.data, first.length) == 0;
}

START_TEST(every_type_comes_back_under_every_serializer)
{
    write_file("a", "one\ntwo\n");
    const struct sheaf_extent parts[] = {{"a", 2, 3}, {"hdfs://nn/<b> & \xff", 5000000000, 1}};
    struct sheaf_split *splits[] = {
        make("file", parts, 1, NULL),
        make("combine", parts, 2, NULL),
        make("combine", NULL, 0, NULL),
        make("colocated", NULL, 0, (const char *[]){"SET.i.{1,9}", "dir", "4", NULL}),
    };
    sheaf_split_set_feeding(splits[0], false, 2);
    const char *serializers[] = {"binary", "writable", "xml"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(splits); i++)
        for (size_t s = 0; s < SHEAF_COUNT_OF(serializers); s++) {
            SHEAF_AUTOTEXT struct sheaf_text bytes = store(splits[i], serializers[s]);
            struct sheaf_split *back = load(bytes.data, bytes.length, serializers[s]);
            ck_assert_msg(back, "%s", sheaf_error(ctx));
            for (size_t other = 0; other < SHEAF_COUNT_OF(splits); other++)
                ck_assert(are_same(back, splits[other]) == (other == i));
            sheaf_split_free(back);
        }
    for (size_t i = 0; i < SHEAF_COUNT_OF(splits); i++)
        sheaf_split_free(splits[i]);
}

START_TEST(the_envelope_is_angels_and_the_payload_hadoops)
{
    SHEAF_AUTOTEXT struct sheaf_text hadoop = {0};
    ck_ok(read_file(FIXTURE("data/hadoop/splits/mapreduce-file-odd-chars.bin"), &hadoop));
    struct sheaf_split *split = file_split("/data/a b%20c#d?e.txt", 1, 2);
    SHEAF_AUTOTEXT struct sheaf_text bytes = store(split, "writable");
    ck_assert_mem_eq(bytes.data, "\0\0\0\4file", 8);
    ck_assert_mem_eq(bytes.data + 8, hadoop.data, hadoop.length);
    sheaf_split_free(split);
}

START_TEST(an_unknown_type_is_named_and_a_path_is_no_type)
{
    ck_assert_ptr_null(load("\0\0\0\6sliver", 10, "writable"));
    ck_failure("sliver");
    ck_assert_ptr_null(load("\0\0\0\15../split/file", 17, "writable"));
    ck_failure("../split/file");
}

START_TEST(every_truncation_is_refused)
{
    const struct sheaf_extent parts[] = {{"a", 2, 3}, {"b", 0, 1}};
    struct sheaf_split *split = make("combine", parts, 2, NULL);
    SHEAF_AUTOTEXT struct sheaf_text bytes = store(split, "writable");
    for (size_t length = 0; length < bytes.length; length++) {
        ck_assert_ptr_null(load(bytes.data, length, "writable"));
        ck_failure("stored");
    }
    sheaf_split_free(split);
}

START_TEST(a_stored_split_notices_that_its_file_changed)
{
    write_file("a", "one\ntwo\n");
    struct sheaf_split *planned = file_split("a", 0, 3);
    SHEAF_AUTOTEXT struct sheaf_text bytes = store(planned, "binary");
    AUTOCLOSE_FD int sink = open("sink", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    ck_ok(split_feed(ctx, planned, sink));

    write_file("a", "uno\ndos\n");
    ck_ok(utimensat(AT_FDCWD, "a", (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 1}}, 0));
    struct sheaf_split *loaded = load(bytes.data, bytes.length, "binary");
    struct sheaf_split *fresh = file_split("a", 0, 3);
    ck_assert(are_same(planned, loaded) && !are_same(planned, fresh));
    ck_assert_int_eq(split_feed(ctx, loaded, sink), -1);
    ck_failure("a has changed since the plan was made");

    sheaf_split_set_feeding(loaded, false, 0);
    ck_assert(split_feeds(loaded));
    ck_ok(unlink("a"));
    ck_assert_int_eq(split_feed(ctx, loaded, sink), -1);
    ck_failure("is not here now");
    sheaf_split_free(planned);
    sheaf_split_free(loaded);
    sheaf_split_free(fresh);
}

START_TEST(a_task_may_stop_reading)
{
    write_file("a", "one\n");
    int ends[2];
    signal(SIGPIPE, SIG_IGN);
    ck_ok(pipe2(ends, O_CLOEXEC));
    close(ends[0]);
    struct sheaf_split *split = file_split("a", 0, 4);
    ck_ok(split_feed(ctx, split, ends[1]));
    ck_assert_int_eq(sheaf_fault(ctx), SHEAF_FAULT_NONE);
    close(ends[1]);
    sheaf_split_free(split);
}

/* Lines longer than the window that finds their ends, and a CRLF at every place around its edge. */
START_TEST(parts_add_up_to_the_file_wherever_a_line_ends)
{
    enum { WINDOW = 16 << 10, CUT = 10, SIZE = 3 * WINDOW };
    static char text[SIZE + 1];
    for (size_t at = CUT + WINDOW - 3; at < CUT + WINDOW + 3; at++) {
        memset(text, 'x', SIZE);
        text[at] = '\r';
        text[at + 1] = '\n';
        write_file("a", text);
        AUTOCLOSE_FD int sink = open("sink", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        const int64_t edges[] = {0, CUT, 2 * WINDOW, SIZE};
        const int64_t fed[] = {(int64_t)at + 2, SIZE, SIZE};
        for (size_t i = 0; i < SHEAF_COUNT_OF(fed); i++) {
            struct sheaf_split *split = file_split("a", edges[i], edges[i + 1] - edges[i]);
            ck_ok(split_feed(ctx, split, sink));
            ck_assert_int_eq(lseek(sink, 0, SEEK_CUR), fed[i]);
            sheaf_split_free(split);
        }
        SHEAF_AUTOTEXT struct sheaf_text got = {0};
        ck_ok(read_file("sink", &got));
        ck_assert(strcmp(got.data, text) == 0);
    }
}

START_TEST(only_a_file_uri_is_local)
{
    ck_assert_str_eq(sheaf_local_path("a:b"), "a:b");
    ck_assert_str_eq(sheaf_local_path("dir/c:/d"), "dir/c:/d");
    ck_assert_str_eq(sheaf_local_path("file:/a"), "/a");
    ck_assert_str_eq(sheaf_local_path("file:///a"), "/a");
    ck_assert_ptr_null(sheaf_local_path("file://host/a"));
    ck_assert_ptr_null(sheaf_local_path("hdfs://nn:8020/a"));
    ck_assert_ptr_null(sheaf_local_path("viewfs:/a"));
}

SUITE("split", every_type_comes_back_under_every_serializer,
      the_envelope_is_angels_and_the_payload_hadoops,
      an_unknown_type_is_named_and_a_path_is_no_type, every_truncation_is_refused,
      a_stored_split_notices_that_its_file_changed, a_task_may_stop_reading,
      parts_add_up_to_the_file_wherever_a_line_ends, only_a_file_uri_is_local);

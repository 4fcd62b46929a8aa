/* The container of stored files. */
#include "engine/rundir/store/stored.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/store/container.h"
#include "tests/unit/unit.h"
#include <glob.h>
#include <string.h>

static const struct stored_type type = {"sample", 2};

static void choose(const char *serializer, const char *codec)
{
    ck_ok(sheaf_host_set(ctx, "plugins", "serializer", serializer, "test"));
    ck_ok(sheaf_host_set(ctx, "plugins", "codec", codec, "test"));
}

static int64_t number_at(size_t index)
{
    return (int64_t)(index * index % 1000003);
}

static int write_numbers(struct sheaf_writer *writer, const void *count)
{
    sheaf_write_list(writer, "numbers", *(const size_t *)count);
    for (size_t i = 0; i < *(const size_t *)count; i++)
        sheaf_write_int64(writer, NULL, number_at(i));
    sheaf_write_end(writer);
    return 0;
}

static int read_count(struct sheaf_reader *reader, uint32_t version, void *count)
{
    ck_assert_uint_eq(version, type.version);
    *(size_t *)count = sheaf_read_list(reader, "numbers", SIZE_MAX);
    return STORED_ENOUGH;
}

static int read_numbers(struct sheaf_reader *reader, uint32_t version, void *count)
{
    read_count(reader, version, count);
    for (size_t i = 0; i < *(size_t *)count; i++)
        if (sheaf_read_int64(reader, NULL) != number_at(i) && sheaf_reader_ok(reader))
            ck_abort_msg("number %zu is wrong", i);
    sheaf_read_end(reader);
    return 0;
}

static void store(size_t count, struct sheaf_text *bytes)
{
    int64_t size = stored_write(ctx, "file", &type, write_numbers, &count);
    ck_ok(size);
    ck_ok(read_file("file", bytes));
    ck_assert_int_eq(size, (int64_t)bytes->length);
}

static enum stored_result load_bytes(const char *bytes, size_t length)
{
    FILE *file = fopen("file", "w");
    ck_assert(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    return stored_read(ctx, "file", &type, read_numbers, &(size_t){0});
}

static void ck_damaged(const char *bytes, size_t length)
{
    ck_assert_int_eq(load_bytes(bytes, length), STORED_DAMAGED);
    ck_assert_int_eq(strncmp(sheaf_error(ctx), "file: damaged at byte ", 22), 0);
    sheaf_recover(ctx);
}

START_TEST(a_file_opens_under_any_configuration)
{
    static const char *const serializers[] = {"binary", "writable", "xml"};
    struct sheaf_names *codecs = plugins_installed(ctx, SHEAF_KIND_CODEC);
    for (uint32_t i = 0; i < COUNT_OF(serializers) + sheaf_names_count(codecs); i++) {
        SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
        choose(serializers[i % 3], sheaf_names_text(codecs, i % sheaf_names_count(codecs)));
        store(40000, &bytes);
        choose("absent", "absent");
        size_t count = 0;
        ck_assert_int_eq(stored_read(ctx, "file", &type, read_numbers, &count), STORED_OK);
        ck_assert_uint_eq(count, 40000);
    }
    sheaf_names_free(codecs);
}

START_TEST(every_cut_and_every_flipped_bit_is_damage)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    choose("writable", "zlib");
    store(20, &bytes);
    for (size_t at = 0; at < bytes.length; at++) {
        ck_damaged(bytes.data, at);
        for (int bit = 0; bit < 8; bit++) {
            bytes.data[at] ^= (char)(1 << bit);
            ck_damaged(bytes.data, bytes.length);
            bytes.data[at] ^= (char)(1 << bit);
        }
    }
    ck_damaged(bytes.data, bytes.length + 1);
    ck_assert_int_eq(load_bytes(bytes.data, bytes.length), STORED_OK);
}

START_TEST(a_lost_block_is_damage_unless_it_is_not_read)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    choose("writable", "raw");
    store(3 * BLOCK_SIZE / 8, &bytes);
    size_t framed = FRAME_LENGTH + BLOCK_SIZE, second = strcspn(bytes.data, "\n") + 1 + framed;
    memmove(bytes.data + second, bytes.data + second + framed, bytes.length - second - framed);
    ck_damaged(bytes.data, bytes.length - framed);
    size_t count = 0;
    ck_assert_int_eq(stored_read(ctx, "file", &type, read_count, &count), STORED_OK);
    ck_assert_uint_eq(count, 3 * BLOCK_SIZE / 8);
}

/* A whole file with this header, holding an empty list. */
static enum stored_result load_with_header(const char *words)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    sheaf_text_printf(&bytes, "sheaf-stored %s ", words);
    uint64_t checksum = XXH3_64bits(bytes.data, bytes.length);
    sheaf_text_printf(&bytes, CHECKSUM_FORMAT "\n", checksum);
    sheaf_text_add(&bytes, frame_for(&checksum, "", 1, 1).line);
    sheaf_text_add_bytes(&bytes, "", 1);
    sheaf_text_add(&bytes, frame_for(&checksum, "", 0, 0).line);
    return load_bytes(bytes.data, bytes.length);
}

START_TEST(what_cannot_be_read_is_told_from_damage)
{
    static const char *const cases[][2] = {
        {"2 anything", "file: its container format is version 2"},
        {"1 sample 3 binary raw 0", "file: its sample format is version 3"},
        {"1 other 2 binary raw 0", "holds \"other\", not \"sample\""},
        {"1 sample 2 capnproto raw 0", "serializer \"capnproto\" was not found"},
        {"1 sample 2 binary brotli 40000", "codec \"brotli\" was not found"},
        {"1 sample 2 ../serializer/binary raw 0", "was not found"},
        {"1 sample 2 binary zlib,level=1 40000", "was not found"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_int_eq(load_with_header(cases[i][0]), STORED_REFUSED);
        ck_failure(cases[i][1]);
    }
    ck_assert_int_eq(load_with_header("1 sample 2 binary raw 0"), STORED_OK);
    ck_assert_int_eq(load_with_header("1 sample 2 binary another-zlib 1"), STORED_OK);
    ck_assert_int_eq(stored_read(ctx, "absent", &type, read_numbers, NULL), STORED_MISSING);
    ck_failure("absent");
    ck_assert_int_eq(stored_read(ctx, ".", &type, read_numbers, NULL), STORED_FAILED);
    ck_failure("Is a directory");
}

static int give_up(struct sheaf_writer *writer, const void *count)
{
    write_numbers(writer, count);
    return sheaf_fail(ctx, "gave up");
}

START_TEST(a_failed_write_leaves_the_old_file_and_no_other)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    size_t count = 200000;
    store(5, &bytes);
    ck_assert_int_eq(stored_write(ctx, "file", &type, give_up, &count), -1);
    ck_failure("gave up");
    ck_assert_int_eq(stored_read(ctx, "file", &type, read_numbers, &count), STORED_OK);
    ck_assert_uint_eq(count, 5);
    glob_t found;
    ck_assert_int_eq(glob("*", 0, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc, 1);
    globfree(&found);
}

SUITE("stored", a_file_opens_under_any_configuration, every_cut_and_every_flipped_bit_is_damage,
      a_lost_block_is_damage_unless_it_is_not_read, what_cannot_be_read_is_told_from_damage,
      a_failed_write_leaves_the_old_file_and_no_other);

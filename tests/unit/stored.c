/* The container of stored files. */
#include "core/kinds/checkpoint/stored.h"
#include "core/kinds/checkpoint/container.h"
#include "engine/rundir/disk.h"
#include "tests/unit/unit.h"
#include <string.h>
#include <unistd.h>

enum { VERSION_NOW = 2 };
enum finding { WHOLE, MISSING, DAMAGED, REFUSED, FAILED };

static void choose(const char *serializer, const char *codec)
{
    ck_ok(sheaf_host_set(ctx, "plugins", "serializer", serializer, "test"));
    ck_ok(sheaf_host_set(ctx, "plugins", "codec", codec, "test"));
}

static int64_t number_at(size_t index)
{
    return (int64_t)(index * index % 1000003);
}

/* Leaves sample.1, holding `count` numbers, and gives its bytes. */
static void store(size_t count, struct sheaf_text *bytes)
{
    unlink("sample.1");
    struct sheaf_checkpoint *checkpoint =
        sheaf_checkpoint_begin(ctx, ".", "sample", VERSION_NOW, 0);
    ck_assert_ptr_nonnull(checkpoint);
    sheaf_write_list(checkpoint->writer, "numbers", count);
    for (size_t i = 0; i < count; i++)
        sheaf_write_int64(checkpoint->writer, NULL, number_at(i));
    sheaf_write_end(checkpoint->writer);
    ck_ok(sheaf_checkpoint_commit(checkpoint, 1));
    ck_ok(read_file("sample.1", bytes));
    ck_assert_uint_eq(checkpoint->size, bytes->length);
    sheaf_checkpoint_close(checkpoint);
}

static size_t read_numbers(struct sheaf_reader *reader)
{
    size_t count = sheaf_read_list(reader, "numbers", SIZE_MAX);
    for (size_t i = 0; i < count; i++)
        if (sheaf_read_int64(reader, NULL) != number_at(i))
            ck_abort_msg("number %zu is wrong", i);
    sheaf_read_end(reader);
    return count;
}

static enum finding load(size_t *count)
{
    struct stored_file *file = stored_new(ctx, ".", "sample", VERSION_NOW, 1);
    enum finding finding = WHOLE;
    if (stored_open(file) == 0)
        *count = read_numbers(file->checkpoint.reader);
    else if (file->damaged || file->missing)
        finding = file->damaged ? DAMAGED : MISSING;
    else
        finding = sheaf_fault(ctx) == SHEAF_FAULT_SYSTEM ? FAILED : REFUSED;
    ck_ok(sheaf_checkpoint_close(&file->checkpoint));
    return finding;
}

static enum finding load_bytes(const char *bytes, size_t length)
{
    FILE *file = fopen("sample.1", "w");
    ck_assert(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    return load(&(size_t){0});
}

static void ck_damaged(const char *bytes, size_t length)
{
    ck_assert_int_eq(load_bytes(bytes, length), DAMAGED);
    ck_assert_int_eq(strncmp(sheaf_error(ctx), "./sample.1: damaged at byte ", 28), 0);
    sheaf_recover(ctx);
}

START_TEST(a_file_opens_under_any_configuration)
{
    static const char *const serializers[] = {"binary", "writable", "xml"};
    struct sheaf_names *codecs = plugins_installed(ctx, SHEAF_KIND_CODEC);
    for (uint32_t i = 0; i < SHEAF_COUNT_OF(serializers) + sheaf_names_count(codecs); i++) {
        SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
        choose(serializers[i % 3], sheaf_names_text(codecs, i % sheaf_names_count(codecs)));
        store(40000, &bytes);
        choose("absent", "absent");
        size_t count = 0;
        ck_assert_int_eq(load(&count), WHOLE);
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
    ck_assert_int_eq(load_bytes(bytes.data, bytes.length), WHOLE);
}

START_TEST(a_lost_block_is_damage)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    choose("writable", "raw");
    store(3 * BLOCK_SIZE / 8, &bytes);
    size_t framed = FRAME_LENGTH + BLOCK_SIZE, second = strcspn(bytes.data, "\n") + 1 + framed;
    memmove(bytes.data + second, bytes.data + second + framed, bytes.length - second - framed);
    ck_damaged(bytes.data, bytes.length - framed);
}

/* A whole file with this header, holding an empty list. */
static enum finding load_with_header(const char *words)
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
        {"2 anything", "sample.1: its container format is version 2"},
        {"1 sample 3 binary raw 0", "sample.1: its sample format is version 3"},
        {"1 other 2 binary raw 0", "holds \"other\", not \"sample\""},
        {"1 sample 2 capnproto raw 0", "serializer \"capnproto\" was not found"},
        {"1 sample 2 binary brotli 40000", "codec \"brotli\" was not found"},
        {"1 sample 2 ../serializer/binary raw 0", "was not found"},
        {"1 sample 2 binary zlib,level=1 40000", "was not found"},
    };
    for (size_t i = 0; i < SHEAF_COUNT_OF(cases); i++) {
        ck_assert_int_eq(load_with_header(cases[i][0]), REFUSED);
        ck_failure(cases[i][1]);
    }
    ck_assert_int_eq(load_with_header("1 sample 2 binary raw 0"), WHOLE);
    ck_assert_int_eq(load_with_header("1 sample 2 binary another-zlib 1"), WHOLE);
    ck_ok(unlink("sample.1"));
    ck_assert_int_eq(load(&(size_t){0}), MISSING);
    ck_failure("No such file");
    ck_ok(make_directories("sample.1"));
    ck_assert_int_eq(load(&(size_t){0}), FAILED);
    ck_failure("Is a directory");
}

SUITE("stored", a_file_opens_under_any_configuration, every_cut_and_every_flipped_bit_is_damage,
      a_lost_block_is_damage, what_cannot_be_read_is_told_from_damage);

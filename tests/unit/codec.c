/* Choosing codecs, and the zlib wire type. Round trips are among the conformance checks. */
#include "tests/unit/unit.h"
#include <sheaf/codec.h>
#include <string.h>
#include <zlib.h>

static const char text[] = "sheaf sheaf sheaf sheaf sheaf sheaf sheaf sheaf";

START_TEST(the_configured_codec_is_preferred)
{
    ck_ok(sheaf_host_set(ctx, "plugins", "codec", "zlib", "test"));
    SHEAF_AUTOCLOSE struct sheaf_ctx *configured = sheaf_codec_open_wire(ctx, SHEAF_WIRE_ZLIB);
    SHEAF_AUTOCLOSE struct sheaf_ctx *other = sheaf_codec_open_wire(ctx, SHEAF_WIRE_RAW);
    ck_assert_str_eq(sheaf_name(configured), "zlib");
    ck_assert_str_eq(sheaf_name(other), "raw");
}

START_TEST(an_unknown_wire_type_is_not_raw)
{
    ck_assert_ptr_null(sheaf_codec_open_wire(ctx, 2));
    ck_failure("no installed codec reads compression type 2");
}

static void check_against_zlib(struct sheaf_ctx *codec)
{
    unsigned char packed[100] = {0};
    char back[sizeof text];
    uLongf length = sizeof packed;
    ck_assert_int_eq(compress(packed, &length, (const Bytef *)text, sizeof text), Z_OK);
    ck_ok(sheaf_decompress(codec, packed, length, back, sizeof back));
    ck_assert_str_eq(back, text);

    ck_assert_int_eq(sheaf_decompress(codec, packed, length + 1, back, sizeof back), -1);
    ck_failure("other bytes follow");
    ck_assert_int_eq(sheaf_decompress(codec, packed, length - 1, back, sizeof back), -1);
    ck_failure("cut short");
    ck_assert_int_eq(sheaf_decompress(codec, packed, length, back, sizeof back / 2), -1);
    ck_failure("unpacks to more");
    packed[length - 1] ^= 1;
    ck_assert_int_eq(sheaf_decompress(codec, packed, length, back, sizeof back), -1);
    ck_failure("damaged");
}

START_TEST(codecs_of_the_zlib_type_read_zlib)
{
    struct sheaf_names *names = plugins_installed(ctx, SHEAF_KIND_CODEC);
    int checked = 0;
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        SHEAF_AUTOCLOSE struct sheaf_ctx *codec =
            sheaf_open_named(ctx, SHEAF_KIND_CODEC, sheaf_names_text(names, i));
        if (sheaf_codec_wire_type(codec) == SHEAF_WIRE_ZLIB) {
            check_against_zlib(codec);
            checked++;
        }
    }
    sheaf_names_free(names);
    ck_assert_int_gt(checked, 0);
}

START_TEST(bad_requests_are_refused)
{
    ck_assert_ptr_null(sheaf_open(ctx, SHEAF_KIND_CODEC, "zlib,level=10"));
    ck_failure("the highest level is 9");
    SHEAF_AUTOCLOSE struct sheaf_ctx *codec = sheaf_open(ctx, SHEAF_KIND_CODEC, "raw");
    char small[4];
    ck_assert_int_eq(sheaf_compress(codec, text, sizeof text, small, sizeof small), -1);
    ck_failure("needs room");
    ck_assert_int_eq(sheaf_decompress(codec, "ab", 2, small, sizeof small), -1);
    ck_failure("unpacks to 2 bytes, not the 4 announced");
}

SUITE("codec", the_configured_codec_is_preferred, an_unknown_wire_type_is_not_raw,
      codecs_of_the_zlib_type_read_zlib, bad_requests_are_refused);

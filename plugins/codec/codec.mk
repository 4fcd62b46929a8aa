codec_LTLIBRARIES = plugins/codec/raw.la plugins/codec/zlib.la

plugins_codec_zlib_la_LIBADD = $(ZLIB_LIBS)

if HAVE_ZSTD
codec_LTLIBRARIES += plugins/codec/zstd.la
plugins_codec_zstd_la_LIBADD = $(ZSTD_LIBS)
endif

if HAVE_LZ4
codec_LTLIBRARIES += plugins/codec/lz4.la
plugins_codec_lz4_la_LIBADD = $(LZ4_LIBS)
endif

if HAVE_DEFLATE
codec_LTLIBRARIES += plugins/codec/libdeflate.la
plugins_codec_libdeflate_la_LIBADD = $(DEFLATE_LIBS)
endif

pkginclude_HEADERS += include/sheaf/serializer.h include/sheaf/codec.h

library_sources += core/host/codec.c core/host/serializer/nesting.h \
	core/host/serializer/reader.c core/host/serializer/serializer.h core/host/serializer/writer.c
run_sources += core/run/store/columns.c core/run/store/columns.h core/run/store/container.h \
	core/run/store/plan.c core/run/store/read.c core/run/store/stored.h core/run/store/workflow.c \
	core/run/store/write.c

serializer_LTLIBRARIES += plugins/serializer/binary.la plugins/serializer/writable.la \
	plugins/serializer/xml.la
plugins_serializer_xml_la_SOURCES = plugins/serializer/xml/events.c plugins/serializer/xml/read.c \
	plugins/serializer/xml/write.c plugins/serializer/xml/xml.c plugins/serializer/xml/xml.h
plugins_serializer_xml_la_LIBADD = $(XML_LIBS)

codec_LTLIBRARIES += plugins/codec/raw.la plugins/codec/zlib.la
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

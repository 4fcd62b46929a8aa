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

cli_sources += core/cli/plugins.c core/cli/plugins/list.c core/cli/plugins/new.c \
	core/cli/plugins/plugins.h core/cli/plugins/check/check.h core/cli/plugins/check/clusterer.c \
	core/cli/plugins/check/codec.c core/cli/plugins/check/executor.c \
	core/cli/plugins/check/format.c core/cli/plugins/check/locality.c \
	core/cli/plugins/check/packer.c core/cli/plugins/check/run.c core/cli/plugins/check/script.c \
	core/cli/plugins/check/script.h core/cli/plugins/check/serializer.c \
	core/cli/plugins/check/split.c core/cli/plugins/check/support.c core/cli/plugins/check/trace.c \
	core/cli/plugins/check/workflows.c

# What `sheaf plugins new` writes is built into the command.
starters = core/cli/plugins/starters/clusterer.c core/cli/plugins/starters/codec.c \
	core/cli/plugins/starters/executor.c core/cli/plugins/starters/format.c \
	core/cli/plugins/starters/locality.c core/cli/plugins/starters/packer.c \
	core/cli/plugins/starters/plugin.make core/cli/plugins/starters/serializer.c \
	core/cli/plugins/starters/split.c core/cli/plugins/starters/trace.c
nodist_core_libcli_la_SOURCES = core/cli/plugins/starters.c
CLEANFILES += core/cli/plugins/starters.c
core/cli/plugins/starters.c: $(starters)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { \
		echo '#include "core/cli/plugins/plugins.h"'; \
		echo 'const struct starter starters[] = {'; \
		for file in $(starters); do \
			stem=$${file##*/}; echo "{\"$${stem%.*}\","; \
			sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$(srcdir)/$$file" || exit; echo '},'; \
		done; echo '};'; } >$@.tmp && mv $@.tmp $@

EXTRA_DIST += $(starters) doc/examples/embed.c doc/examples/nextfit/Makefile \
	doc/examples/nextfit/nextfit.c tests/frozen tests/install

unit_sources += tests/unit/serializer.c tests/unit/codec.c tests/unit/stored.c \
	tests/unit/stored_plan.c

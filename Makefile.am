# One make for the whole tree. Each fragment adds its files to the lists declared here.

ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(ZLIB_CFLAGS) $(XML_CFLAGS) $(YAJL_CFLAGS) \
	$(YAML_CFLAGS) $(ZSTD_CFLAGS) $(LZ4_CFLAGS) $(DEFLATE_CFLAGS) $(CURL_CFLAGS) $(PROTOBUF_CFLAGS) \
	$(XXHASH_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -fvisibility=hidden -pthread
# Most of what is linked here is a plugin; the rest sets flags of its own.
AM_LDFLAGS = -module -avoid-version -shared

# Plugins do not see the private headers.
core_cppflags = $(AM_CPPFLAGS) -I$(srcdir) $(INIH_CFLAGS) -DSYSCONFDIR='"$(sysconfdir)"'
core_libs = -lltdl -ldl -lm $(INIH_LIBS) $(ZLIB_LIBS) $(XXHASH_LIBS)
core_exports = -Wl,--version-script=$(srcdir)/core/libsheaf.map

check_PROGRAMS =
noinst_PROGRAMS =
pkglibexec_PROGRAMS =
noinst_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = dev packaging/make-tarball core/libsheaf.map

kinds = format serializer clusterer packer split locality codec trace executor
formatdir = $(plugindir)/format
serializerdir = $(plugindir)/serializer
clustererdir = $(plugindir)/clusterer
packerdir = $(plugindir)/packer
splitdir = $(plugindir)/split
localitydir = $(plugindir)/locality
codecdir = $(plugindir)/codec
tracedir = $(plugindir)/trace
executordir = $(plugindir)/executor

include core/core.mk
include engine/engine.mk
include cli/cli.mk
include plugins/format/format.mk
include plugins/serializer/serializer.mk
include plugins/clusterer/clusterer.mk
include plugins/packer/packer.mk
include plugins/split/split.mk
include plugins/locality/locality.mk
include plugins/codec/codec.mk
include plugins/trace/trace.mk
include plugins/executor/executor.mk
include doc/doc.mk
include tests/tests.mk

# The build tree's plugins, laid out as they are once installed.
all-local: built-plugins sheaf-sh
built-plugins:
	$(AM_V_GEN)$(MKDIR_P) $@ && for kind in $(kinds); do \
		$(LN_S) ../plugins/$$kind/.libs $@/$$kind; done
clean-local:
	rm -rf built-plugins

# Folders of tests are distributed whole, so take out what was built in them.
dist-hook:
	cd $(distdir) && rm -f $(check_PROGRAMS) $(EXTRA_PROGRAMS) && find . \( -name '*.o' \
		-o -name .deps -o -name .libs -o -name .dirstamp -o -name __pycache__ \) -prune \
		-exec rm -rf {} +

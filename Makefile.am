# One make for the whole tree. Each fragment adds its files to the lists declared here.

ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(ZLIB_CFLAGS) $(XML_CFLAGS) $(YAJL_CFLAGS) \
	$(YAML_CFLAGS) $(ZSTD_CFLAGS) $(LZ4_CFLAGS) $(DEFLATE_CFLAGS) $(CURL_CFLAGS) $(PROTOBUF_CFLAGS) \
	$(XXHASH_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -fvisibility=hidden -pthread
# Most of what is linked here is a plugin; the rest sets flags of its own.
AM_LDFLAGS = -module -avoid-version -shared

# Only the core sees the core's headers.
core_cppflags = $(AM_CPPFLAGS) -I$(srcdir) $(INIH_CFLAGS) \
	-DPLUGINDIR='"$(plugindir)"'
core_libs = -lltdl -ldl -lm $(INIH_LIBS) $(ZLIB_LIBS) $(XXHASH_LIBS)
core_exports = -Wl,--version-script=$(srcdir)/core/libsheaf.map

check_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = dev core/libsheaf.map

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

# The command holds its own copy of the core and exports the public part to plugins. That keeps
# the core's private functions out of libsheaf's ABI, and lets build/sheaf run without a wrapper.
noinst_LTLIBRARIES = core/libcore.la core/librun.la core/libcli.la
core_libcore_la_SOURCES = $(library_sources)
core_libcore_la_CPPFLAGS = $(core_cppflags)
core_libcore_la_LDFLAGS =
core_libcore_la_LIBADD = $(core_libs)
core_librun_la_SOURCES = $(run_sources)
core_librun_la_CPPFLAGS = $(core_cppflags)
core_librun_la_LDFLAGS =
core_libcli_la_SOURCES = $(cli_sources)
core_libcli_la_CPPFLAGS = $(core_cppflags)
core_libcli_la_LDFLAGS =

lib_LTLIBRARIES = libsheaf.la
libsheaf_la_SOURCES =
libsheaf_la_LIBADD = core/libcore.la
libsheaf_la_LDFLAGS = -version-info 1:0:0 -no-undefined $(core_exports)
pkgconfig_DATA = sheaf.pc

# Whole archives, because plugins call functions that the command itself does not.
host_ldflags = -export-dynamic $(core_exports) \
	-Wl,--whole-archive,core/.libs/libcore.a,--no-whole-archive
host_ldadd = core/librun.la core/libcore.la

# Two links of one program, which differ in where they look for plugins.
bin_PROGRAMS = core/cli/sheaf
core_cli_sheaf_SOURCES = core/cli/main.c
core_cli_sheaf_CPPFLAGS = $(core_cppflags) -DSYSCONFDIR='"$(sysconfdir)"' -DOWN_PLUGINS=PLUGINDIR
core_cli_sheaf_LDFLAGS = $(host_ldflags)
core_cli_sheaf_LDADD = core/libcli.la $(host_ldadd)
noinst_PROGRAMS = sheaf
sheaf_SOURCES = $(core_cli_sheaf_SOURCES)
sheaf_CPPFLAGS = $(core_cppflags) -DSYSCONFDIR='"$(sysconfdir)"' \
	-DOWN_PLUGINS='"$(abs_builddir)/built-plugins"'
sheaf_LDFLAGS = $(host_ldflags)
sheaf_LDADD = $(core_cli_sheaf_LDADD)

# The build tree's plugins, laid out as they are once installed.
all-local: built-plugins
built-plugins:
	$(AM_V_GEN)$(MKDIR_P) $@ && for kind in $(kinds); do \
		$(LN_S) ../plugins/$$kind/.libs $@/$$kind; done
clean-local:
	rm -rf built-plugins

# The folder named core stops configure from removing this itself.
DISTCLEANFILES = confdefs.h

# Folders of tests are distributed whole, so take out what was built in them.
dist-hook:
	cd $(distdir) && rm -f $(check_PROGRAMS) $(EXTRA_PROGRAMS) && find . \( -name '*.o' \
		-o -name .deps -o -name .libs -o -name .dirstamp -o -name __pycache__ \) -prune \
		-exec rm -rf {} +

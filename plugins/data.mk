pkginclude_HEADERS += include/sheaf/split.h include/sheaf/locality.h

library_sources += core/host/placement_options.c \
	core/plan/split/split.c core/plan/split/split.h core/plan/split/feed.c \
	core/plan/split/store.c \
	core/plan/placement/blocks.c core/plan/placement/blocks.h \
	core/plan/placement/nodes.c core/plan/placement/nodes.h \
	core/plan/placement/placement.c core/plan/placement/placement.h \
	core/plan/placement/readings.c core/plan/placement/readings.h \
	core/plan/placement/vote.c core/plan/placement/vote.h

locality_LTLIBRARIES += plugins/locality/none.la
cli_sources += core/cli/locate.c
EXTRA_DIST += tests/hdfs
unit_sources += tests/unit/split.c

parts_sources = plugins/split/common/parts.c plugins/split/common/parts.h \
	plugins/split/common/lines.c plugins/split/common/gzip.h
parfor_task_sources = plugins/split/common/parfor_task.c plugins/split/common/parfor_task.h
split_task_sources = plugins/split/common/split_task.c plugins/split/common/split_task.h
paths_sources = plugins/locality/common/paths.c plugins/locality/common/paths.h
wanted_sources = plugins/locality/common/wanted.c plugins/locality/common/wanted.h $(paths_sources)
block_table_sources = plugins/locality/common/block_table.c plugins/locality/common/block_table.h \
	$(wanted_sources)

split_LTLIBRARIES += plugins/split/file.la plugins/split/combine.la plugins/split/colocated.la
plugins_split_file_la_SOURCES = plugins/split/file.c $(parts_sources)
plugins_split_file_la_LIBADD = $(ZLIB_LIBS)
plugins_split_combine_la_SOURCES = plugins/split/combine.c $(parts_sources)
plugins_split_combine_la_LIBADD = $(ZLIB_LIBS)
plugins_split_colocated_la_SOURCES = plugins/split/colocated.c $(parfor_task_sources)

format_LTLIBRARIES += plugins/format/splits.la plugins/format/parfor.la
plugins_format_splits_la_SOURCES = plugins/format/splits/splits.c plugins/format/splits/listing.c \
	plugins/format/splits/listing.h $(split_task_sources) $(paths_sources)
plugins_format_parfor_la_SOURCES = plugins/format/parfor.c $(parfor_task_sources)

angel_generated = plugins/format/angel/angel.pb-c.c plugins/format/angel/angel.pb-c.h
EXTRA_DIST += plugins/format/angel/angel.proto
CLEANFILES += $(angel_generated)
if HAVE_PROTOBUF
format_LTLIBRARIES += plugins/format/angel.la
BUILT_SOURCES += $(angel_generated)
endif
plugins_format_angel_la_SOURCES = plugins/format/angel/angel.c $(split_task_sources)
nodist_plugins_format_angel_la_SOURCES = $(angel_generated)
plugins_format_angel_la_CPPFLAGS = $(AM_CPPFLAGS) -isystem plugins/format/angel
plugins_format_angel_la_LIBADD = $(PROTOBUF_LIBS)
plugins/format/angel/angel.pb-c.h: plugins/format/angel/angel.pb-c.c
plugins/format/angel/angel.pb-c.c: plugins/format/angel/angel.proto
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(PROTOC_C) --proto_path=$(srcdir)/plugins/format/angel --c_out=$(@D) angel.proto

locality_LTLIBRARIES += plugins/locality/map.la plugins/locality/hdfs-fsck.la
plugins_locality_map_la_SOURCES = plugins/locality/map.c $(block_table_sources)
plugins_locality_map_la_LIBADD = $(XXHASH_LIBS)
plugins_locality_hdfs_fsck_la_SOURCES = plugins/locality/hdfs-fsck.c $(wanted_sources)
plugins_locality_hdfs_fsck_la_LIBADD = $(XXHASH_LIBS)

if HAVE_CURL
if HAVE_YAJL
locality_LTLIBRARIES += plugins/locality/webhdfs.la
endif
endif
plugins_locality_webhdfs_la_SOURCES = plugins/locality/webhdfs/webhdfs.c \
	plugins/locality/webhdfs/request.c plugins/locality/webhdfs/request.h \
	plugins/locality/webhdfs/reply.c plugins/locality/webhdfs/reply.h $(paths_sources)
plugins_locality_webhdfs_la_LIBADD = $(CURL_LIBS) $(YAJL_LIBS) -lm

locality_LTLIBRARIES += plugins/locality/command.la
plugins_locality_command_la_SOURCES = plugins/locality/command.c plugins/executor/tool.c \
	plugins/executor/tool.h $(block_table_sources)
plugins_locality_command_la_LIBADD = $(XXHASH_LIBS)

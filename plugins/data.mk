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

locality_LTLIBRARIES += plugins/locality/map.la plugins/locality/hdfs-fsck.la
plugins_locality_map_la_SOURCES = plugins/locality/map.c $(block_table_sources)
plugins_locality_hdfs_fsck_la_SOURCES = plugins/locality/hdfs-fsck.c $(wanted_sources)

if HAVE_CURL
if HAVE_YAJL
locality_LTLIBRARIES += plugins/locality/webhdfs.la
endif
endif
plugins_locality_webhdfs_la_SOURCES = plugins/locality/webhdfs/webhdfs.c \
	plugins/locality/webhdfs/request.c plugins/locality/webhdfs/request.h \
	plugins/locality/webhdfs/reply.c plugins/locality/webhdfs/reply.h $(paths_sources)
plugins_locality_webhdfs_la_LIBADD = $(CURL_LIBS) $(YAJL_LIBS) -lm

locality_LTLIBRARIES = plugins/locality/command.la plugins/locality/hdfs-fsck.la \
	plugins/locality/map.la plugins/locality/none.la

paths_sources = plugins/locality/common/paths.c plugins/locality/common/paths.h
wanted_sources = plugins/locality/common/wanted.c plugins/locality/common/wanted.h $(paths_sources)
block_table_sources = plugins/locality/common/block_table.c plugins/locality/common/block_table.h \
	$(wanted_sources)

plugins_locality_map_la_SOURCES = plugins/locality/map.c $(block_table_sources)
plugins_locality_map_la_LIBADD = $(XXHASH_LIBS)
plugins_locality_hdfs_fsck_la_SOURCES = plugins/locality/hdfs-fsck.c $(wanted_sources)
plugins_locality_hdfs_fsck_la_LIBADD = $(XXHASH_LIBS)

if HAVE_CURL
if HAVE_YAJL
locality_LTLIBRARIES += plugins/locality/webhdfs.la
endif
endif

plugins_locality_webhdfs_la_SOURCES = plugins/locality/webhdfs/reply.c \
	plugins/locality/webhdfs/reply.h plugins/locality/webhdfs/request.c \
	plugins/locality/webhdfs/request.h plugins/locality/webhdfs/webhdfs.c $(paths_sources)
plugins_locality_webhdfs_la_LIBADD = $(CURL_LIBS) $(YAJL_LIBS) -lm

plugins_locality_command_la_SOURCES = plugins/locality/command.c $(block_table_sources)
plugins_locality_command_la_LIBADD = $(XXHASH_LIBS)

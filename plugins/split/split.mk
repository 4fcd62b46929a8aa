split_LTLIBRARIES = plugins/split/colocated.la plugins/split/combine.la plugins/split/file.la \
	plugins/split/records.la

parts_sources = plugins/split/common/parts.c plugins/split/common/parts.h \
	plugins/split/common/lines.c plugins/split/common/gzip.h
parfor_task_sources = plugins/split/common/parfor_task.c plugins/split/common/parfor_task.h
split_task_sources = plugins/split/common/split_task.c plugins/split/common/split_task.h

plugins_split_file_la_SOURCES = plugins/split/file.c $(parts_sources)
plugins_split_file_la_LIBADD = $(ZLIB_LIBS)
plugins_split_combine_la_SOURCES = plugins/split/combine.c plugins/split/common/many_parts.c \
	$(parts_sources)
plugins_split_combine_la_LIBADD = $(ZLIB_LIBS)
plugins_split_records_la_SOURCES = plugins/split/records.c plugins/split/common/many_parts.c \
	$(parts_sources)
plugins_split_records_la_LIBADD = $(ZLIB_LIBS)
plugins_split_colocated_la_SOURCES = plugins/split/colocated.c $(parfor_task_sources)

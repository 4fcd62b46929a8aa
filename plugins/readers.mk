format_LTLIBRARIES += plugins/format/lines.la plugins/format/range.la plugins/format/json.la \
	plugins/format/dot.la

if HAVE_CSV
format_LTLIBRARIES += plugins/format/table.la
endif
plugins_format_table_la_SOURCES = plugins/format/table/table.c \
	plugins/format/table/columns.c plugins/format/table/columns.h \
	plugins/format/table/layout.c plugins/format/table/layout.h \
	plugins/format/table/numbers.c plugins/format/table/numbers.h \
	plugins/format/table/rows.c plugins/format/table/rows.h
plugins_format_table_la_LIBADD = $(CSV_LIBS)

if HAVE_YAJL
format_LTLIBRARIES += plugins/format/wfformat.la
endif
plugins_format_wfformat_la_SOURCES = plugins/format/wfformat/wfformat.c \
	plugins/format/wfformat/schema.c plugins/format/wfformat/schema.h \
	plugins/format/wfformat/tasks.c plugins/format/wfformat/tasks.h
plugins_format_wfformat_la_LIBADD = $(YAJL_LIBS)
